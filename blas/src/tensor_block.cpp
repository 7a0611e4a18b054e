#include "tensor_block.hpp"

#include "tensor_tiles.hpp"

namespace weft::blas::detail {
namespace {

struct TensorShape {
  int rows;  // of a team's tile, in real numbers
  int cols;
  int warps_down;
  int warps_across;
  int terms;     // in one step
  int stages;    // steps in scratch, which Kokkos limits to 48 KiB
  int resident;  // teams on an SM
  /// Measured nanoseconds for one term of one tile: on a full SM, and alone on it.
  double when_busy;
  double when_alone;

  constexpr int threads() const { return warps_down * warps_across * warp_size; }
};

constexpr TensorShape shapes[] = {{128, 128, 2, 4, 4, 5, 1, 76, 86},   {128, 64, 2, 2, 4, 7, 2, 46, 58},
                                  {64, 64, 2, 2, 8, 5, 4, 26, 35},     {32, 32, 2, 2, 16, 4, 4, 12.5, 16},
                                  {64, 128, 1, 4, 4, 7, 2, 45, 57},    {128, 32, 4, 1, 8, 4, 3, 35, 44},
                                  {64, 16, 4, 1, 16, 4, 4, 16.5, 18.5}};
/// The others suit only a result that is not square.
constexpr int shapes_for_triangles = 4;

template <class T, PanelKind Kind, int Shape = 0, class Exec>
void launch_tiles(const Exec& exec, int shape, index_t teams, const TensorArguments<T>& arguments) {
  constexpr TensorShape s = shapes[Shape];
  if (shape == Shape) {
    using Kernel = TensorTiles<T, s.rows, s.cols, s.warps_down, s.warps_across, s.terms, s.stages, Kind>;
    launch_teams<s.resident, s.threads()>("weft::blas::tensor_tiles", exec, teams, Kernel{arguments});
  } else if constexpr (Shape + 1 < (Kind == PanelKind::Mirrored ? std::ssize(shapes) : shapes_for_triangles)) {
    launch_tiles<T, Kind, Shape + 1>(exec, shape, teams, arguments);
  }
}

template <class T>
Strips strips_of(const Matrix<T>& c, const TensorShape& shape) {
  constexpr int parts = sizeof(T) / sizeof(double);
  return {c, shape.cols / parts, shape.rows / parts};
}

template <class T>
index_t tiles_with_work(const MatrixProduct<T>& p, const Strips& strips) {
  if (!p.has_triangle()) return strips.tiles();
  index_t tiles = 0;
  for (index_t strip = 0; strip < strips.count; ++strip)
    tiles += ceil_div(strips.bottom(p.c, strip) - strips.top(p.c, strip), strips.height);
  return tiles;
}

/// A fit to measurements, in nanoseconds.
[[maybe_unused]] double estimated_time(const TensorShape& shape, index_t teams_per_multiprocessor, index_t terms,
                                       index_t partial_bytes) {
  constexpr index_t terms_for_start_and_end = 46;
  constexpr double second_launch = 3100;
  constexpr double per_partial_byte = 0.00033;
  const double per_term =
      std::max(static_cast<double>(teams_per_multiprocessor) * shape.when_busy,
               static_cast<double>(ceil_div(teams_per_multiprocessor, shape.resident)) * shape.when_alone);
  return per_term * static_cast<double>(terms + terms_for_start_and_end) +
         (partial_bytes == 0 ? 0 : second_launch + per_partial_byte * static_cast<double>(partial_bytes));
}

}  // namespace

template <class Exec, class T>
TensorBlock<Exec, T>::TensorBlock(const Exec& exec, const MatrixProduct<T>& product) : m_product(product) {
  constexpr index_t longest_step = 16;
  constexpr index_t shortest_slice = 64;
  const index_t multiprocessors = exec.cuda_device_prop().multiProcessorCount;
  const index_t size = product.m() * product.n();
  const index_t most_slices = greatest(1, least(product.k() / shortest_slice, workspace_room<T>.c / size));
  double soonest = std::numeric_limits<double>::infinity();
  for (int shape = 0; shape < (product.has_triangle() ? shapes_for_triangles : std::ssize(shapes)); ++shape) {
    const index_t tiles = tiles_with_work(product, strips_of(product.c, shapes[shape]));
    for (index_t slices = 1; slices <= most_slices; slices += 1 + slices / 8) {
      const index_t terms = round_up(ceil_div(product.k(), slices), longest_step);
      const index_t partial_bytes = slices == 1 ? 0 : bytes_of<T>(slices * size) / (product.has_triangle() ? 2 : 1);
      const double time =
          estimated_time(shapes[shape], ceil_div(tiles * slices, multiprocessors), terms, partial_bytes);
      if (time < soonest) std::tie(soonest, m_shape, m_terms_in_slice) = std::tie(time, shape, terms);
      if (tiles * slices > 8 * multiprocessors) break;  // the last wave is a small share already
    }
  }
}

template <class Exec, class T>
PerOperand<index_t> TensorBlock<Exec, T>::workspace() const {
  const MatrixProduct<T>& p = m_product;
  // Doubles that run along the terms arrive up to a quarter slower, so a factor that many tiles read is transposed.
  const bool transposes =
      !is_complex<T> && p.b.stored.runs_down_columns() && p.m() >= 2048 && p.m() * p.n() >= (index_t{1} << 31) / p.k();
  const index_t factor = transposes ? staged_size<T>(p.n(), p.k()) : 0;
  return {p.has_triangle() ? factor : 0, p.has_triangle() ? 0 : factor, slices() > 1 ? slices() * p.m() * p.n() : 0};
}

template <class Exec, class T>
void TensorBlock<Exec, T>::run(const char* routine, const Exec& exec, const PerOperand<T*>& buffer) const {
  const MatrixProduct<T>& p = m_product;
  const Region region(region_label(routine, "tensor cores"));
  const Operand<T> a = buffer.a == nullptr ? p.a : staged(routine, exec, p.a, buffer.a);
  Operand<T> b = p.has_triangle() ? p.adjoint_of(a) : p.b;
  if (buffer.b != nullptr) b = staged(routine, exec, b, buffer.b, true);

  const index_t size = p.m() * p.n();
  const ProductResult<T> result{p.alpha, p.beta, p.c, p.c_structure == Structure::Hermitian};
  const ProductResult<T> partial{T(1), T(0), {buffer.c, p.m(), p.n(), {1}, {p.m()}, p.c.below, p.c.above}, false};
  const Strips strips = strips_of(p.c, shapes[m_shape]);
  const TensorArguments<T> arguments{Panel::of(a),
                                     Panel::of(b.transposed()),
                                     a.conjugated ? -1.0 : 1.0,
                                     b.conjugated ? -1.0 : 1.0,
                                     slices() > 1 ? partial : result,
                                     strips,
                                     static_cast<int>(p.k()),
                                     static_cast<int>(m_terms_in_slice),
                                     Divisor(strips.tiles()),
                                     size};
  if (is_complex<T> ? !a.stored.runs_down_columns() : a.is_mirrored()) {
    launch_tiles<T, is_complex<T> ? PanelKind::AdjacentTerms : PanelKind::Mirrored>(
        exec, m_shape, strips.tiles() * slices(), arguments);
  } else {
    launch_tiles<T, PanelKind::Plain>(exec, m_shape, strips.tiles() * slices(), arguments);
  }
  if (slices() == 1) return;
  for_each_index("weft::blas::add_slices", exec, size,
                 AddSlices<T>{result, buffer.c, static_cast<int>(slices()), size, Divisor(p.m())});
}

#if defined(KOKKOS_ENABLE_CUDA) && defined(KOKKOS_ARCH_HOPPER90)
template class TensorBlock<Kokkos::Cuda, double>;
template class TensorBlock<Kokkos::Cuda, Kokkos::complex<double>>;
#endif

}  // namespace weft::blas::detail

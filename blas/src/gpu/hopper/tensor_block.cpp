#include "gpu/hopper/tensor_block.hpp"

#include "gpu/hopper/tensor_tiles.hpp"

// CMake does not learn of an architecture that Kokkos has detected by itself.
#ifdef KOKKOS_ARCH_HOPPER90

namespace weft::blas::detail {
namespace {

/// A team's tile, in real numbers.
struct TensorShape {
  int rows;
  int cols;

  constexpr int area() const { return rows * cols; }
  /// The sums of a warp's 64 x 32 take half of its registers, and a multiprocessor wants four warps at least.
  constexpr int warps() const { return area() > 128 * 64 ? 8 : 4; }
  constexpr int warps_down() const { return rows >= 4 * cols ? 4 : rows >= cols ? 2 : 1; }
  constexpr int threads() const { return warps() * warp_size; }
  /// In one step. A smaller tile takes more, so that the work between two barriers stays about the same.
  constexpr int terms() const { return area() >= 128 * 64 ? 4 : area() >= 64 * 64 ? 8 : 16; }
  /// As many steps as scratch holds, with each row padded by 4. More than 64 terms ahead only delay the start.
  constexpr int stages() const {
    return least(64 / terms(), most_scratch_bytes / bytes_of<double>(terms() * (rows + cols + 8)));
  }
  /// The teams whose sums and fragments fit in a multiprocessor's registers.
  constexpr int resident() const { return area() > 128 * 64 ? 1 : area() == 128 * 64 ? 2 : rows == 128 ? 3 : 4; }
};

constexpr TensorShape shapes[] = {{128, 128}, {128, 64}, {64, 64}, {32, 32}, {64, 128}, {128, 32}, {64, 16}};
/// The others suit only a result that is not square.
constexpr int shapes_for_triangles = 4;

template <class T, PanelKind Kind, int Shape = 0, class Exec>
void launch_tiles(const Exec& exec, int shape, index_t teams, const TensorArguments<T>& arguments) {
  constexpr TensorShape s = shapes[Shape];
  if (shape == Shape) {
    using Kernel =
        TensorTiles<T, s.rows, s.cols, s.warps_down(), s.warps() / s.warps_down(), s.terms(), s.stages(), Kind>;
    launch_teams<s.resident(), s.threads()>("weft::blas::tensor_tiles", exec, teams, Kernel{arguments});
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
index_t tiles_with_work(const Matmul<T>& p, const Strips& strips) {
  if (!p.has_triangle()) return strips.tiles();
  index_t tiles = 0;
  for (index_t strip = 0; strip < strips.count; ++strip)
    tiles += ceil_div(strips.bottom(p.c, strip) - strips.top(p.c, strip), strips.height);
  return tiles;
}

/// The rule that chooses a tile and the slices of the sums: the least work on the busiest multiprocessor, counted in
/// multiplications. Large tiles load least for each, and small tiles or slices spread the work more evenly.
double busiest_work(const TensorShape& shape, index_t teams, index_t terms, bool is_sliced, index_t multiprocessors) {
  constexpr double per_load = 48;
  constexpr double terms_to_start_and_end = 48;
  /// Slices also store partial sums, which a second kernel adds.
  constexpr double per_partial_sum = 128;
  constexpr double per_launch = 1e6;
  /// A lone team has no other to hide its waits.
  constexpr double alone = 1.25;
  const double turns = std::max(alone, static_cast<double>(ceil_div(teams, multiprocessors)));
  const double per_term = shape.area() + per_load * (shape.rows + shape.cols);
  const double partial_sums = static_cast<double>(teams * shape.area()) / static_cast<double>(multiprocessors);
  return turns * per_term * (static_cast<double>(terms) + terms_to_start_and_end) +
         (is_sliced ? per_launch + per_partial_sum * partial_sums : 0);
}

}  // namespace

template <class Exec, class T>
TensorBlock<Exec, T>::TensorBlock(const Exec& exec, const Matmul<T>& matmul) : m_matmul(matmul) {
  constexpr index_t longest_step = 16;
  constexpr index_t shortest_slice = 4 * longest_step;
  /// With more teams for each multiprocessor, the last is a small share already.
  constexpr index_t enough_turns = 8;
  const index_t multiprocessors = limits_of(exec).multiprocessors;
  const index_t size = matmul.m() * matmul.n();
  const index_t most_slices = greatest(1, least(matmul.k() / shortest_slice, workspace_room<T>.c / size));
  double least_work = std::numeric_limits<double>::infinity();
  for (int shape = 0; shape < (matmul.has_triangle() ? shapes_for_triangles : std::ssize(shapes)); ++shape) {
    const index_t tiles = tiles_with_work(matmul, strips_of(matmul.c, shapes[shape]));
    for (index_t slices = 1; slices <= most_slices; slices += 1 + slices / 8) {
      const index_t terms = round_up(ceil_div(matmul.k(), slices), longest_step);
      const double work = busiest_work(shapes[shape], tiles * slices, terms, slices > 1, multiprocessors);
      if (work < least_work) std::tie(least_work, m_shape, m_terms_in_slice) = std::tie(work, shape, terms);
      if (tiles * slices > enough_turns * multiprocessors) break;
    }
  }
}

template <class Exec, class T>
PerOperand<index_t> TensorBlock<Exec, T>::workspace() const {
  const Matmul<T>& p = m_matmul;
  // Doubles that run along the terms arrive up to a quarter slower, so a factor that many tiles read is transposed.
  constexpr index_t fewest_rows = 2048;
  constexpr index_t fewest_multiplications = index_t{1} << 31;  // or its launch would show
  const bool transposes = !is_complex<T> && p.b.stored.runs_down_columns() && p.m() >= fewest_rows &&
                          p.m() * p.n() >= fewest_multiplications / p.k();
  const index_t factor = transposes ? staged_size<T>(p.n(), p.k()) : 0;
  return {p.has_triangle() ? factor : 0, p.has_triangle() ? 0 : factor, slices() > 1 ? slices() * p.m() * p.n() : 0};
}

template <class Exec, class T>
void TensorBlock<Exec, T>::run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const {
  const Matmul<T>& p = m_matmul;
  const Region region(exec, routine, "tensor cores");
  const Operand<T> a = buffer.a == nullptr ? p.a : staged(routine, exec, p.a, buffer.a);
  Operand<T> b = p.has_triangle() ? p.adjoint_of(a) : p.b;
  if (buffer.b != nullptr) b = staged(routine, exec, b, buffer.b, true);

  const index_t size = p.m() * p.n();
  const Output<T> result = p.output();
  const Output<T> partial{{}, {buffer.c, p.m(), p.n(), {1}, {p.m()}, p.c.below, p.c.above}};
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

template class TensorBlock<Kokkos::Cuda, double>;
template class TensorBlock<Kokkos::Cuda, Kokkos::complex<double>>;

}  // namespace weft::blas::detail

#endif

#include "blas/src/gpu/hopper/tensor_block.hpp"

#include "blas/src/gpu/hopper/tensor_tiles.hpp"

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
  /// In one step. A smaller tile takes more, so that the work between two barriers stays about the same. Those of a row
  /// fill a sector.
  constexpr int terms(int real_bytes) const {
    return max(32 / real_bytes, area() >= 128 * 64 ? 4 : area() >= 64 * 64 ? 8 : 16);
  }
  /// As many steps as scratch holds, with each term padded by a sector. More than 64 terms ahead only delay the start.
  constexpr int stages(int real_bytes) const {
    return min(64, max_scratch_bytes / ((rows + cols) * real_bytes + 2 * 32)) / terms(real_bytes);
  }
  /// The teams whose sums and fragments fit in a multiprocessor's registers.
  constexpr int occupancy() const { return area() > 128 * 64 ? 1 : area() == 128 * 64 ? 2 : rows == 128 ? 3 : 4; }
};

constexpr TensorShape shapes[] = {{128, 128}, {128, 64}, {64, 64}, {32, 32}, {64, 128}, {128, 32}, {64, 16}};
/// The others suit only a result that is not square.
constexpr int shapes_for_triangles = 4;

/// A Hermitian factor of complex doubles slows the largest tile most, since no other team hides its waits.
template <class T>
constexpr int first_shape(bool is_symmetric) {
  return sizeof(T) == 16 && is_symmetric ? 1 : 0;
}

template <class T, PanelKind Kind, int Shape = first_shape<T>(Kind == PanelKind::Symmetric), class Exec>
void launch_tiles(const Exec& exec, int shape, index_t teams, const TensorArguments<T>& arguments) {
  constexpr TensorShape s = shapes[Shape];
  constexpr int real_bytes = sizeof(T) / parts_of<T>;
  if (shape == Shape) {
    using Kernel = TensorTiles<T, s.rows, s.cols, s.warps_down(), s.warps() / s.warps_down(), s.terms(real_bytes),
                               s.stages(real_bytes), Kind>;
    launch_teams<s.occupancy(), s.threads()>("weft::blas::tensor_tiles", exec, teams, Kernel{arguments});
  } else if constexpr (Shape + 1 < (Kind == PanelKind::Symmetric ? std::ssize(shapes) : shapes_for_triangles)) {
    launch_tiles<T, Kind, Shape + 1>(exec, shape, teams, arguments);
  }
}

template <class T>
Strips strips_of(const Matrix<T>& c, const TensorShape& shape) {
  return {c, shape.cols / parts_of<T>, shape.rows / parts_of<T>};
}

template <class T>
index_t tiles_with_work(const Matmul<T>& p, const Strips& strips) {
  if (!p.has_triangle()) return strips.tiles();
  index_t tiles = 0;
  for (index_t strip = 0; strip < strips.count; ++strip)
    tiles += ceil_div(strips.bottom(p.c, strip) - strips.top(p.c, strip), strips.height);
  return tiles;
}

/// The rule that chooses a tile and the split of k: the least work on the busiest multiprocessor, counted in
/// multiplications. Large tiles load least for each, and small tiles or splits spread the work more evenly.
double busiest_work(const TensorShape& shape, index_t teams, index_t terms, bool is_split, bool has_triangle,
                    index_t multiprocessors) {
  constexpr double per_load = 48;
  /// Another team's products hide some of these.
  const double terms_to_start_and_end = shape.occupancy() == 1 ? 64 : 40;
  /// A triangle's sums are often short, and then its later waves wait for C.
  const double in_later_waves = has_triangle ? 256.0 / shape.occupancy() - terms_to_start_and_end : 0;
  /// Splits also store partial sums, which a second kernel adds.
  constexpr double per_partial_sum = 128;
  constexpr double per_launch = 1e6;
  /// A lone team has no other to hide its waits.
  constexpr double alone = 1.25;
  const double waves = std::max(alone, static_cast<double>(ceil_div(teams, multiprocessors)));
  const double per_term = shape.area() + per_load * (shape.rows + shape.cols);
  const double partial_sums = static_cast<double>(teams * shape.area()) / static_cast<double>(multiprocessors);
  return per_term * (waves * (static_cast<double>(terms) + terms_to_start_and_end) + (waves - alone) * in_later_waves) +
         (is_split ? per_launch + per_partial_sum * partial_sums : 0);
}

/// The kernel stores down the columns of C, unless that would make a thin C flat.
template <class T>
bool suits_transposed(const Matmul<T>& p) {
  constexpr index_t min_rows = 128;
  return !p.c.runs_down_columns() && !p.a.is_symmetric() && (p.c.is_packed() || p.has_triangle() || p.n() >= min_rows);
}

/// Reals that run along the terms arrive up to a quarter slower, so a factor that many tiles read is transposed.
template <class T>
bool repays_transposing(const Matmul<T>& p, const Operand<T>& panel, index_t readers) {
  constexpr index_t min_readers = 2048;
  constexpr index_t min_multiplications = index_t{1} << 31;  // or its launch would show
  return !is_complex<T> && !panel.is_symmetric() && !panel.stored.runs_down_columns() && readers >= min_readers &&
         p.m() * p.n() >= min_multiplications / p.k();
}

}  // namespace

template <class Exec, class T>
TensorBlock<Exec, T>::TensorBlock(const Exec& exec, const Matmul<T>& given)
    : m_is_transposed(suits_transposed(given)), m_matmul(m_is_transposed ? given.transposed() : given) {
  const Matmul<T>& matmul = m_matmul;
  constexpr index_t longest_step = 16;
  constexpr index_t shortest_split = 4 * longest_step;
  /// With more teams for each multiprocessor, the last is a small share already.
  constexpr index_t enough_waves = 8;
  const index_t multiprocessors = limits_of(exec).multiprocessors;
  const index_t size = matmul.m() * matmul.n();
  const index_t max_splits =
      matmul.members() > 1 ? 1 : max(1, min(matmul.k() / shortest_split, workspace_room<T>.c / size));
  double min_work = std::numeric_limits<double>::infinity();
  const int end_shape = matmul.has_triangle() ? shapes_for_triangles : std::ssize(shapes);
  for (int shape = first_shape<T>(!matmul.has_triangle()); shape < end_shape; ++shape) {
    const index_t tiles = matmul.members() * tiles_with_work(matmul, strips_of(matmul.c, shapes[shape]));
    for (index_t splits = 1; splits <= max_splits; splits += 1 + splits / 8) {
      const index_t terms = round_up(ceil_div(matmul.k(), splits), longest_step);
      const double work = busiest_work(shapes[shape], tiles * splits, terms * matmul.products(), splits > 1,
                                       matmul.has_triangle(), multiprocessors);
      if (work < min_work) std::tie(min_work, m_shape, m_terms_in_split) = std::tie(work, shape, terms);
      if (tiles * splits > enough_waves * multiprocessors) break;
    }
  }
}

template <class Exec, class T>
PerOperand<index_t> TensorBlock<Exec, T>::workspace() const {
  const Matmul<T>& p = m_matmul;
  const index_t of_a = repays_transposing(p, p.a, p.n()) ? staged_size<T>(p.m(), p.k()) : 0;
  const index_t of_b = !p.is_gram && repays_transposing(p, p.b.transposed(), p.m()) ? staged_size<T>(p.n(), p.k()) : 0;
  const index_t of_c = splits() > 1 ? splits() * p.m() * p.n() : 0;
  return m_is_transposed && !p.is_gram ? PerOperand<index_t>{of_b, of_a, of_c} : PerOperand<index_t>{of_a, of_b, of_c};
}

template <class Exec, class T>
void TensorBlock<Exec, T>::run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const {
  Matmul<T> p = m_matmul;
  const auto [for_a, for_b] =
      m_is_transposed && !p.is_gram ? std::pair(buffer.b, buffer.a) : std::pair(buffer.a, buffer.b);
  if (for_a != nullptr) p.a = staged(routine, exec, p.a, for_a);
  if (for_a != nullptr && p.is_gram) p.b = p.adjoint_of(p.a);
  if (for_b != nullptr) p.b = staged(routine, exec, p.b, for_b, true);
  // Two products share their sums only if they share alpha.
  const bool takes_both = p.adds_adjoint && p.adjoint().alpha == p.alpha;
  launch(exec, p, takes_both ? 2 : 1, buffer.c);
  if (p.adds_adjoint && !takes_both) launch(exec, p.adjoint(), 1, buffer.c);
}

template <class Exec, class T>
void TensorBlock<Exec, T>::launch(const Exec& exec, const Matmul<T>& p, int products, T* partial_sums) const {
  /// The tiles that run at once then make a square.
  constexpr index_t max_strips_together = 8;
  constexpr index_t max_rows_alone = 4096;
  const index_t size = p.m() * p.n();
  const Output<T> result = p.output();
  const Output<T> partial{{}, {partial_sums, p.m(), p.n(), {1}, {p.m()}, p.c.below, p.c.above, {splits(), size}}};
  const Strips strips = strips_of(p.c, shapes[m_shape]);
  const index_t together = p.m() > max_rows_alone ? min(strips.count, max_strips_together) : 1;
  const index_t tiles = round_up(strips.count, together) * strips.tiles_in_strip.value();
  const TensorArguments<T> arguments{Panel::of(p.a),
                                     Panel::of(p.b.transposed()),
                                     p.a.structure == Structure::Hermitian,
                                     products,
                                     splits() > 1 ? partial : result,
                                     strips,
                                     static_cast<int>(p.k()),
                                     static_cast<int>(m_terms_in_split),
                                     Divisor(together),
                                     Divisor(tiles)};
  /// Being ready for a Hermitian factor costs complex doubles a sixth of their rate.
  constexpr PanelKind for_triangles = sizeof(T) == 16 ? PanelKind::Plain : PanelKind::Symmetric;
  if (p.has_triangle()) {
    launch_tiles<T, for_triangles>(exec, m_shape, tiles * splits() * p.members(), arguments);
  } else {
    launch_tiles<T, PanelKind::Symmetric>(exec, m_shape, tiles * splits() * p.members(), arguments);
  }
  if (splits() == 1) return;
  for_each_index("weft::blas::add_splits", exec, size,
                 AddSplits<T>{result, partial_sums, static_cast<int>(splits()), size, Divisor(p.m())});
}

template class TensorBlock<Kokkos::Cuda, float>;
template class TensorBlock<Kokkos::Cuda, Kokkos::complex<float>>;
template class TensorBlock<Kokkos::Cuda, double>;
template class TensorBlock<Kokkos::Cuda, Kokkos::complex<double>>;

}  // namespace weft::blas::detail

#endif

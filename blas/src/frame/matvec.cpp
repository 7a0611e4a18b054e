// Chooses and runs the path of a product with a vector.

#include "blas/src/generic/matvec.hpp"

#include "blas/src/device/matvec_diagonals.hpp"
#include "blas/src/device/matvec_segments.hpp"
#include "blas/src/frame/thresholds.hpp"
#include "blas/src/generic/algorithms.hpp"
#include "blas/src/generic/instantiate.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "blas/src/host/matvec.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "blas/src/gpu/matvec_lines.hpp"
#include "blas/src/gpu/matvec_tiles.hpp"
#endif

namespace weft::blas::detail {
namespace {

enum class MatvecPath { GenericTiles, GenericRows, Diagonals, Columns, Tiles, Segments, Lines };
constexpr auto labels_of(MatvecPath /*any*/) {
  return std::array{"generic tiles", "generic rows", "diagonals", "columns", "tiles", "segments", "lines"};
}

template <class T>
bool is_small(const Matvec<T>& matvec) {
  return matvec.outputs() * max(1, matvec.longest_line()) <= GpuThresholds::max_small_elements;
}

template <class T>
bool wants_diagonals(const Matvec<T>& matvec, index_t device_threads) {
  const Matrix<const T>& a = matvec.a;
  if (a.diagonals() > GpuThresholds::max_strided_diagonals) {
    return a.runs_along_diagonals() &&
           bytes_of<T>(matvec.outputs()) >= GpuThresholds::output_bytes_per_thread * device_threads;
  }
  if (is_small(matvec)) return matvec.is_in_place();
  const index_t step_bytes = bytes_of<T>(Kokkos::abs(a.row.step + a.col.step));
  return step_bytes <= GpuThresholds::max_diagonal_step_bytes[sizeof(T) == 4 ? 0 : 1];
}

template <class T>
Candidate<MatvecPath> diagonals_candidate(const Matvec<T>& matvec, index_t device_threads) {
  const Matrix<const T>& a = matvec.a;
  return {MatvecPath::Diagonals, wants_diagonals(matvec, device_threads),
          !a.is_packed() && max(a.below, a.above) <= max_diagonals_aside};
}

template <class T>
Candidate<MatvecPath> segments_candidate(const Matvec<T>& matvec) {
  const BandSegment<T> segment(matvec);
  const index_t height = segment.band.diagonals();
  // Two teams copy each column outside their outputs, which costs more than it gains once those are many.
  const bool copies_little = 2 * segment.max_outputs() > 3 * (segment.before + segment.after);
  return {MatvecPath::Segments, !matvec.a.runs_along_diagonals() && !is_small(matvec) && copies_little,
          !matvec.a.is_packed() && height >= 1 && height <= team_size && segment.max_outputs() > 0};
}

template <class Exec, class T>
void run_matvec(Generic /*schedule*/, const char* routine, const Exec& exec, const Matvec<T>& matvec) {
  using Path = MatvecPath;
  const bool wants_tiles =
      matvec.longest_line() >= Thresholds::min_for_generic_tiles && !matvec.a.runs_along_diagonals();
  const Candidate<Path> tiles{Path::GenericTiles, wants_tiles, matvec.longest_line() > 0};
  const Path path = is_host<Exec> ? choose<Path>("matvec", {tiles, {Path::GenericRows}})
                                  : choose<Path>("matvec", {tiles,
                                                            diagonals_candidate(matvec, exec.concurrency()),
                                                            segments_candidate(matvec),
                                                            {Path::GenericRows}});
  const Region region(exec, routine, path);
  if constexpr (!is_host<Exec>) {
    if (path == Path::Diagonals) return multiply_by_device_diagonals(exec, matvec);
    if (path == Path::Segments) return multiply_by_segments(exec, matvec);
  }
  path == Path::GenericTiles ? multiply_by_generic_tiles(exec, matvec) : multiply_by_generic_rows(exec, matvec);
}

#ifdef WEFT_ENABLE_TUNED
template <class Exec, class T>
void run_matvec(OnHost /*schedule*/, const char* routine, const Exec& exec, const Matvec<T>& matvec) {
  using Path = MatvecPath;
  const Matrix<const T>& a = matvec.a;
  const bool wants_diagonals = a.runs_along_diagonals() || a.diagonals() < HostThresholds::min_vector_diagonals;
  const Path path = choose<Path>("matvec", {{Path::Diagonals, wants_diagonals, !a.is_packed()}, {Path::Columns}});
  const Region region(exec, routine, path);
  if (path == Path::Diagonals) return multiply_by_diagonals(exec, matvec);
  with_directions(matvec, [&](auto by_rows, auto by_columns) {
    multiply_by_columns<decltype(by_rows)::value, decltype(by_columns)::value>(exec, matvec);
  });
}
#endif

#ifdef WEFT_TUNED_GPU
template <class T>
MatvecPath choose_on_gpu(const Matvec<T>& matvec, index_t device_threads) {
  using Path = MatvecPath;
  const Matrix<const T>& a = matvec.a;
  const bool is_by_lines = !a.runs_along_diagonals();
  const bool outgrows_lines = matvec.is_in_place() && matvec.outputs() > GpuThresholds::max_lines_in_place;
  const bool wants_tiles =
      is_by_lines && matvec.longest_line() >= GpuThresholds::min_in_tiled_line && (!is_small(matvec) || outgrows_lines);
  return choose<Path>("matvec", {{Path::Tiles, wants_tiles, matvec.longest_line() > 0},
                                 diagonals_candidate(matvec, device_threads),
                                 segments_candidate(matvec),
                                 {Path::Lines}});
}

template <class Exec, class T>
void run_matvec(OnGpu /*schedule*/, const char* routine, const Exec& exec, const Matvec<T>& matvec) {
  using Path = MatvecPath;
  const Path path = choose_on_gpu(matvec, exec.concurrency());
  const Region region(exec, routine, path);
  if (path == Path::Lines) return multiply_by_lines(exec, matvec, is_small(matvec));
  if (path == Path::Segments) return multiply_by_segments(exec, matvec);
  if (path == Path::Diagonals) return multiply_by_device_diagonals(exec, matvec);
  with_directions(matvec, [&](auto by_rows, auto by_columns) {
    constexpr bool both = decltype(by_rows)::value && decltype(by_columns)::value;
    TiledMatvec<T, std::conditional_t<both, TwoWayTiles<T>, OneWayTiles<T>>>(exec, matvec)
        .template run<decltype(by_rows)::value, decltype(by_columns)::value>(exec);
  });
}
#endif

}  // namespace

template <class Exec, class T>
void multiply_vector(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Vector<const T>& x,
                     T beta, const Vector<T>& y) {
  if (y.extent(0) == 0) return;
  if (alpha == T(0) || x.extent(0) == 0) return scale_vector(routine, exec, beta, y);
  run_matvec(Schedule<Exec>{}, routine, exec, Matvec<T>(a, one_column(x), {alpha, beta}, one_column(y)));
}

#define WEFT_INSTANTIATE(Exec, T)                                                                          \
  template void multiply_vector(const char*, const Exec&, T, const Operand<T>&, const Vector<const T>&, T, \
                                const Vector<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::blas::detail

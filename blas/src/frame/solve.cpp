#include "blas/src/generic/algorithms.hpp"

#include "blas/src/device/windows.hpp"
#include "blas/src/generic/instantiate.hpp"
#include "blas/src/generic/solve.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "blas/src/frame/solve_order.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "blas/src/gpu/solve.hpp"
#endif

namespace weft::blas::detail {

template <class Exec, class T>
void run_solve(Generic /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x) {
  using Window = TallWindows<T>;
  const Region region(exec, routine, "generic");
  solve_in_steps(exec, a, x, Window::fits(a.stored) ? x.extent(0) : Window::height, [&](Span rows) {
    if constexpr (is_host<Exec>) {
      host_tasks("weft::blas::solve::diagonal", exec, 1,
                 [&](index_t /*only*/) { solve_block(Sequential{}, a, rows, x); });
    } else {
      const Operand<T> diagonal{a.stored.block(rows.first, rows.first, rows.size(), rows.size()), a.structure,
                                a.conjugated};
      ApplyInWindows<T, Window, true>(
          {Action::Solve, T(1), diagonal, full_matrix(&x(rows.first), rows.size(), 1, x.stride(0), 0)})
          .launch(exec);
    }
  });
}

#ifdef WEFT_ENABLE_TUNED
enum class SolvePath { OneThread, SharedBlocks };
constexpr auto labels_of(SolvePath /*any*/) { return std::array{"one thread", "shared blocks"}; }

template <class Exec, class T>
void run_solve(OnHost /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x) {
  using Path = SolvePath;
  /// Lines of a page are as fast as whole ones.
  constexpr index_t block = page_bytes / sizeof(T);
  const Matrix<const T>& stored = a.stored;
  const bool wants_threads = exec.concurrency() > 1 && !stored.runs_along_diagonals() &&
                             bytes_of<T>(stored.diagonals()) >= HostThresholds::min_shared_line_bytes;
  const Path path =
      choose<Path>("solve", {{Path::SharedBlocks, wants_threads, stored.rows > block}, {Path::OneThread}});
  const index_t size = path == Path::SharedBlocks ? block : stored.rows;
  const SolveOrder order = choose_solve_order(stored.block(0, 0, size, size));
  const Region region(exec, routine, path == Path::SharedBlocks ? label_of(path) : label_of(order));
  solve_on_host(exec, a, x, size, order);
}
#endif

#ifdef WEFT_TUNED_GPU
template <class Exec, class T>
void run_solve(OnGpu /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x) {
  const Region region(exec, routine, "blocks");
  const Matrix<T> b = full_matrix(x.data(), x.extent(0), 1, x.stride(0), 0);
  const Lease lease(exec, bytes_of<T>(mail_size<1>(b)));
  solve_by_blocks<1>(exec, Triangular<T>{Action::Solve, T(1), a, b}, lease.as<T>());
}
#endif

template <class Exec, class T>
void solve(const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x) {
  if (x.extent(0) != 0) run_solve(Schedule<Exec>{}, routine, exec, a, x);
}

#define WEFT_INSTANTIATE(Exec, T) template void solve(const char*, const Exec&, const Operand<T>&, const Vector<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::blas::detail

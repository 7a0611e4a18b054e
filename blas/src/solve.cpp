#include "solve_host.hpp"
#include "solve_teams.hpp"

namespace weft::blas::detail {

template <class Exec, class T>
void solve(const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x) {
  const index_t n = x.extent(0);
  if (n == 0) return;
  const Region region(region_label(routine, "blocks"));
  if constexpr (is_gpu<Exec>) {
    solve_by_teams(exec, a, x);
  } else {
    const bool strided = x.stride(0) != 1;
    const Lease lease(exec, strided ? bytes_of<T>(n) : 0);
    T* work = strided ? lease.as<T>() : x.data();
    for (index_t i = 0; strided && i < n; ++i) work[i] = x(i);
    HostSolve<T>(a, work)();
    for (index_t i = 0; i < n; ++i) x(i) = -work[i];
  }
}

#define WEFT_INSTANTIATE(Exec, T) template void solve(const char*, const Exec&, const Operand<T>&, const Vector<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

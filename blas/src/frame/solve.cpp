#include <weft/blas/detail/algorithms.hpp>

#include <weft/blas/detail/instantiate.hpp>
#include "generic/solve.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "host/solve.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "gpu/solve.hpp"
#endif

namespace weft::blas::detail {

template <class Exec, class T>
void solve(const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x) {
  if (x.extent(0) != 0) run_solve(Schedule<Exec>{}, routine, exec, a, x);
}

#define WEFT_INSTANTIATE(Exec, T) template void solve(const char*, const Exec&, const Operand<T>&, const Vector<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

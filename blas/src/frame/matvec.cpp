#include <weft/blas/detail/algorithms.hpp>

#include <weft/blas/detail/instantiate.hpp>
#include "generic/matvec.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "host/matvec.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "gpu/matvec.hpp"
#endif

namespace weft::blas::detail {

template <class Exec, class T>
void multiply_vector(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Vector<const T>& x,
                     T beta, const Vector<T>& y) {
  if (y.extent(0) == 0) return;
  if (alpha == T(0) || x.extent(0) == 0) return scale_vector(routine, exec, beta, y);
  run_matvec(Schedule<Exec>{}, routine, exec, a, x, Scaling<T>{alpha, beta}, y);
}

#define WEFT_INSTANTIATE(Exec, T)                                                                          \
  template void multiply_vector(const char*, const Exec&, T, const Operand<T>&, const Vector<const T>&, T, \
                                const Vector<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

#include "blas/src/generic/algorithms.hpp"

#include "blas/src/generic/instantiate.hpp"
#include "blas/src/generic/update.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "blas/src/host/update.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "blas/src/gpu/update.hpp"
#endif

namespace weft::blas::detail {

template <class Exec, class T>
void update_packed(const char* routine, const Exec& exec, Structure structure, T alpha, const Vector<const T>& x,
                   const Vector<const T>* y, const Matrix<T>& a) {
  if (a.rows == 0 || alpha == T(0)) return;
  const bool hermitian = structure == Structure::Hermitian;
  if (y == nullptr) {
    run_update(Schedule<Exec>{}, routine, exec, Update<T, false>{hermitian, alpha, x, x}, a);
  } else {
    run_update(Schedule<Exec>{}, routine, exec, Update<T, true>{hermitian, alpha, x, *y}, a);
  }
}

#define WEFT_INSTANTIATE(Exec, T)                                                                                     \
  template void update_packed(const char*, const Exec&, Structure, T, const Vector<const T>&, const Vector<const T>*, \
                              const Matrix<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::blas::detail

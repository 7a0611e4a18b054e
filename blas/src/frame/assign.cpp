#include "blas/src/generic/algorithms.hpp"

#include "blas/src/generic/assign.hpp"
#include "blas/src/generic/instantiate.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "blas/src/host/assign.hpp"
#endif

namespace weft::blas::detail {

template <class Exec, class T>
void assign(const char* routine, const Exec& exec, const Operand<T>& src, T beta, const Matrix<T>& dst,
            Structure dst_structure) {
  if (dst.rows == 0 || dst.cols == 0) return;
  // Each schedule wants memory to run down the output's columns.
  const bool as_given = dst.runs_down_columns();
  const Output<T> out{{T(1), beta}, as_given ? dst : dst.transposed(), dst_structure == Structure::Hermitian};
  run_assign(Schedule<Exec>{}, routine, exec, as_given ? src : src.transposed(), out);
}

template <class Exec, class T>
void run_single(const char* routine, const Exec& exec, const Assignment<T>& task) {
  assign(routine, exec, Operand<T>{task.from}, T(0), task.to);
}

#define WEFT_INSTANTIATE(Exec, T)                                           \
  template void run_single(const char*, const Exec&, const Assignment<T>&); \
  template void assign(const char*, const Exec&, const Operand<T>&, T, const Matrix<T>&, Structure);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::blas::detail

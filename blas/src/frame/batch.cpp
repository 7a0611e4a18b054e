#include <weft/blas/detail/generic/batch.hpp>
#include <weft/blas/detail/instantiate.hpp>

#define WEFT_INSTANTIATE(Exec, T)                                 \
  WEFT_INSTANTIATE_BATCH(Exec, weft::blas::detail::Product<T>)    \
  WEFT_INSTANTIATE_BATCH(Exec, weft::blas::detail::Assignment<T>) \
  WEFT_INSTANTIATE_BATCH(Exec, weft::blas::detail::Triangles<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

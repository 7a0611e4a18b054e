#include <weft/blas/detail/generic/batch.hpp>
#include <weft/blas/detail/instantiate.hpp>

#ifdef WEFT_ENABLE_TUNED
#include "host/batch.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "gpu/batch.hpp"
#endif

#define WEFT_INSTANTIATE(Exec, T)                                 \
  WEFT_INSTANTIATE_BATCH(Exec, weft::blas::detail::Product<T>)    \
  WEFT_INSTANTIATE_BATCH(Exec, weft::blas::detail::Assignment<T>) \
  WEFT_INSTANTIATE_BATCH(Exec, weft::blas::detail::Triangles<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

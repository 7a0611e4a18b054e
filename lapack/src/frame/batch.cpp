#include <weft/blas/detail/generic/batch.hpp>
#include <weft/blas/detail/instantiate.hpp>
#include <weft/lapack/detail/generic/band_lu.hpp>
#include <weft/lapack/detail/generic/cholesky.hpp>

#ifdef WEFT_ENABLE_TUNED
#include "host/batch.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "gpu/batch_band.hpp"
#include "gpu/batch_cholesky.hpp"
#include "gpu/batch_tridiagonal.hpp"
#endif

#define WEFT_INSTANTIATE(Exec, T)                                            \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::Factorisation<T>)       \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::LogDeterminant<T>)      \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::Inversion<T>)           \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::GeneralTridiagonal<T>)  \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::DefiniteTridiagonal<T>) \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::BandFactorisation<T>)   \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::BandSolve<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

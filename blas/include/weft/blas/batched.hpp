#pragma once

// Each routine of <weft/blas/in_kernel.hpp> for a batch: `batched::spmv(exec, uplo, alpha, AP, x, beta, y)` takes
// AP(b, :), x(b, :) and y(b, :). An operand is a View or a field of Records. The output gives the batch's size, and an
// input whose first extent is 1 serves each member. No call fences.

#include <weft/blas/detail/batch_call.hpp>
#include <weft/blas/in_kernel.hpp>

#define WEFT_BATCHED(WEFT_NAME)                                                                      \
  /** The routine of this name for each member, with the batch as the first axis of each operand. */ \
  template <class Exec, class... Arguments>                                                          \
  void WEFT_NAME(const Exec& exec, const Arguments&... arguments) {                                  \
    blas::WEFT_NAME(detail::Batch<Exec>{"blas::batched::" #WEFT_NAME, exec}, arguments...);          \
  }                                                                                                  \
  static_assert(true)

namespace weft::blas::batched {

WEFT_BATCHED(gemv);
WEFT_BATCHED(gbmv);
WEFT_BATCHED(symv);
WEFT_BATCHED(hemv);
WEFT_BATCHED(spmv);
WEFT_BATCHED(hpmv);
WEFT_BATCHED(sbmv);
WEFT_BATCHED(hbmv);
WEFT_BATCHED(trmv);
WEFT_BATCHED(tpmv);
WEFT_BATCHED(tbmv);
WEFT_BATCHED(trsv);
WEFT_BATCHED(tpsv);
WEFT_BATCHED(tbsv);
WEFT_BATCHED(syr);
WEFT_BATCHED(her);
WEFT_BATCHED(spr);
WEFT_BATCHED(hpr);
WEFT_BATCHED(syr2);
WEFT_BATCHED(her2);
WEFT_BATCHED(spr2);
WEFT_BATCHED(hpr2);
WEFT_BATCHED(gemm);
WEFT_BATCHED(gemmt);
WEFT_BATCHED(symm);
WEFT_BATCHED(hemm);
WEFT_BATCHED(spmm);
WEFT_BATCHED(hpmm);
WEFT_BATCHED(sbmm);
WEFT_BATCHED(hbmm);
WEFT_BATCHED(trmm);
WEFT_BATCHED(tpmm);
WEFT_BATCHED(tbmm);
WEFT_BATCHED(trsm);
WEFT_BATCHED(tpsm);
WEFT_BATCHED(tbsm);
WEFT_BATCHED(syrk);
WEFT_BATCHED(herk);
WEFT_BATCHED(sprk);
WEFT_BATCHED(hprk);
WEFT_BATCHED(syr2k);
WEFT_BATCHED(her2k);
WEFT_BATCHED(pack);
WEFT_BATCHED(unpack);
WEFT_BATCHED(pack_band);
WEFT_BATCHED(unpack_band);
WEFT_BATCHED(symmetrize);

}  // namespace weft::blas::batched

#undef WEFT_BATCHED

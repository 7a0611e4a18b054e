#include <weft/blas.hpp>

#include "tables/blas.hpp"

namespace weft::python {

void add_level_3(Table& table) {
  constexpr In<2> b{"b"};
  constexpr Out<2> out_b{"b"}, out_c{"c"};
  constexpr Out<1> out_cp{"cp"};
  const Both add{{table, "weft.blas"}, {table, "weft.blas.batched"}};

  add(WEFT_BOTH(blas::, gemm), "C = alpha op_a(A) op_b(B) + beta C.", op_a, op_b, alpha, a, b, beta, out_c);
  add(WEFT_BOTH(blas::, gemmt), "C = alpha op_a(A) op_b(B) + beta C, on one triangle.", uplo, op_a, op_b, alpha, a, b,
      beta, out_c);
  add(WEFT_BOTH(blas::, symm), "C = alpha A B + beta C, or with B A, for a symmetric A.", side, uplo, alpha, a, b, beta,
      out_c);
  add(WEFT_BOTH(blas::, hemm), "C = alpha A B + beta C, or with B A, for a Hermitian A.", side, uplo, alpha, a, b, beta,
      out_c);
  add(WEFT_BOTH(blas::, spmm), "`symm` for a packed A.", side, uplo, alpha, ap, b, beta, out_c);
  add(WEFT_BOTH(blas::, hpmm), "`hemm` for a packed A.", side, uplo, alpha, ap, b, beta, out_c);
  add(WEFT_BOTH(blas::, sbmm), "`symm` for a band A.", side, uplo, k, alpha, ab, b, beta, out_c);
  add(WEFT_BOTH(blas::, hbmm), "`hemm` for a band A.", side, uplo, k, alpha, ab, b, beta, out_c);
  add(WEFT_BOTH(blas::, trmm), "B = alpha op(A) B, or alpha B op(A), for a triangular A.", side, uplo, op, diag, alpha,
      a, out_b);
  add(WEFT_BOTH(blas::, tpmm), "`trmm` for a packed A.", side, uplo, op, diag, alpha, ap, out_b);
  add(WEFT_BOTH(blas::, tbmm), "`trmm` for a band A.", side, uplo, op, diag, k, alpha, ab, out_b);
  add(WEFT_BOTH(blas::, trsm), "`trmm` with the inverse of op(A).", side, uplo, op, diag, alpha, a, out_b);
  add(WEFT_BOTH(blas::, tpsm), "`trsm` for a packed A.", side, uplo, op, diag, alpha, ap, out_b);
  add(WEFT_BOTH(blas::, tbsm), "`trsm` for a band A.", side, uplo, op, diag, k, alpha, ab, out_b);
  add(WEFT_BOTH(blas::, syrk), "C = alpha op(A) op(A)^T + beta C, on one triangle.", uplo, op, alpha, a, beta, out_c);
  add(WEFT_BOTH(blas::, herk), "C = alpha op(A) op(A)^H + beta C, on one triangle.", uplo, op, real_alpha, a, real_beta,
      out_c);
  add(WEFT_BOTH(blas::, sprk), "`syrk` for a packed C.", uplo, op, alpha, a, beta, out_cp);
  add(WEFT_BOTH(blas::, hprk), "`herk` for a packed C.", uplo, op, real_alpha, a, real_beta, out_cp);
  add(WEFT_BOTH(blas::, syr2k), "C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C, on one triangle.", uplo, op,
      alpha, a, b, beta, out_c);
  add(WEFT_BOTH(blas::, her2k), "C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, on one triangle.", uplo,
      op, alpha, a, b, real_beta, out_c);
}

}  // namespace weft::python

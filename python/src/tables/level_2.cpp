#include <weft/blas.hpp>

#include "tables/blas.hpp"

namespace weft::python {

void add_level_2(Table& table) {
  constexpr In<1> x{"x"}, y{"y"};
  constexpr Out<1> out_x{"x"}, out_y{"y"};
  const Both add{{table, "weft.blas"}, {table, "weft.blas.batched"}};

  add(WEFT_BOTH(blas::, trmv), "x = op(A) x, for a triangular A.", uplo, op, diag, a, out_x);
  add(WEFT_BOTH(blas::, tpmv), "x = op(A) x, for a packed triangular A.", uplo, op, diag, ap, out_x);
  add(WEFT_BOTH(blas::, tbmv), "x = op(A) x, for a triangular band A.", uplo, op, diag, k, ab, out_x);
  add(WEFT_BOTH(blas::, trsv), "x = inverse(op(A)) x, for a triangular A.", uplo, op, diag, a, out_x);
  add(WEFT_BOTH(blas::, tpsv), "x = inverse(op(A)) x, for a packed triangular A.", uplo, op, diag, ap, out_x);
  add(WEFT_BOTH(blas::, tbsv), "x = inverse(op(A)) x, for a triangular band A.", uplo, op, diag, k, ab, out_x);
  add(WEFT_BOTH(blas::, gemv), "y = alpha op(A) x + beta y.", op, alpha, a, x, beta, out_y);
  add(WEFT_BOTH(blas::, gbmv), "y = alpha op(A) x + beta y, for a band A.", op, kl, ku, alpha, ab, x, beta, out_y);
  add(WEFT_BOTH(blas::, symv), "y = alpha A x + beta y, for a symmetric A.", uplo, alpha, a, x, beta, out_y);
  add(WEFT_BOTH(blas::, hemv), "y = alpha A x + beta y, for a Hermitian A.", uplo, alpha, a, x, beta, out_y);
  add(WEFT_BOTH(blas::, spmv), "y = alpha A x + beta y, for a packed symmetric A.", uplo, alpha, ap, x, beta, out_y);
  add(WEFT_BOTH(blas::, hpmv), "y = alpha A x + beta y, for a packed Hermitian A.", uplo, alpha, ap, x, beta, out_y);
  add(WEFT_BOTH(blas::, sbmv), "y = alpha A x + beta y, for a symmetric band A.", uplo, k, alpha, ab, x, beta, out_y);
  add(WEFT_BOTH(blas::, hbmv), "y = alpha A x + beta y, for a Hermitian band A.", uplo, k, alpha, ab, x, beta, out_y);
  add(WEFT_BOTH(blas::, syr), "A += alpha x x^T, on one triangle.", uplo, alpha, x, out_a);
  add(WEFT_BOTH(blas::, her), "A += alpha x x^H, on one triangle.", uplo, real_alpha, x, out_a);
  add(WEFT_BOTH(blas::, spr), "A += alpha x x^T, for a packed A.", uplo, alpha, x, out_ap);
  add(WEFT_BOTH(blas::, hpr), "A += alpha x x^H, for a packed A.", uplo, real_alpha, x, out_ap);
  add(WEFT_BOTH(blas::, syr2), "A += alpha x y^T + alpha y x^T, on one triangle.", uplo, alpha, x, y, out_a);
  add(WEFT_BOTH(blas::, her2), "A += alpha x y^H + conj(alpha) y x^H, on one triangle.", uplo, alpha, x, y, out_a);
  add(WEFT_BOTH(blas::, spr2), "A += alpha x y^T + alpha y x^T, for a packed A.", uplo, alpha, x, y, out_ap);
  add(WEFT_BOTH(blas::, hpr2), "A += alpha x y^H + conj(alpha) y x^H, for a packed A.", uplo, alpha, x, y, out_ap);
  add(WEFT_BOTH(blas::, pack), "Copies a triangle of A into packed storage.", uplo, a, out_ap);
  add(WEFT_BOTH(blas::, unpack), "Copies packed storage into a triangle of A.", uplo, ap, out_a);
  add(WEFT_BOTH(blas::, pack_band), "Copies a band of A into band storage.", kl, ku, a, out_ab);
  add(WEFT_BOTH(blas::, unpack_band), "Copies band storage into a band of A.", kl, ku, ab, out_a);
  add(WEFT_BOTH(blas::, symmetrize), "Copies triangle `uplo` onto the other, without conjugating it.", uplo, out_a);
}

}  // namespace weft::python

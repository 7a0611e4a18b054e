#include <weft/lapack.hpp>

#include "tables/blas.hpp"

/// The name of a routine with `info`, its function without a fence, and its batched function.
#define WEFT_FACTOR(name) \
#name, [](const auto&... arguments) { lapack::name##_async(arguments...); }, \
      [](const auto&... arguments) { lapack::batched::name(arguments...); }

namespace weft::python {

void add_lapack(Table& table) {
  constexpr Info definite{{"info"}, "NotPositiveDefinite"}, regular{{"info"}, "Singular"};
  constexpr Out<one_or_two> b{"b"};
  constexpr Out<0, Typed::RealOfFirst> out{"out"};
  const Both add{{table, "weft.lapack"}, {table, "weft.lapack.batched"}};
  const Rows<Scalars> add_real{table, "weft.lapack", "float"};

  add(WEFT_FACTOR(potrf), "Replaces a triangle of a positive definite A by Cholesky's factor.", uplo, out_a, definite);
  add(WEFT_FACTOR(pptrf), "Replaces a packed positive definite A by Cholesky's factor.", uplo, out_ap, definite);
  add(WEFT_FACTOR(pbtrf), "Replaces a positive definite band A by Cholesky's factor.", uplo, k, out_ab, definite);
  add(WEFT_BOTH(lapack::, potrs), "B = inverse(A) B, from the factor of `potrf`.", uplo, a, b);
  add(WEFT_BOTH(lapack::, pptrs), "B = inverse(A) B, from the factor of `pptrf`.", uplo, ap, b);
  add(WEFT_BOTH(lapack::, pbtrs), "B = inverse(A) B, from the factor of `pbtrf`.", uplo, k, ab, b);
  add_real(WEFT_NAMED(lapack::, po_logdet), "log det A, from the factor of `potrf`.", uplo, a);
  add_real(WEFT_NAMED(lapack::, pp_logdet), "log det A, from the factor of `pptrf`.", uplo, ap);
  add_real(WEFT_NAMED(lapack::, pb_logdet), "log det A, from the factor of `pbtrf`.", uplo, k, ab);
  add.batched(WEFT_NAMED(lapack::batched::, po_logdet), "log det A, from the factor of `potrf`.", uplo, a, out);
  add.batched(WEFT_NAMED(lapack::batched::, pp_logdet), "log det A, from the factor of `pptrf`.", uplo, ap, out);
  add.batched(WEFT_NAMED(lapack::batched::, pb_logdet), "log det A, from the factor of `pbtrf`.", uplo, k, ab, out);
  add(WEFT_FACTOR(potri), "Replaces the factor of `potrf` by that triangle of inverse(A).", uplo, out_a, regular);
  add(WEFT_FACTOR(pptri), "Replaces the factor of `pptrf` by that triangle of inverse(A).", uplo, out_ap, regular);
  add(WEFT_FACTOR(pbtri), "Replaces the factor of `pbtrf` by the elements of inverse(A) within the band.", uplo, k,
      out_ab, regular);
  add(WEFT_FACTOR(gtsv), "B = inverse(A) B, for a tridiagonal A. dl[i] is A[i, i - 1], and du[i] is A[i, i + 1].",
      In<1>{"dl"}, In<1>{"d"}, In<1>{"du"}, b, regular);
  add(WEFT_FACTOR(ptsv), "B = inverse(A) B, for a positive definite tridiagonal A. d is real, and e[i] is A[i + 1, i].",
      In<1, Typed::RealOfFirst>{"d"}, In<1>{"e"}, b, definite);
  add(WEFT_FACTOR(gbtrf), "Replaces a band A, in 2 kl + ku + 1 rows, by its LU.", kl, ku, out_ab,
      Out<1, Typed::Index>{"pivots"}, regular);
  add(WEFT_BOTH(lapack::, gbtrs), "B = inverse(op(A)) B, from the LU of `gbtrf`.", op, kl, ku, ab,
      In<1, Typed::Index>{"pivots"}, b);
}

}  // namespace weft::python

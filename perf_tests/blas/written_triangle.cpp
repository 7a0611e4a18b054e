#include <weft/lapack.hpp>

#include "blas/operands.hpp"
#include "blas/vendor_lapack.hpp"

namespace perf {

template <class Exec, class T>
void run_written_triangle_as(Contest& contest, const Stored& p, const Ceiling& ceiling, double work) {
  using Matrix = Placed<Exec, T>;
  const Exec exec;
  const index_t n = p.order;
  const bool factors = p.kind == Stored::Kind::Factor;
  const bool is_packed = p.storage == Storage::Packed;
  // The vendor has the lower triangle of `start`. For the upper one weft gets the transpose.
  const auto oriented = [&](const Matrix& a) { return p.uplo == Uplo::Lower ? a.view : a.transposed(); };
  const Matrix start = Matrix(contest, n, n).with_dominant_diagonal(n);
  const Matrix of_vendor(contest, n, n);
  const Matrix full(contest, n, n, p.triangle);
  const auto ap = Matrix(contest, blas::packed_size(n), 1, {.shift = p.triangle.shift}).elements;
  const bool is_band = p.storage == Storage::Band;
  const index_t below = p.uplo == Uplo::Lower ? p.k : 0;
  const Matrix band(contest, p.k + 1, n, p.triangle);
  if (is_band) {
    blas::pack_band(exec, p.k, 0, start.view, band.view);
    weft::fill(exec, start.view, T(0));
    blas::unpack_band(exec, p.k, 0, band.view, start.view);
  }
  const bool is_tall = p.op == Op::NoTrans;
  const Op op = is_tall ? Op::NoTrans : Op::Trans;
  const Matrix a = Matrix(contest, is_tall ? n : p.other, is_tall ? p.other : n, p.oblong).randomized(2);

  bool is_definite = true;
  const auto call_weft = [&](bool packed) {
    if (is_band) {
      is_definite &= weft::lapack::pbtrf(exec, p.uplo, p.k, band.view) == 0;
    } else if (factors) {
      is_definite &=
          (packed ? weft::lapack::pptrf(exec, p.uplo, ap) : weft::lapack::potrf(exec, p.uplo, full.view)) == 0;
    } else {
      packed ? blas::sprk(exec, p.uplo, op, 1, a.view, 1, ap) : blas::syrk(exec, p.uplo, op, 1, a.view, 1, full.view);
    }
  };
  std::vector<Entrant> entrants{{"weft", [&] { call_weft(is_packed); }}};
  if (is_packed) entrants.push_back({weft_in_full, [&] { call_weft(false); }});
  /// It works column by column, and would take minutes over more.
  constexpr index_t largest_for_pptrf = 2048;
  if (is_packed && factors && !on_gpu<Exec> && n <= largest_for_pptrf) {
    entrants.push_back(vendor_entrant<Exec>([&, order = static_cast<blasint>(n)] {
      blasint info = 0;
      HOST_LAPACK(pptrf)(p.uplo == Uplo::Lower ? "L" : "U", &order, ap.data(), &info, 1);
    }));
    entrants.back().name += " pptrf";
  }
  if (factors) {
    T* matrix = of_vendor.elements.data();
    entrants.push_back(vendor_entrant<Exec>(
        std::bind_front(vendor_cholesky<Exec>(contest, false, matrix, static_cast<int>(n)), matrix)));
    if (on_gpu<Exec>) entrants.back().name = "cuSOLVER";
  } else {
    entrants.push_back(vendor_entrant<Exec>([&, factor = a.column_major(contest), c = of_vendor.column_major(contest)] {
      VENDOR_BLAS(syrk, syrk, Uplo::Lower, op, n, p.other, T(1), factor, T(1), c);
    }));
  }
  contest.run(ceiling, work, entrants, [&, rest = rest_before<Exec>(p.flops())] {
    rest();
    weft::copy(exec, start.view, of_vendor.view);
    weft::copy(exec, oriented(start), full.view);
    if (is_packed) blas::pack(exec, p.uplo, full.view, ap);
    if (is_band) blas::pack_band(exec, below, p.k - below, full.view, band.view);
    let_threads_settle<Exec>(ap.size());
  });

  entrants.back().call();
  if (is_band) blas::unpack_band(exec, below, p.k - below, band.view, full.view);
  if (!is_packed) blas::pack(exec, p.uplo, full.view, ap);
  const Elements<Exec, T> expected(start.elements.data(), ap.size());
  blas::pack(exec, p.uplo, oriented(of_vendor), expected);
  contest.check(is_definite && agree<Exec, T>(ap, expected, p.other));
}

void run_written_triangle(Contest& contest, const Stored& problem, const Ceiling& ceiling, double work) {
  with_types(contest.backend(), problem.scalar, [&]<class Exec, class T>(const Exec& /*exec*/, T /*scalar*/) {
    run_written_triangle_as<Exec, T>(contest, problem, ceiling, work);
  });
}

}  // namespace perf

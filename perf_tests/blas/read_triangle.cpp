#include <weft/lapack.hpp>

#include "blas/operands.hpp"

namespace perf {

template <class Exec, class T>
struct ReadTriangle {
  using Kind = Stored::Kind;
  using Matrix = Placed<Exec, T>;
  static constexpr Diag diag = Diag::NonUnit;
  Stored p;
  Matrix in;  ///< of a symmetric product
  Matrix out;

  void call_weft(Storage storage, const Matrix& a) const {
    const auto is = [&](Kind kind, Storage wanted) { return p.kind == kind && storage == wanted; };
    const Exec exec;
    const auto [side, uplo, op, k] = std::tuple(p.side, p.uplo, p.op, p.k);
    const auto& b = out.view;
    if (is(Kind::Multiply, Storage::Full)) blas::trmm(exec, side, uplo, op, diag, 1, a.view, b);
    if (is(Kind::Multiply, Storage::Packed)) blas::tpmm(exec, side, uplo, op, diag, 1, a.elements, b);
    if (is(Kind::Multiply, Storage::Band)) blas::tbmm(exec, side, uplo, op, diag, k, 1, a.view, b);
    if (is(Kind::Solve, Storage::Full)) blas::trsm(exec, side, uplo, op, diag, 1, a.view, b);
    if (is(Kind::Solve, Storage::Packed)) blas::tpsm(exec, side, uplo, op, diag, 1, a.elements, b);
    if (is(Kind::Solve, Storage::Band)) blas::tbsm(exec, side, uplo, op, diag, k, 1, a.view, b);
    if (is(Kind::Symmetric, Storage::Full)) blas::symm(exec, side, uplo, 1, a.view, in.view, 0, b);
    if (is(Kind::Symmetric, Storage::Packed)) blas::spmm(exec, side, uplo, 1, a.elements, in.view, 0, b);
    if (is(Kind::Symmetric, Storage::Band)) blas::sbmm(exec, side, uplo, k, 1, a.view, in.view, 0, b);
    if (is(Kind::SolveFactored, Storage::Full)) weft::lapack::potrs(exec, uplo, a.view, b);
    if (is(Kind::SolveFactored, Storage::Packed)) weft::lapack::pptrs(exec, uplo, a.elements, b);
    if (is(Kind::SolveFactored, Storage::Band)) weft::lapack::pbtrs(exec, uplo, k, a.view, b);
  }

  /// For a row-major output it gets the transposed problem, and `a` is the transpose.
  void call_vendor(const WithStep<T>& a) const {
    const bool turned = out.row_major;
    const Side side = (p.side == Side::Left) != turned ? Side::Left : Side::Right;
    const Uplo uplo = (p.uplo == Uplo::Lower) != turned ? Uplo::Lower : Uplo::Upper;
    const index_t m = out.view.extent(turned ? 1 : 0);
    const index_t n = out.view.extent(turned ? 0 : 1);
    const WithStep<T> b{out.elements.data(), static_cast<int>(out.leading)};
    const auto solve = [&](Op op) { VENDOR_BLAS(trsm, trsm, side, uplo, op, diag, m, n, T(1), a, b); };
    if (p.kind == Kind::Solve) solve(p.op);
    if (p.kind == Kind::SolveFactored) {
      solve(p.uplo == Uplo::Lower ? Op::NoTrans : Op::ConjTrans);
      solve(p.uplo == Uplo::Lower ? Op::ConjTrans : Op::NoTrans);
    }
    if (p.kind == Kind::Symmetric)
      VENDOR_BLAS(symm, symm, side, uplo, m, n, T(1), a, WithStep<T>{in.elements.data(), b.step}, T(0), b);
    if (p.kind != Kind::Multiply) return;
    if (!on_gpu<Exec> || !has_vendor<Exec>) {
      return HOST_BLAS(trmm, trmm, side, uplo, p.op, diag, m, n, T(1), HostImages<Exec>::of(a),
                       HostImages<Exec>::of(b));
    }
#ifdef KOKKOS_ENABLE_CUDA
    call_cublas<T>(std::make_tuple(cublasStrmm, cublasDtrmm, cublasCtrmm, cublasZtrmm), side, uplo, p.op, diag, m, n,
                   T(1), a, b, b);
#endif
  }
};

template <class Exec, class T>
void run_read_triangle_as(Contest& contest, const Stored& p, const Ceiling& ceiling, double work) {
  using Matrix = Placed<Exec, T>;
  const index_t n = p.order;
  const index_t terms = p.storage == Storage::Band ? p.k + 1 : n;
  const Matrix full = Matrix(contest, n, n, p.triangle).with_dominant_diagonal(terms);
  const Matrix stored = p.storage == Storage::Full ? full
                        : p.storage == Storage::Packed
                            ? Matrix(contest, blas::packed_size(n), 1, {.shift = p.triangle.shift})
                            : Matrix(contest, p.k + 1, n, p.triangle);
  if (p.storage == Storage::Packed) blas::pack(Exec(), p.uplo, full.view, stored.elements);
  if (p.storage == Storage::Band) {
    const index_t below = p.uplo == Uplo::Lower ? p.k : 0;
    blas::pack_band(Exec(), below, p.k - below, full.view, stored.view);
    weft::fill(Exec(), full.view, T(0));
    blas::unpack_band(Exec(), below, p.k - below, stored.view, full.view);
  }
  const auto oblong = [&](int seed) {
    return (p.side == Side::Left ? Matrix(contest, n, p.other, p.oblong) : Matrix(contest, p.other, n, p.oblong))
        .randomized(seed);
  };
  const Matrix out = oblong(2);
  const ReadTriangle<Exec, T> operands{p, p.kind == Stored::Kind::Symmetric ? oblong(3) : out, out};

  std::vector<Entrant> entrants{{"weft", [&] { operands.call_weft(p.storage, stored); }}};
  if (p.storage == Storage::Packed)
    entrants.push_back({weft_in_full, [&] { operands.call_weft(Storage::Full, full); }});
  entrants.push_back(
      vendor_entrant<Exec>([&, a = full.column_major(contest, out.row_major)] { operands.call_vendor(a); }));
  // Each row of A sums to about 2, and the roundings of its small terms mostly cancel.
  const auto terms_of_size_one = static_cast<index_t>(16 + std::sqrt(static_cast<double>(terms)));
  run_and_compare<Exec, T>(contest, ceiling, work, entrants, out.elements, terms_of_size_one,
                           rest_before<Exec>(p.storage == Storage::Band ? 0 : p.flops()));
}

void run_read_triangle(Contest& contest, const Stored& problem, const Ceiling& ceiling, double work) {
  with_types(contest.backend(), problem.scalar, [&]<class Exec, class T>(const Exec& /*exec*/, T /*scalar*/) {
    run_read_triangle_as<Exec, T>(contest, problem, ceiling, work);
  });
}

}  // namespace perf

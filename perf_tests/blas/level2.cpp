#include "blas/operands.hpp"

namespace perf {

using Kind = Level2::Kind;

template <class Exec, class T>
struct Level2Operands {
  Level2 p;
  Placed<Exec, T> matrix;
  Elements<Exec, T> x;
  Elements<Exec, T> y;  ///< the output, unless the matrix is
  T alpha = 0.75;
  T beta = 0;

  void call_weft() const {
    const Exec exec;
    const auto& a = matrix.view;
    const auto& ap = matrix.elements;
    if (p.is(Kind::Triangular, Storage::Full)) blas::trmv(exec, p.uplo, p.op, p.diag, a, y);
    if (p.is(Kind::Triangular, Storage::Packed)) blas::tpmv(exec, p.uplo, p.op, p.diag, ap, y);
    if (p.is(Kind::Triangular, Storage::Band)) blas::tbmv(exec, p.uplo, p.op, p.diag, p.k, a, y);
    if (p.is(Kind::Solve, Storage::Full)) blas::trsv(exec, p.uplo, p.op, p.diag, a, y);
    if (p.is(Kind::Solve, Storage::Packed)) blas::tpsv(exec, p.uplo, p.op, p.diag, ap, y);
    if (p.is(Kind::Solve, Storage::Band)) blas::tbsv(exec, p.uplo, p.op, p.diag, p.k, a, y);
    if (p.is(Kind::Symmetric, Storage::Full)) blas::hemv(exec, p.uplo, alpha, a, x, beta, y);
    if (p.is(Kind::Symmetric, Storage::Packed)) blas::hpmv(exec, p.uplo, alpha, ap, x, beta, y);
    if (p.is(Kind::Symmetric, Storage::Band)) blas::hbmv(exec, p.uplo, p.k, alpha, a, x, beta, y);
    if (p.is(Kind::General)) blas::gbmv(exec, p.op, p.k, p.ku, alpha, a, x, beta, y);
    if (p.is(Kind::RankOne)) blas::hpr(exec, p.uplo, Kokkos::real(alpha), x, ap);
    if (p.is(Kind::RankTwo)) blas::hpr2(exec, p.uplo, alpha, x, y, ap);
  }

  /// On `a`, which holds the matrix in that storage.
  void call_vendor(Storage storage, const WithStep<T>& a) const {
    const auto is = [&](Kind kind, Storage wanted) { return p.is(kind) && storage == wanted; };
    const auto [uplo, op, diag, n, k] = std::tuple(p.uplo, p.op, p.diag, p.n, p.k);
    const WithStep<T> in{x.data(), 1};
    const WithStep<T> out{y.data(), 1};
    if (is(Kind::Triangular, Storage::Full)) VENDOR_BLAS(trmv, trmv, uplo, op, diag, n, a, out);
    if (is(Kind::Triangular, Storage::Packed)) VENDOR_BLAS(tpmv, tpmv, uplo, op, diag, n, a.data, out);
    if (is(Kind::Triangular, Storage::Band)) VENDOR_BLAS(tbmv, tbmv, uplo, op, diag, n, k, a, out);
    if (is(Kind::Solve, Storage::Full)) VENDOR_BLAS(trsv, trsv, uplo, op, diag, n, a, out);
    if (is(Kind::Solve, Storage::Packed)) VENDOR_BLAS(tpsv, tpsv, uplo, op, diag, n, a.data, out);
    if (is(Kind::Solve, Storage::Band)) VENDOR_BLAS(tbsv, tbsv, uplo, op, diag, n, k, a, out);
    if (is(Kind::Symmetric, Storage::Full)) VENDOR_BLAS(symv, hemv, uplo, n, alpha, a, in, beta, out);
    if (is(Kind::Symmetric, Storage::Packed)) VENDOR_BLAS(spmv, hpmv, uplo, n, alpha, a.data, in, beta, out);
    if (is(Kind::Symmetric, Storage::Band)) VENDOR_BLAS(sbmv, hbmv, uplo, n, k, alpha, a, in, beta, out);
    if (p.is(Kind::General)) VENDOR_BLAS(gbmv, gbmv, op, n, n, k, p.ku, alpha, a, in, beta, out);
    if (p.is(Kind::RankOne)) VENDOR_BLAS(spr, hpr, uplo, n, RealOf<T>(Kokkos::real(alpha)), in, a.data);
    if (p.is(Kind::RankTwo)) VENDOR_BLAS(spr2, hpr2, uplo, n, alpha, in, out, a.data);
  }
};

/// A band product as a user would write it, with a thread for each row. It does not work in place, so x starts as y
/// does.
template <class Exec, class T>
struct PlainBand {
  typename Placed<Exec, T>::Matrix band;
  Elements<Exec, T> x, y;
  T alpha;
  index_t n, below, above;
  Op op;
  bool is_symmetric, is_unit;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    const index_t before = is_symmetric ? below + above : op == Op::NoTrans ? below : above;
    const index_t after = is_symmetric ? before : below + above - before;
    T sum = 0;
    for (index_t j = Kokkos::max<index_t>(0, i - before); j < Kokkos::min(n, i + after + 1); ++j) {
      const bool as_given = is_symmetric ? i - j <= below && j - i <= above : op == Op::NoTrans;
      T element = as_given ? band(above + i - j, j) : band(above + j - i, i);
      if constexpr (is_complex<T>) {
        if (is_symmetric ? !as_given : op == Op::ConjTrans) element = Kokkos::conj(element);
        if (is_symmetric && i == j) element.imag(0);
      }
      sum += is_unit && i == j ? x(j) : element * x(j);
    }
    y(i) = alpha * sum;
  }
};

template <class Exec, class T>
void add_to_diagonal(const Level2& p, const Placed<Exec, T>& matrix) {
  const auto a = matrix.view;
  const Storage storage = p.routine.storage;
  const Uplo uplo = p.uplo;
  const index_t n = p.n;
  const index_t above = p.above();
  Kokkos::parallel_for(
      Range<Exec>(0, n), KOKKOS_LAMBDA(index_t i) {
        (storage == Storage::Packed ? a(blas::packed_index(uplo, n, i, i), 0)
                                    : a(storage == Storage::Full ? i : above, i)) += 1;
      });
}

template <class Exec, class T>
void add_vendor(Contest& contest, const Level2Operands<Exec, T>& operands, std::vector<Entrant>& entrants) {
  const Level2& p = operands.p;
  const auto call_on = [&operands](Storage storage, const WithStep<T>& a) {
    return [&operands, storage, a] { operands.call_vendor(storage, a); };
  };
  if (on_gpu<Exec> && has_vendor<Exec> && p.is(Kind::Solve, Storage::Packed)) {
    const Placed<Exec, T> full(contest, p.n, p.n);
    blas::unpack(Exec(), p.uplo, operands.matrix.elements, full.view);
    entrants.push_back({"cuBLAS trsv", call_on(Storage::Full, full.column_major(contest))});
    if (contest.is_hasty()) return;
  }
  if (on_gpu<Exec> && p.n > 1 << 17) return;  // cuBLAS would take minutes over such a band
  const auto call = call_on(p.routine.storage, operands.matrix.column_major(contest));
  // OpenBLAS's threads each keep a vector in one buffer of a fixed size, and crash past its end.
  const auto threads = std::clamp<index_t>((16 << 20) / weft::detail::bytes_of<T>(p.n), 1, host_blas_threads);
  entrants.push_back(vendor_entrant<Exec>(call, static_cast<int>(threads)));
#ifdef KOKKOS_ENABLE_CUDA
  if (on_gpu<Exec> && p.is(Kind::Symmetric, Storage::Full)) {
    entrants.push_back({"cuBLAS atomics", [call] {
                          must_succeed(cublasSetAtomicsMode(cublas_handle(), CUBLAS_ATOMICS_ALLOWED));
                          call();
                          must_succeed(cublasSetAtomicsMode(cublas_handle(), CUBLAS_ATOMICS_NOT_ALLOWED));
                        }});
  }
#endif
}

template <class Exec, class T>
void run_level2_as(Contest& contest, const Level2& p) {
  const index_t n = p.n;
  const index_t terms = p.is_band() ? p.k + p.ku + 1 : n;
  const auto vector = [&](index_t shift, int seed) {
    return Placed<Exec, T>(contest, n, 1, {.shift = shift}).randomized(seed).elements;
  };
  const Level2Operands<Exec, T> operands{p,
                                         {contest, p.stored_rows(), p.stored_cols(), p.a},
                                         vector(p.shift_x, 2),
                                         vector(p.shift_y, p.is_update() ? 3 : 2)};
  // A solve gets a dominant diagonal, so that its result is of modest size.
  operands.matrix.randomized(1, p.is(Kind::Solve) ? 0.5 / static_cast<double>(terms) : 1);
  if (p.is(Kind::Solve)) add_to_diagonal(p, operands.matrix);

  std::vector<Entrant> entrants{{"weft", [&] { operands.call_weft(); }}};
  if (p.is_band() && !p.is(Kind::Solve)) {
    entrants.push_back(kokkos_loop<Exec>(
        "plain Kokkos", n,
        PlainBand<Exec, T>{operands.matrix.view, operands.x, operands.y, p.has_diag() ? T(1) : operands.alpha, n,
                           p.below(), p.above(), p.op, p.is(Kind::Symmetric), p.diag == Diag::Unit}));
  }
  add_vendor(contest, operands, entrants);
  const index_t held = p.is_band() ? p.stored_rows() * n : blas::packed_size(n);
  const index_t moved = p.is_update() ? 2 * held + n : held + 2 * n;
  run_and_compare<Exec, T>(contest, contest.backend().copy, static_cast<double>(moved * sizeof(T)), entrants,
                           p.is_update() ? operands.matrix.elements : operands.y, terms);
}

void run_level2(Contest& contest, const Level2& problem) {
  with_types(contest.backend(), problem.scalar, [&]<class Exec, class T>(const Exec& /*exec*/, T /*scalar*/) {
    run_level2_as<Exec, T>(contest, problem);
  });
}

}  // namespace perf

// Batches of small problems in doubles. Each result is checked against the host's library on some members.

#include <weft/blas/batched.hpp>
#include <weft/lapack/batched.hpp>

#include "blas/operands.hpp"

// NOLINTBEGIN(readability-identifier-naming): Fortran's names. The last argument is the length of the first.
extern "C" {
void dpotrf_(const char* uplo, const blasint* n, double* a, const blasint* lda, blasint* info, std::size_t);
void dpptrf_(const char* uplo, const blasint* n, double* ap, blasint* info, std::size_t);
void dgtsv_(const blasint* n, const blasint* columns, double* dl, double* d, double* du, double* b, const blasint* ldb,
            blasint* info);
void dptsv_(const blasint* n, const blasint* columns, double* d, double* e, double* b, const blasint* ldb,
            blasint* info);
}
// NOLINTEND(readability-identifier-naming)

namespace perf {
namespace {

using Kind = Batched::Kind;

/// One member, whose elements are adjacent. It spoils `a`, and puts the result of a routine without one in `x`.
void call_host(const Batched& p, double* a, double* x) {
  const auto n = static_cast<blasint>(p.order);
  const blasint one = 1;
  blasint info = 0;
  if (p.kind == Kind::Potrf) dpotrf_("L", &n, a, &n, &info, 1);
  if (p.kind == Kind::Pptrf) dpptrf_("L", &n, a, &info, 1);
  if (p.kind == Kind::Pptrs || p.kind == Kind::Tpsv)
    cblas_dtpsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, a, x, 1);
  if (p.kind == Kind::Pptrs) cblas_dtpsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, n, a, x, 1);
  if (p.kind == Kind::Spmv) cblas_dspmv(CblasColMajor, CblasLower, n, 1, a, a + blas::packed_size(n), 1, 0, x, 1);
  if (p.kind == Kind::Gemv) cblas_dgemv(CblasColMajor, CblasNoTrans, n, n, 1, a, n, a + p.order * n, 1, 0, x, 1);
  if (p.kind == Kind::Gtsv) dgtsv_(&n, &one, a + n + 1, a, a + 2 * p.order, x, &n, &info);
  if (p.kind == Kind::Ptsv) dptsv_(&n, &one, a, a + n, x, &n, &info);
}

/// A member's matrix and any input vector lie in a row of `a`, and its output vector in a row of `x`.
template <class Exec>
struct BatchOperands {
  using Matrix = Placed<Exec, double>;
  Batched p;
  Matrix a;
  Matrix x;
  Kokkos::View<index_t*, Exec> info;

  auto part(index_t first, index_t count) const {
    return Kokkos::subview(a.view, Kokkos::ALL, std::pair(first, first + count));
  }

  void call_weft() const {
    namespace lapack = weft::lapack::batched;
    const Exec exec;
    const index_t n = p.order;
    const index_t length = blas::packed_size(n);
    const index_t step = a.view.stride(1);
    const Kokkos::View<double***, Kokkos::LayoutStride, Exec> full(
        a.view.data(), Kokkos::LayoutStride(p.members, a.view.stride(0), n, step, n, n * step));
    if (p.kind == Kind::Potrf) lapack::potrf(exec, Uplo::Lower, full, info);
    if (p.kind == Kind::Pptrf) lapack::pptrf(exec, Uplo::Lower, a.view, info);
    if (p.kind == Kind::Pptrs) lapack::pptrs(exec, Uplo::Lower, a.view, x.view);
    if (p.kind == Kind::Tpsv) blas::batched::tpsv(exec, Uplo::Lower, Op::NoTrans, Diag::NonUnit, a.view, x.view);
    if (p.kind == Kind::Spmv) blas::batched::spmv(exec, Uplo::Lower, 1, part(0, length), part(length, n), 0, x.view);
    if (p.kind == Kind::Gemv) blas::batched::gemv(exec, Op::NoTrans, 1, full, part(n * n, n), 0, x.view);
    if (p.kind == Kind::Gtsv) lapack::gtsv(exec, part(n, n), part(0, n), part(2 * n, n), x.view, info);
    if (p.kind == Kind::Ptsv) lapack::ptsv(exec, part(0, n), part(n, n), x.view, info);
  }

  /// A diagonal that dominates keeps each result near 1.
  void randomize() const {
    const index_t n = p.order;
    a.randomized(1, p.is_tridiagonal() ? 0.5 : 0.5 / static_cast<double>(n));
    x.randomized(2);
    if (p.is_tridiagonal()) return weft::fill(Exec(), part(0, n), 1.5);
    for (index_t i = 0; i < n; ++i)
      weft::fill(Exec(), part(p.is_full() ? i * (n + 1) : blas::packed_index(Uplo::Lower, n, i, i), 1), 1.5);
  }
};

template <class Exec>
void run_batched_on(Contest& contest, const Batched& p) {
  using Matrix = Placed<Exec, double>;
  const auto operands_in = [&](const Placing& placing) {
    return BatchOperands<Exec>{p, Matrix(contest, p.members, p.stored(), placing),
                               Matrix(contest, p.members, p.order, placing),
                               Kokkos::View<index_t*, Exec>(contest.memory<index_t>(p.members), p.members)};
  };
  const BatchOperands<Exec> start = operands_in(p.placing);
  const BatchOperands<Exec> own = operands_in(p.placing);
  const BatchOperands<Exec> of_peer = on_gpu<Exec> ? own : operands_in({.row_major = true});
  start.randomize();

  std::vector<Entrant> entrants{{"weft", [&] { own.call_weft(); }}};
  if constexpr (!on_gpu<Exec>) {
    entrants.push_back(kokkos_loop<Exec>("a loop over OpenBLAS", p.members, [&](index_t b) {
      call_host(p, &of_peer.a.view(b, 0), &of_peer.x.view(b, 0));
    }));
  }
  openblas_set_num_threads(1);
  contest.run(contest.backend().copy, p.bytes(), entrants, [&] {
    for (const BatchOperands<Exec>* each : {&own, &of_peer}) {
      weft::copy(Exec(), start.a.view, each->a.view);
      weft::copy(Exec(), start.x.view, each->x.view);
    }
  });

  const auto member_of = [](const Matrix& all, index_t b) {
    std::vector<double> values(all.view.extent(1));
    weft::copy(Exec(), Kokkos::subview(all.view, b, Kokkos::ALL), Elements<Host, double>(values.data(), values.size()));
    Exec().fence();
    return values;
  };
  bool is_right = true;
  for (const index_t b : {index_t{0}, p.members / 3, p.members - 1}) {
    std::vector<double> a = member_of(start.a, b);
    std::vector<double> x = member_of(start.x, b);
    call_host(p, a.data(), x.data());
    const std::vector<double> actual = member_of(p.factors() ? own.a : own.x, b);
    for (std::size_t k = 0; k < actual.size(); ++k) is_right &= std::abs(actual[k] - (p.factors() ? a : x)[k]) < 1e-13;
  }
  openblas_set_num_threads(host_blas_threads);
  contest.check(is_right);
}

}  // namespace

void run_batched(Contest& contest, const Batched& problem) {
  on_backend(contest.backend(), [&]<class Exec>(const Exec& /*exec*/) { run_batched_on<Exec>(contest, problem); });
}

}  // namespace perf

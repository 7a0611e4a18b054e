// Batches of small problems in doubles. Each result is checked against the host's library on some members.

#include <numeric>
#include <weft/lapack.hpp>

#include "blas/operands.hpp"
#include "blas/vendor_lapack.hpp"

// Kokkos 4.5 does not have them all.
#if __has_include(<KokkosBatched_Gbtrs.hpp>)
#include <KokkosBatched_Gbtrs.hpp>
#include <KokkosBatched_Pttrf.hpp>
#include <KokkosBatched_Pttrs.hpp>
#include <KokkosBlas2_serial_gemv.hpp>
#define WEFT_RACES_KOKKOS_KERNELS
#endif

// NOLINTBEGIN(readability-identifier-naming): Fortran's names. The last argument is the length of the first.
extern "C" {
void dgbtrf_(const blasint* m, const blasint* n, const blasint* kl, const blasint* ku, double* ab, const blasint* ldab,
             blasint* pivots, blasint* info);
void dgbtrs_(const char* op, const blasint* n, const blasint* kl, const blasint* ku, const blasint* columns,
             const double* ab, const blasint* ldab, const blasint* pivots, double* b, const blasint* ldb, blasint* info,
             std::size_t);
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

/// The same for a triangle, by the loops that a user would write. OpenBLAS's threads queue for its buffers, so on small
/// members it alone would be a weak peer.
void call_by_hand(const Batched& p, double* a, double* x) {
  const index_t n = p.order;
  const auto column = [&](index_t j) { return a + (p.is_full() ? j * n : j * (2 * n - j - 1) / 2); };
  for (index_t j = 0; j < n && p.factors(); ++j) {
    for (index_t l = 0; l < j; ++l) {
      const double factor = column(l)[j];
      for (index_t i = j; i < n; ++i) column(j)[i] -= column(l)[i] * factor;
    }
    const double inverse = 1 / std::sqrt(column(j)[j]);
    for (index_t i = j; i < n; ++i) column(j)[i] *= inverse;
  }
  for (index_t j = 0; j < n && (p.kind == Kind::Tpsv || p.kind == Kind::Pptrs); ++j) {
    const double solved = x[j] /= column(j)[j];
    for (index_t i = j + 1; i < n; ++i) x[i] -= column(j)[i] * solved;
  }
  for (index_t j = n - 1; j >= 0 && p.kind == Kind::Pptrs; --j)
    x[j] = (x[j] - std::inner_product(x + j + 1, x + n, column(j) + j + 1, 0.0)) / column(j)[j];
  const double* input = a + blas::packed_size(n);
  for (index_t j = n - 1; j >= 0 && p.kind == Kind::Spmv; --j) {
    x[j] = std::inner_product(input + j, input + n, column(j) + j, 0.0);
    for (index_t i = j + 1; i < n; ++i) x[i] += column(j)[i] * input[j];
  }
}

#ifdef WEFT_RACES_KOKKOS_KERNELS
namespace kernels = KokkosBatched;

/// Those routines that it has, with a thread for each member.
template <class View>
struct ByKokkosKernels {
  Kind kind;
  View a;
  View x;

  KOKKOS_FUNCTION void operator()(index_t b) const {
    const auto n = static_cast<index_t>(x.extent(1));
    const auto part = [&](index_t first, index_t count) {
      return Kokkos::subview(a, b, Kokkos::pair(first, first + count));
    };
    const auto own = Kokkos::subview(x, b, Kokkos::ALL);
    if (kind == Kind::Gemv) {
      const View square(&a(b, 0), Kokkos::LayoutStride(n, a.stride(1), n, n * a.stride(1)));
      KokkosBlas::SerialGemv<kernels::Trans::NoTranspose, kernels::Algo::Gemv::Unblocked>::invoke(
          1.0, square, part(n * n, n), 0.0, own);
    } else {
      kernels::SerialPttrf<kernels::Algo::Pttrf::Unblocked>::invoke(part(0, n), part(n, n - 1));
      kernels::SerialPttrs<kernels::Uplo::Lower, kernels::Algo::Pttrs::Unblocked>::invoke(part(0, n), part(n, n - 1),
                                                                                          own);
    }
  }
};

template <class Band, class Pivots, class View>
struct BandByKokkosKernels {
  Band ab;
  Pivots pivots;
  View x;
  int k;

  KOKKOS_FUNCTION void operator()(index_t b) const {
    kernels::SerialGbtrs<kernels::Trans::NoTranspose, kernels::Algo::Gbtrs::Unblocked>::invoke(
        ab, pivots, Kokkos::subview(x, b, Kokkos::ALL), k, k);
  }
};
#endif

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
std::vector<double> member_of(const Placed<Exec, double>& all, index_t b) {
  std::vector<double> values(all.view.extent(1));
  weft::copy(Exec(), Kokkos::subview(all.view, b, Kokkos::ALL), Elements<Host, double>(values.data(), values.size()));
  Exec().fence();
  return values;
}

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
#ifdef WEFT_RACES_KOKKOS_KERNELS
  if (p.kind == Kind::Gemv || p.kind == Kind::Ptsv) {
    entrants.push_back(kokkos_loop<Exec>("KokkosKernels", p.members,
                                         ByKokkosKernels<typename Matrix::Matrix>{p.kind, own.a.view, own.x.view}));
  }
#endif
  if constexpr (!on_gpu<Exec>) {
    entrants.push_back(kokkos_loop<Exec>("a loop over OpenBLAS", p.members, [&](index_t b) {
      call_host(p, &of_peer.a.view(b, 0), &of_peer.x.view(b, 0));
    }));
    const auto by_hand = [&](index_t b) { call_by_hand(p, &of_peer.a.view(b, 0), &of_peer.x.view(b, 0)); };
    if (p.kind < Kind::Gemv) entrants.push_back(kokkos_loop<Exec>("plain Kokkos", p.members, by_hand));
  }
  openblas_set_num_threads(1);
  contest.rule_out("loop"), contest.rule_out("blocked"), contest.rule_out("parts");
  contest.run(contest.backend().copy, p.bytes(), entrants, [&] {
    for (const BatchOperands<Exec>* each : {&own, &of_peer}) {
      weft::copy(Exec(), start.a.view, each->a.view);
      weft::copy(Exec(), start.x.view, each->x.view);
    }
  });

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

template <class Exec>
void run_shared_band_on(Contest& contest, index_t order, index_t k, index_t members, const Placing& placing) {
  using Matrix = Placed<Exec, double>;
  const index_t rows = 3 * k + 1;
  const Matrix band(contest, 1, rows * order);
  const Kokkos::View<double***, Kokkos::LayoutLeft, Exec> ab(band.randomized(1).view.data(), 1, rows, order);
  const Kokkos::View<index_t**, Exec> pivots(contest.memory<index_t>(order), 1, order);
  std::vector<double> factors = member_of(band, 0);
  weft::lapack::batched::gbtrf(Exec(), k, k, ab, pivots, Kokkos::View<index_t*, Exec>(contest.memory<index_t>(1), 1));

  const auto n = static_cast<blasint>(order), side = static_cast<blasint>(k), leading = static_cast<blasint>(rows);
  std::vector<blasint> host_pivots(order);
  blasint failed = 0;
  dgbtrf_(&n, &n, &side, &side, factors.data(), &leading, host_pivots.data(), &failed);
  const auto solve_on_host = [&](double* x) {
    const blasint one = 1;
    blasint info = 0;
    dgbtrs_("N", &n, &side, &side, &one, factors.data(), &leading, host_pivots.data(), x, &n, &info, 1);
  };

  const Matrix start(contest, members, order, placing), own(contest, members, order, placing);
  const Matrix of_peer = on_gpu<Exec> ? own : Matrix(contest, members, order, {.row_major = true});
  start.randomized(2);
  std::vector<Entrant> entrants{
      {"weft", [&] { weft::lapack::batched::gbtrs(Exec(), Op::NoTrans, k, k, ab, pivots, own.view); }}};
#ifdef WEFT_RACES_KOKKOS_KERNELS
  const auto one_band = Kokkos::subview(ab, 0, Kokkos::ALL, Kokkos::ALL);
  const auto its_pivots = Kokkos::subview(pivots, 0, Kokkos::ALL);
  using ByKernels = BandByKokkosKernels<decltype(one_band), decltype(its_pivots), typename Matrix::Matrix>;
  entrants.push_back(kokkos_loop<Exec>("KokkosKernels", members, ByKernels{one_band, its_pivots, own.view, side}));
#endif
  if constexpr (!on_gpu<Exec>) {
    entrants.push_back(
        kokkos_loop<Exec>("a loop over OpenBLAS", members, [&](index_t b) { solve_on_host(&of_peer.view(b, 0)); }));
  }
  openblas_set_num_threads(1);
  contest.run(contest.backend().copy, 16.0 * static_cast<double>(members * order), entrants, [&] {
    for (const Matrix* each : {&own, &of_peer}) weft::copy(Exec(), start.view, each->view);
  });

  bool is_right = failed == 0;
  for (const index_t b : {index_t{0}, members / 3, members - 1}) {
    std::vector<double> x = member_of(start, b);
    solve_on_host(x.data());
    const std::vector<double> actual = member_of(own, b);
    const double largest = std::abs(x[cblas_idamax(n, x.data(), 1)]);
    for (index_t i = 0; i < order; ++i) is_right &= std::abs(actual[i] - x[i]) < 1e-8 * largest;
  }
  openblas_set_num_threads(host_blas_threads);
  contest.check(is_right);
}

}  // namespace

void run_shared_band(Contest& contest, index_t order, index_t k, index_t members, const Placing& placing) {
  on_backend(contest.backend(),
             [&]<class Exec>(const Exec& /*exec*/) { run_shared_band_on<Exec>(contest, order, k, members, placing); });
}

void run_batched(Contest& contest, const Batched& problem) {
  on_backend(contest.backend(), [&]<class Exec>(const Exec& /*exec*/) { run_batched_on<Exec>(contest, problem); });
}

}  // namespace perf

// Tridiagonal systems from one long one to millions of short ones, and long narrow bands.

#include <weft/lapack.hpp>

#include "blas/operands.hpp"
#include "blas/vendor_lapack.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cusparse.h>
#endif

namespace perf {
namespace {

/// Hermitian matrices whose diagonals dominate, a member in each row, so that each peer can solve them.
template <class Exec, class T>
struct Systems {
  using Rows = typename Placed<Exec, T>::Matrix;
  Rows lower, diagonal, upper, e, x;
  typename Placed<Exec, RealOf<T>>::Matrix real_diagonal;

  Systems(Contest& contest, const Tridiagonals& p, bool interleaves) {
    const Placing placing{.row_major = !interleaves};
    for (Rows* rows : {&lower, &diagonal, &upper, &e, &x})
      *rows = Placed<Exec, T>(contest, p.members, p.order, placing).view;
    real_diagonal = Placed<Exec, RealOf<T>>(contest, p.members, p.order, placing).view;
  }

  KOKKOS_FUNCTION static T drawn(int seed, index_t k) {
    T value(weft::draw(weft::Uniform<RealOf<T>>{-0.7, 0.7}, {.seed = seed}, k));
    if constexpr (is_complex<T>) value.imag(weft::draw(weft::Uniform<RealOf<T>>{-0.7, 0.7}, {.seed = seed + 1}, k));
    return value;
  }

  /// Sets one row.
  KOKKOS_FUNCTION void operator()(index_t k) const {
    const auto n = static_cast<index_t>(x.extent(1));
    const index_t m = k / n, i = k % n;
    lower(m, i) = i == 0 ? T(0) : drawn(1, k - 1);
    e(m, i) = i == n - 1 ? T(0) : drawn(1, k);
    upper(m, i) = blas::detail::conjugate_if(true, e(m, i));
    diagonal(m, i) = real_diagonal(m, i) = 3 + Kokkos::real(drawn(3, k));
    x(m, i) = drawn(5, k);
  }

  void set() const { Kokkos::parallel_for(Range<Exec>(0, x.size()), *this); }
};

template <class Exec, class T>
struct IsSolved {
  Systems<Exec, T> s;

  KOKKOS_FUNCTION bool operator()(index_t k) const {
    const auto n = static_cast<index_t>(s.x.extent(1));
    const index_t m = k / n, i = k % n;
    const T sum = s.lower(m, i) * s.x(m, i > 0 ? i - 1 : i) + s.diagonal(m, i) * s.x(m, i) +
                  s.upper(m, i) * s.x(m, i + 1 < n ? i + 1 : i);
    return Kokkos::abs(sum - s.drawn(5, k)) < 32 * Kokkos::Experimental::epsilon_v<RealOf<T>>;
  }
};

#ifdef KOKKOS_ENABLE_CUDA
cusparseHandle_t cusparse_handle() {
  static const cusparseHandle_t handle = [] {
    cusparseHandle_t created = nullptr;
    must_succeed(cusparseCreate(&created));
    must_succeed(cusparseSetStream(created, Kokkos::Cuda().cuda_stream()));
    return created;
  }();
  return handle;
}

/// The members are apart, so they are one long system too.
template <class T>
void add_cusparse(Contest& contest, const Tridiagonals& p, const Systems<Kokkos::Cuda, T>& in_turn,
                  const Systems<Kokkos::Cuda, T>& interleaved, std::vector<Entrant>& entrants) {
  const auto n = static_cast<int>(p.order), count = static_cast<int>(p.members);
  const auto add = [&](const char* name, auto size_of_buffer, auto solve, const auto&... arguments) {
    std::size_t bytes = 0;
    must_succeed(size_of_buffer(cusparse_handle(), arguments..., &bytes));
    entrants.push_back({name, [=, buffer = contest.memory<std::byte>(static_cast<index_t>(bytes))] {
                          must_succeed(solve(cusparse_handle(), arguments..., buffer));
                        }});
  };
  const auto at = [](const auto& view) { return cublas_pointer(view.data()); };
  const auto &s = in_turn, &t = interleaved;
  add("gtsv2StridedBatch", FOR_SCALAR(cusparse, gtsv2StridedBatch_bufferSizeExt),
      FOR_SCALAR(cusparse, gtsv2StridedBatch), n, at(s.lower), at(s.diagonal), at(s.upper), at(s.x), count, n);
  add("gtsv2_nopivot", FOR_SCALAR(cusparse, gtsv2_nopivot_bufferSizeExt), FOR_SCALAR(cusparse, gtsv2_nopivot),
      count * n, 1, at(s.lower), at(s.diagonal), at(s.upper), at(s.x), count * n);
  add("gtsv2", FOR_SCALAR(cusparse, gtsv2_bufferSizeExt), FOR_SCALAR(cusparse, gtsv2), count * n, 1, at(s.lower),
      at(s.diagonal), at(s.upper), at(s.x), count * n);
  /// It has a thread for each system.
  constexpr int min_interleaved = 2000;
  if (count < min_interleaved) return;
  add("gtsvInterleavedBatch", FOR_SCALAR(cusparse, gtsvInterleavedBatch_bufferSizeExt),
      FOR_SCALAR(cusparse, gtsvInterleavedBatch), 0, n, at(t.lower), at(t.diagonal), at(t.upper), at(t.x), count);
}
#endif

template <class Exec, class T>
void run_tridiagonals_as(Contest& contest, const Tridiagonals& p) {
  const Systems<Exec, T> own(contest, p, p.interleaves), in_turn(contest, p, false);
  const Systems<Exec, T> interleaved = p.interleaves || !on_gpu<Exec> ? own : Systems<Exec, T>(contest, p, true);
  const Kokkos::View<index_t*, Exec> info(contest.memory<index_t>(p.members), p.members);
  std::vector<Entrant> entrants{
      {"weft", [&] {
         p.is_definite ? weft::lapack::batched::ptsv(Exec(), own.real_diagonal, own.e, own.x, info)
                       : weft::lapack::batched::gtsv(Exec(), own.lower, own.diagonal, own.upper, own.x, info);
       }}};
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (on_gpu<Exec>) add_cusparse(contest, p, in_turn, interleaved, entrants);
#endif
  if constexpr (!on_gpu<Exec>) {
    entrants.push_back(kokkos_loop<Exec>("a parallel loop over OpenBLAS", p.members, [&](index_t m) {
      const auto n = static_cast<blasint>(p.order), one = blasint{1};
      const auto& s = in_turn;
      blasint failed = 0;
      p.is_definite
          ? HOST_LAPACK(ptsv)(&n, &one, &s.real_diagonal(m, 0), &s.e(m, 0), &s.x(m, 0), &n, &failed)
          : HOST_LAPACK(gtsv)(&n, &one, &s.e(m, 0), &s.diagonal(m, 0), &s.upper(m, 0), &s.x(m, 0), &n, &failed);
    }));
  }
  if (on_gpu<Exec> && p.order > 20'000) contest.rule_out("one kernel"), contest.rule_out("generic");
  // LAPACK and cuSPARSE overwrite their matrices. All get theirs from `start`, and so none finds it in a cache.
  const Systems<Exec, T> start(contest, p, false);
  start.set();
  contest.run(contest.backend().copy, 0, entrants, [&] {
    for (const Systems<Exec, T>* each : {&own, &interleaved, &in_turn}) {
      for (const auto part : {&Systems<Exec, T>::lower, &Systems<Exec, T>::diagonal, &Systems<Exec, T>::upper,
                              &Systems<Exec, T>::e, &Systems<Exec, T>::x})
        weft::copy(Exec(), start.*part, each->*part);
      weft::copy(Exec(), start.real_diagonal, each->real_diagonal);
    }
  });
  contest.check(holds_for_all<Exec>(p.members * p.order, IsSolved<Exec, T>{own}));
}

template <class Exec, class T>
void run_long_band_as(Contest& contest, index_t n, index_t k, bool factors, const Placing& placing) {
  const Exec exec;
  const Placed<Exec, T> start(contest, k + 1, n), band(contest, k + 1, n, placing);
  start.randomized(1);
  weft::fill(exec, Kokkos::subview(start.view, 0, Kokkos::ALL),
             T(static_cast<RealOf<T>>(2 * k) * (is_complex<T> ? 1.5 : 1.05)));
  const Elements<Exec, T> b = Placed<Exec, T>(contest, n, 1).randomized(2).elements, x(contest.memory<T>(n), n);
  const Kokkos::View<index_t, Exec> info(contest.memory<index_t>(1));

  // The peer's piece stays in its caches, which favours it.
  const auto piece = static_cast<blasint>(std::min<index_t>(n, 200'000 / (k + 1)));
  std::vector<T> given(piece * (k + 2)), ab;
  weft::copy(exec, Kokkos::subview(start.elements, std::pair<index_t, index_t>(0, piece * (k + 1))),
             Elements<Host, T>(given.data(), piece * (k + 1)));
  weft::copy(exec, Kokkos::subview(b, std::pair<index_t, index_t>(0, piece)),
             Elements<Host, T>(given.data() + piece * (k + 1), piece));
  const auto on_one_core = [&] {
    const auto side = static_cast<blasint>(k), rows = side + 1, one = blasint{1};
    T* right = ab.data() + piece * rows;
    blasint failed = 0;
    factors ? HOST_LAPACK(pbsv)("L", &piece, &side, &one, ab.data(), &rows, right, &piece, &failed, 1)
            : HOST_BLAS(tbsv, tbsv, Uplo::Lower, Op::NoTrans, Diag::NonUnit, piece, side, WithStep<T>{ab.data(), rows},
                        WithStep<T>{right, 1});
  };
  const auto by_weft = [&] {
    if (!factors) return blas::tbsv(exec, Uplo::Lower, Op::NoTrans, Diag::NonUnit, k, band.view, x);
    weft::lapack::pbtrf_async(exec, Uplo::Lower, k, band.view, info);
    weft::lapack::pbtrs(exec, Uplo::Lower, k, band.view, x);
  };
  if (on_gpu<Exec>) contest.rule_out("blocked"), contest.rule_out("generic"), contest.rule_out("strips");
  openblas_set_num_threads(1);
  contest.run(contest.backend().copy, 0,
              {{"weft", by_weft}, {"LAPACK on one core", on_one_core, {}, 1, piece / static_cast<double>(n)}}, [&] {
                weft::copy(exec, start.view, band.view);
                weft::copy(exec, b, x);
                exec.fence();
                ab = given;
              });
  openblas_set_num_threads(host_blas_threads);

  const Elements<Exec, T> product(contest.memory<T>(n), n);
  weft::copy(exec, x, product);
  factors ? blas::hbmv(exec, Uplo::Lower, k, 1, start.view, x, 0, product)
          : blas::tbmv(exec, Uplo::Lower, Op::NoTrans, Diag::NonUnit, k, start.view, product);
  contest.check(agree<Exec, T>(product, b, k));
}

}  // namespace

void run_tridiagonals(Contest& contest, const Tridiagonals& problem) {
  with_types(contest.backend(), problem.scalar, [&]<class Exec, class T>(const Exec& /*exec*/, T /*scalar*/) {
    run_tridiagonals_as<Exec, T>(contest, problem);
  });
}

void run_long_band(Contest& contest, Scalar scalar, index_t order, index_t k, bool factors, const Placing& placing) {
  with_types(contest.backend(), scalar, [&]<class Exec, class T>(const Exec& /*exec*/, T /*scalar*/) {
    run_long_band_as<Exec, T>(contest, order, k, factors, placing);
  });
}

}  // namespace perf

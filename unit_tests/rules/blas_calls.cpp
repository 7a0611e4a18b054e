#include <weft/blas/batched.hpp>
#include <weft/fill.hpp>
#include <weft/lapack/batched.hpp>
#include <weft/random.hpp>

#include "rules/calls.hpp"

namespace test {

using namespace weft::blas;    // NOLINT(google-build-using-namespace)
using namespace weft::lapack;  // NOLINT(google-build-using-namespace)

template <class Exec>
std::vector<Call<Exec>> blas_calls(const Workbench<Exec>& bench) {
  using Bench = Workbench<Exec>;
  using Complex = Kokkos::complex<double>;
  constexpr index_t n = Bench::n;
  const auto a = bench.in;
  const auto c = bench.out;
  const auto of_a = [a](index_t rows, index_t cols) { return Bench::block(a, rows, cols); };
  const auto of_c = [c](index_t rows, index_t cols) { return Bench::block(c, rows, cols); };
  const auto x = Bench::flat(a, n);
  const auto y = Bench::flat(c, n);
  const auto ap = Bench::flat(a, packed_size(n));
  const auto cp = Bench::flat(c, packed_size(n));

  // The Hermitian routines see the same memory as complex numbers.
  constexpr index_t m = 270;
  using ComplexMatrix = Kokkos::View<Complex**, Kokkos::LayoutLeft, Exec>;
  const ComplexMatrix za(reinterpret_cast<Complex*>(a.data()), m, m);
  const ComplexMatrix zc(reinterpret_cast<Complex*>(c.data()), m, m);
  const ComplexMatrix za_thin(za.data(), m, 20);
  const ComplexMatrix zc_thin(zc.data(), m, 20);
  const ComplexMatrix z_band(za.data(), 21, m);
  const auto zx = Bench::template flat<Complex>(a, m);
  const auto zy = Bench::template flat<Complex>(c, m);
  const auto zap = Bench::template flat<Complex>(a, packed_size(m));
  const auto zcp = Bench::template flat<Complex>(c, packed_size(m));

  constexpr Uplo lower = Uplo::Lower;
  constexpr Uplo upper = Uplo::Upper;

  // The solves read a factor with a dominant diagonal.
  constexpr index_t order = Bench::definite_order;
  constexpr index_t k = 40;
  const typename Bench::Matrix factor("factor", order, order);
  const typename Bench::Matrix band_factor("band factor", k + 1, order);
  const Kokkos::View<double*, Exec> packed_factor("packed factor", packed_size(order));
  weft::fill_random(Exec(), factor, weft::Uniform<double>{-1, 1}, {.seed = 3});
  weft::fill(Exec(), Bench::diagonal(factor.data(), order + 1), order);
  pack(Exec(), lower, factor, packed_factor);
  pack_band(Exec(), k, 0, factor, band_factor);
  Kokkos::fence();
  const auto definite = bench.definite();
  const auto definite_band = Kokkos::View<double**, Kokkos::LayoutStride, Exec>(
      definite.data(), Kokkos::LayoutStride(k + 1, 1, order - k, n + 1));
  const Kokkos::View<index_t, Exec> info(reinterpret_cast<index_t*>(c.data() + n * (n - order) - 1));
  const Kokkos::View<double, Exec> logarithm(c.data());

  // Batches of 50, side by side.
  namespace batched = weft::lapack::batched;
  const auto matrices = [](const auto& of, index_t rows, index_t cols) {
    return Kokkos::View<double***, Kokkos::LayoutLeft, Exec>(of.data(), 50, rows, cols);
  };
  const Kokkos::View<index_t*, Exec> infos(info.data() - 50, 50);
  const Kokkos::View<index_t**, Exec> pivots(infos.data() - 50 * 9, 50, 9);
  const Kokkos::View<index_t**, Exec> last_rows("the last rows", 1, 9);
  weft::fill(Exec(), last_rows, 8);
  Kokkos::fence();

  const auto one_of = [](const auto& batch) { return Kokkos::subview(batch, 0, Kokkos::ALL); };
  const auto long_x = Bench::flat(a, 40'000);
  const auto long_y = Bench::flat(c, 40'000);
  const typename Bench::Matrix long_band(a.data(), 2, 40'000);

  using E = const Exec&;
  return {
      {"trmv", [=](E e) { trmv(e, upper, Op::Trans, Diag::Unit, a, y); }},
      {"tpmv", [=](E e) { tpmv(e, lower, Op::NoTrans, Diag::NonUnit, ap, y); }},
      {"tbmv", [=](E e) { tbmv(e, lower, Op::Trans, Diag::NonUnit, 4, of_a(5, n), y); }},
      {"trsv", [=](E e) { trsv(e, lower, Op::NoTrans, Diag::Unit, a, y); }},
      {"tpsv", [=](E e) { tpsv(e, upper, Op::Trans, Diag::Unit, ap, y); }},
      {"tbsv", [=](E e) { tbsv(e, lower, Op::Trans, Diag::Unit, 2, of_a(3, n), y); }},
      {"symv", [=](E e) { symv(e, lower, 1, a, x, 1, y); }},
      {"hemv", [=](E e) { hemv(e, upper, 1, za, zx, 1, zy); }},
      {"spmv", [=](E e) { spmv(e, upper, 1, ap, x, 1, y); }},
      {"hpmv", [=](E e) { hpmv(e, lower, 1, zap, zx, 1, zy); }},
      {"sbmv", [=](E e) { sbmv(e, lower, 250, 1, of_a(251, n), x, 1, y); }},
      {"hbmv", [=](E e) { hbmv(e, upper, 20, 1, z_band, zx, 1, zy); }},
      {"gbmv", [=](E e) { gbmv(e, Op::NoTrans, 1, 2, 1, of_a(4, n), x, 1, y); }},
      {"spr", [=](E e) { spr(e, lower, 1, x, cp); }},
      {"hpr", [=](E e) { hpr(e, lower, 1, zx, zcp); }},
      {"spr2", [=](E e) { spr2(e, upper, 1, x, x, cp); }},
      {"hpr2", [=](E e) { hpr2(e, upper, 1, zx, zx, zcp); }},
      {"symm", [=](E e) { symm(e, Side::Left, lower, 1, a, of_a(n, 40), 1, of_c(n, 40)); }},
      {"symm with few columns", [=](E e) { symm(e, Side::Left, lower, 1, a, of_a(n, 3), 1, of_c(n, 3)); }},
      {"hemm", [=](E e) { hemm(e, Side::Left, upper, 1, za, za_thin, 1, zc_thin); }},
      {"syrk", [=](E e) { syrk(e, upper, Op::NoTrans, 1, of_a(n, 130), 1, c); }},
      {"syrk with no terms", [=](E e) { syrk(e, lower, Op::NoTrans, 1, of_a(300, 0), 2, of_c(300, 300)); }},
      {"herk", [=](E e) { herk(e, lower, Op::NoTrans, 1, za_thin, 1, zc); }},
      {"syr2k where KokkosKernels would use atomics",
       [=](E e) { syr2k(e, lower, Op::Trans, 1, of_a(n, 9), of_a(n, 9), 1, of_c(9, 9)); }},
      {"her2k", [=](E e) { her2k(e, upper, Op::NoTrans, 1, za_thin, za_thin, 1, zc); }},
      {"syr", [=](E e) { syr(e, lower, 1, x, c); }},
      {"her", [=](E e) { her(e, upper, 1, zx, zc); }},
      {"syr2", [=](E e) { syr2(e, upper, 1, x, x, c); }},
      {"her2", [=](E e) { her2(e, lower, 1, zx, zx, zc); }},
      {"spmm", [=](E e) { spmm(e, Side::Right, lower, 1, ap, of_a(9, n), 1, of_c(9, n)); }},
      {"hpmm", [=](E e) { hpmm(e, Side::Left, upper, 1, zap, za_thin, 1, zc_thin); }},
      {"sbmm", [=](E e) { sbmm(e, Side::Left, lower, 60, 1, of_a(61, n), of_a(n, 30), 1, of_c(n, 30)); }},
      {"hbmm", [=](E e) { hbmm(e, Side::Left, upper, 20, 1, z_band, za_thin, 1, zc_thin); }},
      {"sprk", [=](E e) { sprk(e, lower, Op::Trans, 1, of_a(20, n), 1, cp); }},
      {"hprk", [=](E e) { hprk(e, upper, Op::NoTrans, 1, za_thin, 1, zcp); }},
      {"gemmt", [=](E e) { gemmt(e, lower, Op::NoTrans, Op::NoTrans, 1, of_a(n, 9), of_a(9, n), 1, c); }},
      {"trmm", [=](E e) { trmm(e, Side::Left, lower, Op::NoTrans, Diag::NonUnit, 2, a, of_c(n, 30)); }},
      {"tpmm", [=](E e) { tpmm(e, Side::Right, upper, Op::Trans, Diag::Unit, 2, ap, of_c(30, n)); }},
      {"tbmm", [=](E e) { tbmm(e, Side::Left, lower, Op::Trans, Diag::NonUnit, 4, 2, of_a(5, n), of_c(n, 60)); }},
      {"trsm", [=](E e) { trsm(e, Side::Left, lower, Op::NoTrans, Diag::NonUnit, 2, factor, of_c(order, 30)); }},
      {"trsm with one column",
       [=](E e) { trsm(e, Side::Right, lower, Op::NoTrans, Diag::NonUnit, 2, factor, of_c(1, order)); }},
      {"tpsm", [=](E e) { tpsm(e, Side::Right, lower, Op::Trans, Diag::NonUnit, 2, packed_factor, of_c(30, order)); }},
      {"tbsm", [=](E e) { tbsm(e, Side::Left, lower, Op::Trans, Diag::NonUnit, k, 2, band_factor, of_c(order, 30)); }},
      {"potrs", [=](E e) { potrs(e, lower, factor, of_c(order, 30)); }},
      {"pptrs", [=](E e) { pptrs(e, lower, packed_factor, Bench::flat(c, order)); }},
      {"pbtrs", [=](E e) { pbtrs(e, lower, k, band_factor, of_c(order, 9)); }},
      {"potrf", [=](E e) { static_cast<void>(potrf(e, upper, definite)); }, Allowance::Fence},
      {"pptrf", [=](E e) { static_cast<void>(pptrf(e, upper, cp)); }, Allowance::Fence},
      {"pbtrf", [=](E e) { static_cast<void>(pbtrf(e, upper, 3, of_c(4, n))); }, Allowance::Fence},
      {"potrf_async", [=](E e) { potrf_async(e, lower, definite, info); }},
      {"pptrf_async", [=](E e) { pptrf_async(e, lower, cp, info); }},
      {"pbtrf_async", [=](E e) { pbtrf_async(e, lower, k, definite_band, info); }},
      {"po_logdet", [=](E e) { static_cast<void>(po_logdet(e, lower, factor)); }, Allowance::Fence},
      {"pp_logdet", [=](E e) { static_cast<void>(pp_logdet(e, lower, packed_factor)); }, Allowance::Fence},
      {"pb_logdet", [=](E e) { static_cast<void>(pb_logdet(e, lower, k, band_factor)); }, Allowance::Fence},
      {"po_logdet_async", [=](E e) { po_logdet_async(e, lower, factor, logarithm); }},
      {"pp_logdet_async", [=](E e) { pp_logdet_async(e, lower, packed_factor, logarithm); }},
      {"pb_logdet_async", [=](E e) { pb_logdet_async(e, lower, k, band_factor, logarithm); }},
      {"symv in a batch",
       [=](E e) { weft::blas::batched::symv(e, lower, 1, matrices(a, 9, 9), of_a(50, 9), 1, of_c(50, 9)); }},
      {"potri in a batch", [=](E e) { batched::potri(e, lower, matrices(c, 9, 9), infos); }},
      {"gtsv in a batch",
       [=](E e) { batched::gtsv(e, of_a(50, 9), of_a(1, 9), of_a(50, 9), matrices(c, 9, 7), infos); }},
      {"ptsv in a batch", [=](E e) { batched::ptsv(e, of_a(50, 9), of_a(50, 9), of_c(50, 9), infos); }},
      {"gbtrf in a batch", [=](E e) { batched::gbtrf(e, 2, 3, matrices(c, 8, 9), pivots, infos); }},
      {"gbtrs in a batch",
       [=](E e) { batched::gbtrs(e, Op::NoTrans, 8, 1, matrices(a, 18, 9), last_rows, of_c(50, 9)); }},
      {"gemv", [=](E e) { gemv(e, Op::Trans, 1, a, x, 1, y); }},
      {"gemm", [=](E e) { gemm(e, Op::NoTrans, Op::Trans, 1, of_a(90, 70), of_a(80, 70), 1, of_c(90, 80)); }},
      {"potri", [=](E e) { static_cast<void>(potri(e, upper, definite)); }, Allowance::Fence},
      {"pptri", [=](E e) { static_cast<void>(pptri(e, upper, Bench::flat(c, packed_size(9)))); }, Allowance::Fence},
      {"gtsv", [=](E e) { static_cast<void>(gtsv(e, x, x, x, of_c(n, 2))); }, Allowance::Fence},
      {"ptsv", [=](E e) { static_cast<void>(ptsv(e, x, x, y)); }, Allowance::Fence},
      {"gbtrf", [=](E e) { static_cast<void>(gbtrf(e, 2, 3, of_c(8, 9), one_of(pivots))); }, Allowance::Fence},
      {"potri_async", [=](E e) { potri_async(e, lower, definite, info); }},
      {"pptri_async", [=](E e) { pptri_async(e, lower, Bench::flat(c, packed_size(9)), info); }},
      {"pbtri", [=](E e) { static_cast<void>(pbtri(e, upper, 3, of_c(4, n))); }, Allowance::Fence},
      {"pbtri_async", [=](E e) { pbtri_async(e, lower, k, definite_band, info); }},
      {"tbsv of a long band", [=](E e) { tbsv(e, lower, Op::NoTrans, Diag::Unit, 1, long_band, long_y); }},
      {"gemm in a blocked batch",
       [=](E e) {
         weft::blas::batched::gemm(e, Op::NoTrans, Op::Trans, 1, matrices(a, 70, 9), matrices(a, 30, 9), 1,
                                   matrices(c, 70, 30));
       }},
      {"gtsv_async", [=](E e) { gtsv_async(e, long_x, long_x, long_x, long_y, info); }},
      {"ptsv_async", [=](E e) { ptsv_async(e, long_x, long_x, long_y, info); }},
      {"gbtrf_async", [=](E e) { gbtrf_async(e, 2, 3, of_c(8, 9), one_of(pivots), info); }},
      {"gbtrs", [=](E e) { gbtrs(e, Op::Trans, 8, 1, of_a(18, 9), one_of(last_rows), of_c(9, 3)); }},
      {"pack", [=](E e) { pack(e, lower, a, cp); }},
      {"unpack", [=](E e) { unpack(e, upper, ap, c); }},
      {"pack_band", [=](E e) { pack_band(e, 2, 3, a, of_c(6, n)); }},
      {"unpack_band", [=](E e) { unpack_band(e, 2, 3, of_a(6, n), c); }},
      {"symmetrize", [=](E e) { symmetrize(e, lower, c); }},
  };
}

#define INSTANTIATE(Exec) template std::vector<Call<Exec>> blas_calls(const Workbench<Exec>&);
WEFT_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace test

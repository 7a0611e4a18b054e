#include <weft/blas.hpp>

#include "rules/calls.hpp"

namespace test {

using namespace weft::blas;  // NOLINT(google-build-using-namespace)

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

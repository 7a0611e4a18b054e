// Which path the BLAS takes, its workspace, and sizes at which it splits its work.

#include <thread>
#include <weft/detail/host/vector.hpp>
#include <weft/weft.hpp>

#include "support/records.hpp"
#include "support/tools.hpp"

namespace test {

using namespace weft::blas;  // NOLINT(google-build-using-namespace)

SUITE_ON_EACH_SPACE(BlasPaths);

template <class Exec, class T = double, class Layout = Kokkos::LayoutLeft>
Kokkos::View<T**, Layout, Exec> random_matrix(index_t rows, index_t cols, int seed) {
  const Kokkos::View<T**, Layout, Exec> a("a", rows, cols);
  weft::fill_random(Exec(), a, weft::Uniform<T>{-1, 1}, {.seed = seed});
  Kokkos::fence();
  return a;
}

TYPED_TEST(BlasPaths, HostThreadsShareGemm) {
  const auto work = [](float value) {
    constexpr index_t n = 48;  // of floats, whose symm is always GEMM's
    const OwnInstance<TypeParam> instance;
    const TypeParam& exec = *instance;
    const auto on_instance = Kokkos::view_alloc(exec, std::string("own"));
    const Kokkos::View<float**, Kokkos::LayoutLeft, TypeParam> slow(on_instance, n, 2000);
    const Kokkos::View<float**, Kokkos::LayoutLeft, TypeParam> c(on_instance, n, n);
    const auto a = Kokkos::subview(slow, Kokkos::ALL, std::pair<index_t, index_t>(2000 - n, 2000));
    const Kokkos::View<float*, TypeParam> results(c.data(), n * n);
    for (int round = 0; round < 1000; ++round) {
      const float element = value + static_cast<float>(round % 7);
      weft::fill(exec, slow, element);
      symm(exec, Side::Left, Uplo::Lower, 1, a, a, 0, c);
      const auto is_right = weft::detail::EqualTo<float>{n * element * element};
      ASSERT_TRUE(weft::all_of(exec, results, is_right)) << round;
    }
  };
  std::thread other(work, 100);
  work(1);
  other.join();
}

TYPED_TEST(BlasPaths, MixedLayoutsAndPaddingKeepTheFastPath) {
  const auto a = random_matrix<TypeParam, double, Kokkos::LayoutRight>(800, 800, 1);
  const auto b = random_matrix<TypeParam>(800, 800, 2);
  const auto c = random_matrix<TypeParam, double, Kokkos::LayoutRight>(800, 800, 3);
  const auto inner = [](const auto& matrix) { return Kokkos::subview(matrix, std::pair(1, 791), std::pair(2, 792)); };
  const ToolEvents events;
  symm(TypeParam(), Side::Right, Uplo::Upper, 1, inner(a), inner(b), 0, inner(c));
  const bool has_vendor = weft::blas::detail::has_vendor_gemm<TypeParam>();
  constexpr bool has_tiles = weft::detail::is_host<TypeParam> && weft::detail::host_register_bytes >= 512;
  EXPECT_TRUE(events.has_region(!is_tuned<TypeParam> ? "symm[generic]"
                                : has_tiles          ? "symm[tiles]"
                                : has_vendor         ? "symm[vendor gemm]"
                                                     : "symm[slow gemm"));
  EXPECT_EQ(events.has_region("KokkosBlas::gemm[TPL_"), has_vendor && std::string(TypeParam::name()) == "HIP");
}

/// The most workspace that `call` holds.
template <class Call>
index_t workspace_of(const Call& call) {
  weft::release_workspace();
  const ToolEvents events;
  call();
  return events.max_bytes;
}

constexpr index_t mebibyte = index_t{1} << 20;

TYPED_TEST(BlasPaths, TpmvNeedsLittleWorkspace) {
  for (const index_t n : {100, 1025, 2049, 3000, 4097, 6000}) {
    const Kokkos::View<Kokkos::complex<double>*, TypeParam> ap("ap", packed_size(n));
    const Kokkos::View<Kokkos::complex<double>*, TypeParam> x("x", n);
    for (const Op op : {Op::NoTrans, Op::Trans}) {
      EXPECT_LE(workspace_of([&] { tpmv(TypeParam(), Uplo::Lower, op, Diag::Unit, ap, x); }),
                16 * packed_size(n) / 50 + mebibyte)
          << n;
    }
  }
}

/// Columns of small integers, with `step` elements from one row to the next.
template <class Exec>
Kokkos::View<double**, Kokkos::LayoutStride, Exec> integer_matrix(const Kokkos::View<double*, Exec>& storage,
                                                                  index_t rows, index_t cols, index_t step) {
  const auto size = static_cast<index_t>(storage.size());
  Kokkos::parallel_for(
      Range<Exec>(0, size), KOKKOS_LAMBDA(index_t k) {
        storage(k) = weft::draw(weft::Uniform<int>{-2, 3}, {.seed = size}, k);
      });
  return Kokkos::View<double**, Kokkos::LayoutStride, Exec>(storage.data(),
                                                            Kokkos::LayoutStride(rows, step, cols, rows * step));
}

/// Checks the first and the last column against symv, which the sweep has checked and which shares no code with the
/// splitting.
template <class Exec>
void check_split_symm(index_t m, index_t n, index_t step) {
  const Exec exec;
  const Kokkos::View<double*, Exec> of_a("a", m * m);
  const Kokkos::View<double*, Exec> of_b("b", m * n * step);
  const Kokkos::View<double*, Exec> of_c("c", m * n * step + 1);
  const Kokkos::View<double*, Exec> expected("expected", m);
  const auto a = integer_matrix(of_a, m, m, 1);
  const auto b = integer_matrix(of_b, m, n, step);
  for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
    const index_t j = uplo == Uplo::Lower ? n - 1 : 0;
    const auto c = integer_matrix(of_c, m, n, step);
    weft::copy(exec, Kokkos::subview(c, Kokkos::ALL, j), expected);
    symv(exec, uplo, 2, a, Kokkos::subview(b, Kokkos::ALL, j), 3, expected);
    weft::blas::set_arithmetic(weft::blas::Arithmetic::Native);
    EXPECT_LE(workspace_of([&] { symm(exec, Side::Left, uplo, 2, a, b, 3, c); }), 256 * mebibyte);
    weft::blas::set_arithmetic(weft::blas::Arithmetic::Fastest);
    EXPECT_TRUE(weft::equal(exec, Kokkos::subview(c, Kokkos::ALL, j), expected)) << m << " x " << n;
  }
}

TYPED_TEST(BlasPaths, SymmSplitsWhatWorkspaceCannotHold) {
  check_split_symm<TypeParam>(6001, runs_on_cpu<TypeParam>() ? 9 : 1600, 1);
  check_split_symm<TypeParam>(runs_on_cpu<TypeParam>() ? 20 : 40, 500'001, 2);
}

SUITE_ON_EACH_SPACE(LargeBlas);

TYPED_TEST(LargeBlas, SymmPastTheRangeOfInt) {
  SKIP_UNLESS_LARGE();
  check_split_symm<TypeParam>(46'400, 5, 1);
}

TYPED_TEST(LargeBlas, PackedOffsetsPastTheRangeOfInt) {
  SKIP_UNLESS_LARGE();
  const TypeParam exec;
  constexpr index_t n = 65'537;
  const Kokkos::View<float*, TypeParam> ap("ap", packed_size(n));
  const Kokkos::View<float*, TypeParam> x("x", n);
  const Kokkos::View<float*, TypeParam> y("y", n);
  std::vector<float> expected(n);
  expected.back() = 2;
  weft::fill(exec, Kokkos::subview(ap, packed_size(n) - 1), 2);
  weft::fill(exec, x, 1);
  tpmv(exec, Uplo::Upper, Op::NoTrans, Diag::NonUnit, ap, x);
  EXPECT_TRUE(same_values(memory_of(x), expected));

  for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
    weft::fill(exec, ap, 0);
    weft::fill(exec, x, 1);
    spr(exec, uplo, 1, x, ap);
    spmv(exec, uplo, 1, ap, x, 0, y);
    EXPECT_TRUE(same_values(memory_of(y), std::vector<float>(n, n)));
    tpmv(exec, uplo, Op::Trans, Diag::NonUnit, ap, x);
    tpsv(exec, uplo, Op::Trans, Diag::NonUnit, ap, x);
    EXPECT_TRUE(same_values(memory_of(x), std::vector<float>(n, 1)));
  }
}

}  // namespace test

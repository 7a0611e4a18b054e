// The members of the sweeps' batches are all alike. Here each has data of its own, at each grain, and must get what its
// own call gives, which the sweeps check.

#include <weft/blas.hpp>
#include <weft/lapack.hpp>

#include "support/paths.hpp"
#include "support/records.hpp"

namespace test {

struct Patch {
  double a[20][20];
  index_t info;
  bool operator==(const Patch&) const = default;
};
WEFT_RECORD(Patch, a, info);

namespace {

namespace blas = weft::blas;
namespace lapack = weft::lapack;
using blas::Diag;
using blas::Op;
using blas::Side;
using blas::Uplo;

SUITE_ON_EACH_SPACE(Stacks);

/// Each member's triangles are definite.
std::vector<double> dominant(index_t members, index_t rows, index_t cols, Dice& dice) {
  std::vector<double> values(members * rows * cols);
  for (index_t at = 0; at < std::ssize(values); ++at)
    values[at] = at / members % rows == at / members / rows ? 2 + dice.real() : dice.real() / static_cast<double>(rows);
  return values;
}

/// `call(batched, a, b, c, info)` takes whole batches or single members, as its first argument says.
template <class Exec, class Call>
void expect_own_results(const char* routine, index_t members, index_t n, index_t columns, Dice& dice,
                        const Call& call) {
  const auto sample = [&](index_t cols, const std::vector<double>& values) {
    return Sample<double, Exec>(Placement::random({members, n, cols}, dice), values, -7);
  };
  const std::vector<double> start = dominant(members, n, columns, dice);
  const auto a = sample(n, dominant(members, n, n, dice)), b = sample(columns, dominant(members, n, columns, dice));
  const auto together = sample(columns, start), alone = sample(columns, start);
  const Kokkos::View<index_t*, Exec> info("info", members);
  {
    const auto forced = random_paths(dice.roll(0, 1 << 20));
    call(std::true_type{}, a.template view<3>(), b.template view<3>(), together.template view<3>(), info);
  }
  for (index_t m = 0; m < members; ++m) {
    const auto own = [m](const auto& all) {
      return Kokkos::subview(all.template view<3>(), m, Kokkos::ALL, Kokkos::ALL);
    };
    call(std::false_type{}, own(a), own(b), own(alone), Kokkos::subview(info, m));
  }
  const std::vector<double> actual = together.values(), expected = alone.values();
  for (std::size_t at = 0; at < actual.size(); ++at)
    ASSERT_NEAR(actual[at], expected[at], 1e-13) << routine << ' ' << together.describe() << ' ' << a.describe();
}

#define EXPECT_OWN_RESULTS(library, name, alone, columns, ...)                                                    \
  expect_own_results<TypeParam>(#name, members, n, columns, dice,                                                 \
                                [&](auto batched, [[maybe_unused]] const auto& a, [[maybe_unused]] const auto& b, \
                                    const auto& c, [[maybe_unused]] const auto& info) {                           \
                                  if constexpr (decltype(batched)::value) {                                       \
                                    library::batched::name(TypeParam(), __VA_ARGS__);                             \
                                  } else {                                                                        \
                                    library::alone(TypeParam(), __VA_ARGS__);                                     \
                                  }                                                                               \
                                })

TYPED_TEST(Stacks, EachMemberGetsItsOwnResult) {
  Dice dice(1);
  for (int trial = 0; trial < 16 && !testing::Test::HasFailure(); ++trial) {
    const index_t n = dice.roll(2, trial % 2 == 0 ? 150 : 30), columns = dice.roll(1, 40),
                  members = dice.roll(2, n > 30 ? 5 : 40);
    const Uplo uplo = dice.pick({Uplo::Lower, Uplo::Upper});
    EXPECT_OWN_RESULTS(blas, gemm, gemm, columns, Op::Trans, Op::NoTrans, 2, a, b, 1, c);
    EXPECT_OWN_RESULTS(blas, symm, symm, columns, Side::Left, uplo, 2, a, b, 0, c);
    EXPECT_OWN_RESULTS(blas, syr2k, syr2k, n, uplo, Op::NoTrans, 2, a, b, 1, c);
    EXPECT_OWN_RESULTS(blas, trmm, trmm, columns, Side::Left, uplo, Op::Trans, Diag::NonUnit, 2, a, c);
    EXPECT_OWN_RESULTS(lapack, potrs, potrs, columns, uplo, a, c);
    EXPECT_OWN_RESULTS(lapack, potrf, potrf_async, n, uplo, c, info);
    EXPECT_OWN_RESULTS(lapack, potri, potri_async, n, uplo, c, info);
  }
}

TYPED_TEST(Stacks, FieldsInBlocksAreRepacked) {
  std::vector<Patch> patches(45);
  for (index_t m = 0; m < std::ssize(patches); ++m) {
    for (int i = 0; i < 20; ++i) patches[m].a[i][i] = m == 7 && i == 11 ? -1 : static_cast<double>(m * m + 2 * m + 1);
  }
  const auto all = records_of<weft::AoSoA<8>, typename TypeParam::memory_space>(patches);
  const auto some = weft::subrange(all, 3, 44);
  const weft::detail::ForcedPaths blocked(
      [](std::string_view /*algorithm*/, std::string_view path) { return path == "blocked" ? 1 : 0; });
  lapack::batched::potrf(TypeParam(), Uplo::Lower, weft::field<&Patch::a>(some), weft::field<&Patch::info>(some));
  const std::vector<Patch> factors = values_of(all);
  for (index_t m = 0; m < std::ssize(patches); ++m) {
    EXPECT_EQ(factors[m].info, m == 7 ? 12 : 0);
    EXPECT_EQ(factors[m].a[10][10], m < 3 || m == 44 ? patches[m].a[10][10] : static_cast<double>(m + 1));
  }
}

}  // namespace
}  // namespace test

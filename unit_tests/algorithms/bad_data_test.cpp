// Faults that only the data shows: indices, offsets and sums of integers that are out of range.

#include <limits>
#include <weft/weft.hpp>

#include "support/records.hpp"

namespace test {
namespace {

SUITE_ON_EACH_SPACE(BadData);

/// Each abort on a device starts a process, so a device gets only the first of some cases.
template <class Exec>
constexpr bool tries_all = weft::detail::is_host<Exec>;

TYPED_TEST(BadData, AnIndexOutsideIsNamedAndNothingIsWritten) {
  const TypeParam exec;
  const std::vector<Particle> values = numbered_from<Particle>(0, 128);
  const auto all = records_of<weft::SoA, TypeParam>(values);
  const std::vector<Particle> others = numbered_from<Particle>(-50'000, 40'000);
  const auto many = records_of<weft::AoSoA<4>, TypeParam>(others);
  for (const index_t bad : {index_t{128}, index_t{-1}, index_t{1} << 32, std::numeric_limits<index_t>::min()}) {
    std::vector<index_t> order(others.size(), 5);
    order.back() = bad;
    const Sample<index_t, TypeParam> indices(order);
    const std::string text =
        ": each of the indices must be at least 0 and below 128, and one is " + std::to_string(bad);
    expect_fault<TypeParam>([&] { weft::gather(exec, all, indices.view(), many); }, "weft::gather" + text);
    expect_fault<TypeParam>([&] { weft::scatter(exec, many, indices.view(), all); }, "weft::scatter" + text);
    if (!tries_all<TypeParam>) break;
  }
  EXPECT_TRUE(same_values(values_of(all), values));
  EXPECT_TRUE(same_values(values_of(many), others));
}

TYPED_TEST(BadData, ScatterAddDropsAnIndexOnlyWhenAsked) {
  // Few terms are sorted, and on a host many are moved to their bins or, if they ascend, left in place.
  for (const auto& [n, place] : {std::pair{3, 1}, {50'000, 1}, {50'000, 49'999}}) {
    std::vector<int> bins(n, 0);
    bins[place] = 4;
    const Sample<int, TypeParam> indices(bins);
    const Sample<double, TypeParam> ones(std::vector<double>(n, 1)), out(std::vector<double>(4));
    expect_fault<TypeParam>([&] { weft::scatter_add(TypeParam(), ones.view(), indices.view(), out.view()); },
                            "weft::scatter_add: each of the indices must be at least 0 and below 4, and one is 4");
    EXPECT_EQ(out.values(), std::vector<double>(4));
    weft::scatter_add(TypeParam(), ones.view(), indices.view(), out.view(), weft::skip_outside);
    EXPECT_EQ(out.values(), (std::vector<double>{n - 1.0, 0, 0, 0}));
    if (!tries_all<TypeParam>) break;
  }
}

TYPED_TEST(BadData, OffsetsAscendWithinTheValues) {
  const Sample<double, TypeParam> ones(std::vector<double>(9, 1)), out(std::vector<double>(2, 7));
  const auto expect = [&](const std::vector<int>& given, const std::string& text) {
    const Sample<int, TypeParam> offsets(given);
    expect_fault<TypeParam>([&] { weft::segment_sum(TypeParam(), ones.view(), offsets.view(), out.view()); },
                            "weft::segment_sum: " + text);
  };
  expect({0, 5, 3}, "the offsets must not decrease, and 3 follows 5");
  if (!tries_all<TypeParam>) return;
  expect({0, 5, 10}, "each of the offsets must be at least 0 and below 10, and one is 10");
  expect({-1, 5, 9}, "each of the offsets must be at least 0 and below 10, and one is -1");
  EXPECT_EQ(out.values(), std::vector<double>(2, 7));
}

TYPED_TEST(BadData, ASumOfIntegersMustFitItsOutput) {
  const TypeParam exec;
  const Sample<int, TypeParam> billions(std::vector(3, 1'000'000'000)), whole(std::vector{0, 3}),
      zeros(std::vector(3, 0));
  const Sample<int, TypeParam> narrow(std::vector{-1'000'000'000});
  const Sample<std::int64_t, TypeParam> wide(std::vector<std::int64_t>{1});
  weft::scatter_add(exec, billions.view(), zeros.view(), narrow.view());
  weft::segment_sum(exec, billions.view(), whole.view(), wide.view());
  EXPECT_EQ(narrow.values()[0], 2'000'000'000);
  EXPECT_EQ(wide.values()[0], 3'000'000'000);
  const std::string text = ": a sum overflows: the output holds -2147483648 to 2147483647, and the sum is ";
  expect_fault<TypeParam>([&] { weft::scatter_add(exec, billions.view(), zeros.view(), narrow.view()); },
                          "weft::scatter_add" + text + "5000000000");
  if (!tries_all<TypeParam>) return;
  expect_fault<TypeParam>([&] { weft::segment_sum(exec, billions.view(), whole.view(), narrow.view()); },
                          "weft::segment_sum" + text + "3000000000");
  const Sample<int, TypeParam> negative(std::vector{-1, -2, 1});
  const Sample<std::uint64_t, TypeParam> natural(std::vector<std::uint64_t>{0});
  expect_fault<TypeParam>([&] { weft::segment_sum(exec, negative.view(), whole.view(), natural.view()); },
                          "holds 0 to 18446744073709551615, and the sum is -2");
}

struct WithNegative {
  KOKKOS_FUNCTION weft::Vec<std::int64_t, 2> operator()(index_t /*i*/, std::int64_t term) const { return {1, -term}; }
};

TYPED_TEST(BadData, ASumOfWideIntegersIsExactOrAFault) {
  const TypeParam exec;
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  std::vector<std::int64_t> terms(100'001, most);
  std::fill(terms.begin() + 50'001, terms.end(), -most);
  const Sample<std::int64_t, TypeParam> x(terms);
  const Kokkos::View<std::int64_t, TypeParam> result("result");
  weft::sum_async(exec, x.view(), result);
  std::int64_t queued = 0;
  Kokkos::deep_copy(queued, result);
  EXPECT_EQ(queued, most);
  EXPECT_EQ(weft::sum(exec, x.view()), most);
  EXPECT_EQ(weft::transform_sum(exec, x.view(), WithNegative{}), (weft::Vec<std::int64_t, 2>{100'001, -most}));

  const auto positive = Kokkos::subview(x.view(), std::pair(0, 1000));
  EXPECT_TRUE(refuses([&] { static_cast<void>(weft::sum(exec, positive)); }, "the sum is 9223372036854775807000"));
  EXPECT_TRUE(refuses([&] { static_cast<void>(weft::transform_sum(exec, positive, WithNegative{})); },
                      "the sum is -9223372036854775807000"));
  expect_fault<TypeParam>([&] { weft::sum_async(exec, positive, result); }, "weft::sum: a sum overflows");
}

}  // namespace
}  // namespace test

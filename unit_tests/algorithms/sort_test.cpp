#include <algorithm>
#include <cmath>
#include <numeric>
#include <weft/sort.hpp>

#include "support/records.hpp"

namespace test {

SUITE_ON_EACH_SPACE(Sort);

template <class Key>
std::vector<int> stable_order(const std::vector<Key>& keys) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return keys[a] < keys[b] || (keys[a] == keys[a] && keys[b] != keys[b]); });
  return order;
}

template <class T>
std::vector<T> in_order(const std::vector<T>& values, const std::vector<int>& order) {
  std::vector<T> result(order.size());
  std::transform(order.begin(), order.end(), result.begin(), [&](int i) { return values[i]; });
  return result;
}

template <class Exec, class Key>
std::vector<int> argsort_of(const std::vector<Key>& keys) {
  Dice dice(keys.size());
  const Extents n{static_cast<index_t>(keys.size())};
  const Sample<Key, Exec> given(Placement::random(n, dice), keys, 1);
  const Sample<int, Exec> order(Placement::random(n, dice), -1);
  weft::argsort(Exec(), given.view(), order.view());
  return order.values();
}

TYPED_TEST(Sort, SignsZerosAndNaNs) {
  const std::vector<double> zeros{0.0, -1.5, -0.0, 0.0, -INFINITY, 2};
  EXPECT_EQ(argsort_of<TypeParam>(zeros), std::vector({4, 1, 0, 2, 3, 5}));
  EXPECT_EQ(argsort_of<TypeParam>(std::vector{3, -1, INT32_MIN, -1, INT32_MAX, 0}), std::vector({2, 1, 3, 5, 0, 4}));
  EXPECT_EQ(argsort_of<TypeParam>(std::vector{NAN, INFINITY, -NAN, -0x1p-149F, 0.0F}), std::vector({3, 4, 1, 0, 2}));

  const Sample<double, TypeParam> keys(zeros);
  weft::sort_by_key(TypeParam(), keys.view(), keys.view());
  std::vector<bool> signs;
  for (const double key : keys.values()) signs.push_back(std::signbit(key));
  EXPECT_EQ(signs, std::vector({true, true, false, true, false, false}));
}

/// Of random bits, of which only some vary, so that keys repeat and digits are skipped.
template <class Exec, class Key>
void sweep_keys(Dice& dice) {
  for (int trial = 0; trial < 12; ++trial) {
    std::vector<Key> keys(trial < 3 ? trial : dice.roll(0, 60'000 >> dice.roll(0, 9)));
    const std::uint64_t varying = dice.flip() ? ~0ULL : std::uint64_t{0x3ff} << dice.roll(0, 8 * sizeof(Key) - 1);
    for (Key& key : keys) {
      const std::uint64_t bits = (std::uint64_t(dice.roll(0, UINT32_MAX)) << 32 | dice.roll(0, UINT32_MAX)) & varying;
      std::memcpy(&key, &bits, sizeof(Key));
    }
    if (trial % 4 == 3) keys = in_order(keys, stable_order(keys));
    if (trial == 11 && !keys.empty()) std::swap(keys[keys.size() / 2], keys[(keys.size() - 1) / 2]);
    EXPECT_TRUE(same_values(argsort_of<Exec>(keys), stable_order(keys))) << sizeof(Key) << " bytes, trial " << trial;
  }
}

TYPED_TEST(Sort, AgreesWithAStableSort) {
  Dice dice(1);
  sweep_keys<TypeParam, std::int8_t>(dice);
  sweep_keys<TypeParam, int>(dice);
  sweep_keys<TypeParam, std::uint64_t>(dice);
  sweep_keys<TypeParam, float>(dice);
  sweep_keys<TypeParam, double>(dice);
}

/// Keys that are in order are not sorted again, and a GPU's threads compare them in warps and tiles.
TYPED_TEST(Sort, FindsOnePairOutOfOrderAnywhere) {
  constexpr int n = 20'000;
  for (const int place : {0, 30, 31, 32, 255, 4607, 9215, 18'431, 18'463, n - 2}) {
    std::vector<int> keys(n);
    std::iota(keys.begin(), keys.end(), -n / 2);
    std::swap(keys[place], keys[place + 1]);
    const Sample<int, TypeParam> given(keys), order(keys);
    weft::argsort(TypeParam(), given.view(), order.view());
    EXPECT_TRUE(same_values(order.values(), stable_order(keys))) << place;
    weft::argsort(TypeParam(), given.view(), given.view());
    EXPECT_TRUE(same_values(given.values(), stable_order(keys))) << place;
  }
}

TYPED_TEST(Sort, RecordsFollowTheirOwnFieldOrOtherKeys) {
  for_each_layout([](auto layout) {
    Dice dice(2);
    for (const index_t n : {0, 1, 9, 20'003}) {
      std::vector<Particle> values = numbered_from<Particle>(0, n + 5);
      std::vector<int> keys(n);
      for (index_t i = 0; i < n; ++i) keys[i] = values[3 + i].value = static_cast<int>(dice.roll(-99, 99));
      std::vector<int> order = stable_order(keys);
      const std::vector<int> sorted_keys = in_order(keys, order);
      for (int& i : order) i += 3;
      std::vector<Particle> expected = values;
      std::ranges::copy(in_order(values, order), expected.begin() + 3);

      for (const bool by_field : {true, false}) {
        const auto all = records_of<decltype(layout), TypeParam>(values);
        const auto p = weft::subrange(all, 3, 3 + n);
        const Sample<int, TypeParam> apart(keys);
        by_field ? weft::sort_by_key(TypeParam(), weft::field<&Particle::value>(p), p)
                 : weft::sort_by_key(TypeParam(), apart.view(), p);
        EXPECT_TRUE(same_values(values_of(all), expected));
        EXPECT_EQ(apart.values(), by_field ? keys : sorted_keys);
      }
    }
  });
}

TYPED_TEST(Sort, RowsOfAViewFollowOneOfItsColumns) {
  Dice dice(3);
  const Sample<int, TypeParam> rows(Placement::random({4, 2}, dice), {1, 2, 3, 4, 9, 7, 9, 5}, 0);
  const auto view = rows.template view<2>();
  weft::sort_by_key(TypeParam(), Kokkos::subview(view, Kokkos::ALL, 1), view);
  EXPECT_EQ(rows.values(), std::vector({4, 2, 1, 3, 5, 7, 9, 9}));
}

template <class Exec>
void expect_bins(const std::vector<int>& keys, const std::vector<int>& offsets, const std::vector<int>& order) {
  Dice dice(keys.size());
  const Sample<int, Exec> given(Placement::random({std::ssize(keys)}, dice), keys, 1);
  const Sample<int, Exec> got_offsets(std::vector(offsets.size(), -1));
  const Sample<int, Exec> got_order(std::vector(keys.size(), -1));
  weft::bin(Exec(), given.view(), got_offsets.view(), got_order.view());
  EXPECT_TRUE(same_values(got_offsets.values(), offsets));
  EXPECT_TRUE(same_values(got_order.values(), order));
}

TYPED_TEST(Sort, BinsListTheOutsidersLast) {
  expect_bins<TypeParam>({1, INT32_MAX, 4, -1, 3}, {0, 0, 1, 1, 2}, {0, 4, 1, 2, 3});
  Dice dice(4);
  // Without outsiders, a digit that only they would have is skipped.
  for (int trial = 0; const int bins : {0, 1, 2, 256, 255, 256, 256, 65'536, 5000, 65'536, 70'000}) {
    const int outside = trial++ % 2 == 0 ? 2 : 0;
    std::vector<int> keys(bins == 2 ? 0 : dice.roll(1, 40'000));
    std::vector<int> own_bin;
    std::vector<int> offsets(bins + 2);
    for (int& key : keys) {
      key = static_cast<int>(dice.roll(-outside, bins - 1 + outside));
      ++offsets[own_bin.emplace_back(key < 0 || key > bins ? bins : key) + 1];
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    offsets.pop_back();
    expect_bins<TypeParam>(keys, offsets, stable_order(own_bin));
  }
}

TYPED_TEST(Sort, RefusesWhatItCannotGetRight) {
  const TypeParam exec;
  const Sample<int, TypeParam> sample(std::vector<int>(300));
  const auto keys = sample.view();
  const auto part = [&](int first, int last) { return Kokkos::subview(keys, std::pair(first, last)); };
  const Kokkos::View<std::uint8_t*, TypeParam> narrow("narrow", 300);
  EXPECT_TRUE(refuses([&] { weft::argsort(exec, keys, narrow); }, "integer type must hold"));
  EXPECT_TRUE(refuses([&] { weft::argsort(exec, part(0, 3), part(4, 6)); }, "as long as the keys"));
  EXPECT_TRUE(refuses([&] { weft::bin(exec, part(0, 3), part(3, 3), part(4, 7)); }, "one more than the bins"));
  EXPECT_TRUE(refuses([&] { weft::bin(exec, part(0, 3), part(3, 5), part(4, 7)); }, "share no element"));
  EXPECT_TRUE(refuses([&] { weft::sort_by_key(exec, part(0, 3), part(4, 6)); }, "one key for each item"));
  EXPECT_TRUE(refuses([&] { weft::sort_by_key(exec, part(0, 3), part(1, 4)); }, "a part of its own item"));
  // The limit is checked before any of these is read.
  const decltype(keys) too_many(keys.data(), Kokkos::LayoutStride(index_t{1} << 32, 1));
  EXPECT_TRUE(refuses([&] { weft::sort_by_key(exec, too_many, too_many); }, "fewer than 2^32"));
}

}  // namespace test

#include <algorithm>
#include <numeric>
#include <weft/gather.hpp>
#include <weft/select.hpp>

#include "support/records.hpp"

namespace test {

SUITE_ON_EACH_SPACE(Select);

/// Holds for about `share` in 16 of the values, with no pattern.
struct Scattered {
  std::uint32_t share;

  KOKKOS_FUNCTION bool operator()(std::int32_t value) const {
    const std::uint32_t mixed = static_cast<std::uint32_t>(value) * 2654435761U;
    return (mixed ^ mixed >> 15) * 2246822519U >> 28 < share;
  }
  template <class P>
  KOKKOS_FUNCTION bool operator()(const P& particle) const {
    return (*this)(std::int32_t{particle.value});
  }
};

/// One is so long that a GPU's teams do not all run at once.
template <class Exec>
index_t random_length(int trial, Dice& dice) {
  if (trial == 4 && !runs_on_cpu<Exec>()) return 2'000'011;
  return trial < 3 ? trial : dice.roll(0, 40'000 >> dice.roll(0, 9));
}

/// Reads other items than its own, which must not have moved yet.
struct IsFifthOrSeesAMove {
  const std::int32_t* items;
  index_t size;

  KOKKOS_FUNCTION bool operator()(std::int32_t i) const { return i % 5 == 0 || items[size - 1 - i] != size - 1 - i; }
};

template <class T>
std::vector<T> kept_if(const std::vector<T>& values, Scattered predicate, bool wanted) {
  std::vector<T> kept;
  std::copy_if(values.begin(), values.end(), std::back_inserter(kept),
               [&](const T& value) { return predicate(value) == wanted; });
  return kept;
}

template <class T>
std::vector<T> with_front(std::vector<T> values, const std::vector<T>& front, index_t start = 0) {
  std::copy(front.begin(), front.end(), values.begin() + start);
  return values;
}

/// Each call takes the form with a fence, or the one without, at random.
template <class Exec>
struct EitherForm {
  Dice& dice;
  Sample<index_t, Exec> count{std::vector<index_t>{-9}};

  template <class Src>
  index_t count_if(const Src& src, Scattered predicate) const {
    if (dice.flip()) return weft::count_if(Exec(), src, predicate);
    weft::count_if_async(Exec(), src, predicate, count.template view<0>());
    return count.values()[0];
  }
  template <class Src, class Dst>
  index_t copy_if(const Src& src, const Dst& dst, Scattered predicate) const {
    if (dst.size() < src.size() || dice.flip()) return weft::copy_if(Exec(), src, dst, predicate);
    weft::copy_if_async(Exec(), src, dst, predicate, count.template view<0>());
    return count.values()[0];
  }
  template <class Items>
  index_t remove_if(const Items& items, Scattered predicate) const {
    if (dice.flip()) return weft::remove_if(Exec(), items, predicate);
    weft::remove_if_async(Exec(), items, predicate, count.template view<0>());
    return count.values()[0];
  }
};

TYPED_TEST(Select, RecordsKeepTheirOrder) {
  using Space = typename TypeParam::memory_space;
  for_each_layout([](auto layout) {
    Dice dice(8);
    const EitherForm<TypeParam> either{dice};
    for (int trial = 0; trial < 30; ++trial) {
      const index_t n = random_length<TypeParam>(trial, dice);
      const Scattered predicate{dice.pick({0U, 1U, 8U, 15U, 16U})};
      const std::vector<Particle> all = numbered_from<Particle>(0, n + 1);
      const std::vector<Particle> values(all.begin() + 1, all.end());
      const std::vector<Particle> selected = kept_if(values, predicate, true);
      const auto count = static_cast<index_t>(selected.size());
      const auto whole = records_of<decltype(layout), Space>(all);
      const auto src = weft::subrange(whole, 1, n + 1);
      const std::vector<Particle> spare = numbered_from<Particle>(-50'000, dice.pick({count, count + 1, n}));
      const auto dst = records_of<weft::SoA, Space>(spare);
      const auto structs = records_of<weft::AoS, Space>(spare);

      ASSERT_EQ(either.count_if(src, predicate), count);
      ASSERT_EQ(either.copy_if(src, dst, predicate), count);
      ASSERT_TRUE(same_values(values_of(dst), with_front(spare, selected))) << n;
      ASSERT_EQ(either.copy_if(src, structs, predicate), count);
      ASSERT_TRUE(same_values(values_of(structs), with_front(spare, selected))) << n;
      ASSERT_EQ(either.remove_if(src, predicate), n - count);
      ASSERT_TRUE(same_values(values_of(whole), with_front(all, kept_if(values, predicate, false), 1))) << n;
    }
  });
}

TYPED_TEST(Select, ViewsKeepTheirOrder) {
  Dice dice(9);
  const EitherForm<TypeParam> either{dice};
  for (int trial = 0; trial < 40; ++trial) {
    const index_t n = random_length<TypeParam>(trial, dice);
    const Scattered predicate{dice.pick({0U, 1U, 8U, 15U, 16U})};
    std::vector<std::int32_t> values(n);
    std::iota(values.begin(), values.end(), 0);
    const std::vector<std::int32_t> selected = kept_if(values, predicate, true);
    const auto count = static_cast<index_t>(selected.size());
    const Sample<std::int32_t, TypeParam> src(Placement::random({n}, dice), values, -1);
    const Sample<std::int32_t, TypeParam> dst(Placement::random({trial % 2 == 0 ? n : count}, dice), -1);

    ASSERT_EQ(either.copy_if(src.view(), dst.view(), predicate), count);
    ASSERT_TRUE(same_values(dst.values(), with_front(std::vector(dst.view().size(), -1), selected))) << src.describe();
    ASSERT_EQ(either.remove_if(src.view(), predicate), n - count);
    ASSERT_TRUE(same_values(src.values(), with_front(values, kept_if(values, predicate, false)))) << src.describe();
  }
}

TYPED_TEST(Select, APredicateSeesTheItemsAsTheyWere) {
  std::vector<std::int32_t> values(runs_on_cpu<TypeParam>() ? 50'000 : 10'000'000);
  std::iota(values.begin(), values.end(), 0);
  const auto n = static_cast<index_t>(values.size());
  const Sample<std::int32_t, TypeParam> items(values);
  ASSERT_EQ(weft::remove_if(TypeParam(), items.view(), IsFifthOrSeesAMove{items.view().data(), n}), n / 5 * 4);
  std::vector<std::int32_t> kept = values;
  std::erase_if(kept, [](std::int32_t i) { return i % 5 == 0; });
  EXPECT_TRUE(same_values(items.values(), with_front(values, kept)));
}

TYPED_TEST(Select, GatherAndScatterFollowTheIndices) {
  using Space = typename TypeParam::memory_space;
  const TypeParam exec;
  constexpr index_t n = 20'011;  // a prime, so that each step visits every record once
  for (const index_t count : {index_t{0}, index_t{1}, index_t{777}, n}) {
    std::vector<std::int32_t> order(count);
    for (index_t k = 0; k < count; ++k) order[k] = static_cast<std::int32_t>((k * 7919 + 5) % n);
    const Sample<std::int32_t, TypeParam> indices(order);
    const std::vector<Particle> values = numbered_from<Particle>(1, n);
    std::vector<Particle> gathered(count);
    std::vector<Particle> scattered(n);
    for (index_t k = 0; k < count; ++k) gathered[k] = scattered[order[k]] = values[order[k]];

    for_each_layout([&](auto layout) {
      const auto src = records_of<decltype(layout), Space>(values);
      const weft::Records<Particle, weft::SoA, Space> middle("middle", count);
      const weft::Records<Particle, decltype(layout), Space> back("back", n);
      weft::gather(exec, src, indices.view(), middle);
      weft::scatter(exec, middle, indices.view(), back);
      ASSERT_TRUE(same_values(values_of(middle), gathered));
      ASSERT_TRUE(same_values(values_of(back), scattered));

      const Sample<double, TypeParam> rows(Placement::compact({count, 2}), -1);
      weft::gather(exec, weft::fields<&Particle::y, &Particle::z>(src), indices.view(), rows.template view<2>());
      const std::vector<double> yz = rows.values();
      for (index_t k = 0; k < count; ++k)
        ASSERT_EQ(std::pair(yz[k], yz[count + k]), std::pair(gathered[k].y, gathered[k].z));
    });
  }
}

TYPED_TEST(Select, RefusalsWriteNothing) {
  const TypeParam exec;
  const Sample<std::int32_t, TypeParam> src(std::vector{2, 1, 0});
  const Sample<std::int32_t, TypeParam> dst(std::vector{7, 7});
  EXPECT_TRUE(
      refuses([&] { weft::copy_if(exec, src.view(), dst.view(), Scattered{16}); },
              "weft::copy_if: the destination must hold the 3 selected items; got unlabelled (3), unlabelled (2)"));
  const Sample<index_t, TypeParam> count(std::vector<index_t>{7});
  EXPECT_TRUE(
      refuses([&] { weft::copy_if_async(exec, src.view(), dst.view(), Scattered{0}, count.template view<0>()); },
              "the destination must have as many items as the source"));
  EXPECT_TRUE(refuses([&] { weft::copy_if(exec, dst.view(), dst.view(), Scattered{16}); }, "share no element"));
  EXPECT_TRUE(refuses([&] { weft::gather(exec, src.view(), src.view(), dst.view()); },
                      "weft::gather: the destination must be as long as the indices"));
  EXPECT_TRUE(refuses([&] { weft::gather(exec, src.view(), dst.view(), dst.view()); }, "share no element"));
  const Sample<std::int32_t, TypeParam> one(std::vector{0});
  EXPECT_TRUE(refuses([&] { weft::scatter(exec, src.view(), one.view(), dst.view()); },
                      "weft::scatter: the source must be as long as the indices"));
  EXPECT_EQ(dst.values(), (std::vector{7, 7}));
}

}  // namespace test

#include <limits>
#include <weft/search.hpp>

#include "support/records.hpp"

namespace test {

SUITE_ON_EACH_SPACE(Search);

template <class Exec>
using Teams = Kokkos::TeamPolicy<Exec>;

/// The answers of `Query` from one thread of a kernel, and twice in a row from each member of a team.
template <class Exec, class Query>
std::vector<index_t> answers_in_kernel(const Query& query) {
  const int members =
      Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? std::min(Exec().concurrency(), 2) : 8;
  const Kokkos::View<index_t*, Exec> answers("answers", 1 + 2 * members);
  Kokkos::parallel_for(
      Teams<Exec>(1, members, 4), KOKKOS_LAMBDA(const typename Teams<Exec>::member_type& team) {
        const index_t first = query(team);
        const index_t second = query(team);
        Kokkos::single(Kokkos::PerThread(team), [&] {
          answers(1 + 2 * team.team_rank()) = first;
          answers(2 + 2 * team.team_rank()) = second;
        });
        Kokkos::single(Kokkos::PerTeam(team), [&] { answers(0) = query(weft::seq); });
      });
  return memory_of(answers);
}

template <class A, class B>
struct Mismatch {
  A a;
  B b;
  template <class Where>
  KOKKOS_FUNCTION index_t operator()(Where where) const {
    return weft::mismatch(where, a, b);
  }
};

/// Whether all four forms give `expected`.
template <class Exec, class A, class B>
testing::AssertionResult mismatch_is(index_t expected, const A& a, const B& b) {
  std::vector<index_t> answers = answers_in_kernel<Exec>(Mismatch<A, B>{a, b});
  const Kokkos::View<index_t, Exec> result("result");
  {
    const OwnInstance<Exec> instance;
    answers.push_back(weft::mismatch(*instance, a, b));
    weft::mismatch_async(*instance, a, b, result);
    (*instance).fence();
  }
  answers.push_back(memory_of(result)[0]);
  return same_values(answers, std::vector<index_t>(answers.size(), expected));
}

template <class Exec, class T>
testing::AssertionResult mismatch_of_values_is(index_t expected, const std::vector<T>& a, const std::vector<T>& b) {
  return mismatch_is<Exec>(expected, Sample<T, Exec>(a).view(), Sample<T, Exec>(b).view());
}

TYPED_TEST(Search, MismatchInEachForm) {
  const auto is = mismatch_of_values_is<TypeParam, int>;
  EXPECT_TRUE(is(2, {1, 2, 3, 4}, {1, 2, 4, 3}));
  EXPECT_TRUE(is(3, {1, 2, 3, 4}, {1, 2, 3, 3}));
  EXPECT_TRUE(is(4, {1, 2, 3, 4}, {1, 2, 3, 4}));
  EXPECT_TRUE(is(2, {1, 2, 3, 4}, {1, 2}));
  EXPECT_TRUE(is(0, {}, {1}));
  for (const index_t length : {1, 31, 33, 65, 257, 1025, 5000}) {
    std::vector<int> differs_last(length);
    differs_last.at(length - 1) = 1;
    EXPECT_TRUE(is(length - 1, std::vector<int>(length), differs_last));
  }
  std::vector<int> differs_from_37(100'000, 1);
  std::fill_n(differs_from_37.begin(), 37, 0);
  EXPECT_TRUE(is(37, std::vector<int>(100'000), differs_from_37));
}

TYPED_TEST(Search, FloatsCompareAsNumbers) {
  const TypeParam exec;
  for (const index_t before : {0, 5000}) {
    std::vector<float> a(before + 3000, 0.0F);
    std::vector<float> b(before + 3000, -0.0F);
    a[before + 2] = b[before + 2] = std::numeric_limits<float>::quiet_NaN();
    EXPECT_EQ(weft::mismatch(exec, Sample<float, TypeParam>(a).view(), Sample<float, TypeParam>(b).view()), before + 2);
  }
}

template <class Exec, class T>
void sweep_hits() {
  Dice dice(sizeof(T));
  for (int trial = 0; trial < 80; ++trial) {
    const index_t n = dice.roll(0, (trial < 3 ? 6'000'000 : 150'000) >> dice.roll(0, trial < 3 ? 0 : 8));
    const index_t hit =
        std::clamp<index_t>(dice.pick({dice.roll(0, n), n - dice.roll(0, 40), dice.roll(100, 300), n}), 0, n);
    std::vector<T> a(n);
    for (T& value : a) value = static_cast<T>(dice.roll(0, 99));
    std::vector<T> b = a;
    const index_t spacing = dice.pick({1, 7, 1'000'000});
    for (index_t i = hit; i < n; i += spacing) b[i] = 100;
    const auto place = [&] {
      return dice.roll(0, 4) == 0 ? Placement::random({n}, dice) : Placement::compact({n}, dice.roll(0, 17));
    };
    const Sample<T, Exec> of_a(place(), a, 101);
    const Sample<T, Exec> of_b(place(), b, 100);
    ASSERT_EQ(weft::mismatch(Exec(), of_a.view(), of_b.view()), hit) << of_a.describe() << of_b.describe();
    ASSERT_EQ(weft::find(Exec(), of_b.view(), T{100}), hit) << of_b.describe();
    ASSERT_EQ(weft::find(Exec(), of_b.view(), 100 + (1 << 16)), n) << of_b.describe();
  }
}

TYPED_TEST(Search, FindsTheFirstHitAtAnyWidthAndAlignment) {
  sweep_hits<TypeParam, std::uint8_t>();
  sweep_hits<TypeParam, std::int16_t>();
  sweep_hits<TypeParam, int>();
  sweep_hits<TypeParam, double>();
}

struct IsSeven {
  KOKKOS_FUNCTION bool operator()(int value) const { return value == 7; }
};
struct SameParity {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return (a - b) % 2 == 0; }
};

/// The answers of each search as the digits of one number.
template <class V>
struct AllSearches {
  V a;
  V b;
  template <class Where>
  KOKKOS_FUNCTION index_t operator()(Where where) const {
    return digits(weft::find(where, a, 7), weft::find_if(where, a, IsSeven{}), weft::any_of(where, a, IsSeven{}),
                  weft::all_of(where, a, IsSeven{}), weft::none_of(where, a, IsSeven{}),
                  weft::equal(where, a, b, SameParity{}));
  }
  template <class... Answers>
  KOKKOS_FUNCTION static index_t digits(Answers... answers) {
    index_t number = 0;
    ((number = 10 * number + answers), ...);
    return number;
  }
};

template <class Exec>
testing::AssertionResult searches_give(index_t expected, const std::vector<int>& first,
                                       const std::vector<int>& second) {
  const Exec exec;
  const Sample<int, Exec> of_a(first);
  const Sample<int, Exec> of_b(second);
  const auto a = of_a.view();
  const auto b = of_b.view();
  using Query = AllSearches<decltype(of_a.view())>;
  std::vector<index_t> answers = answers_in_kernel<Exec>(Query{a, b});
  answers.push_back(Query::digits(weft::find(exec, a, 7), weft::find_if(exec, a, IsSeven{}),
                                  weft::any_of(exec, a, IsSeven{}), weft::all_of(exec, a, IsSeven{}),
                                  weft::none_of(exec, a, IsSeven{}), weft::equal(exec, a, b, SameParity{})));

  const Kokkos::View<index_t[2], Kokkos::SharedHostPinnedSpace> indices("indices");
  const Kokkos::View<bool[4], Kokkos::SharedHostPinnedSpace> flags("flags");
  weft::find_async(exec, a, 7, Kokkos::subview(indices, 0));
  weft::find_if_async(exec, a, IsSeven{}, Kokkos::subview(indices, 1));
  weft::any_of_async(exec, a, IsSeven{}, Kokkos::subview(flags, 0));
  weft::all_of_async(exec, a, IsSeven{}, Kokkos::subview(flags, 1));
  weft::none_of_async(exec, a, IsSeven{}, Kokkos::subview(flags, 2));
  weft::equal_async(exec, a, b, Kokkos::subview(flags, 3), SameParity{});
  exec.fence();
  answers.push_back(Query::digits(indices(0), indices(1), flags(0), flags(1), flags(2), flags(3)));
  return same_values(answers, std::vector<index_t>(answers.size(), expected));
}

TYPED_TEST(Search, EachRoutineInEachForm) {
  EXPECT_TRUE(searches_give<TypeParam>(11'100'1, {1, 7, 7}, {3, 5, 9}));
  EXPECT_TRUE(searches_give<TypeParam>(110'0, {7, 7}, {7, 8}));
  EXPECT_TRUE(searches_give<TypeParam>(22'001'0, {1, 2}, {1, 2, 3}));
  EXPECT_TRUE(searches_give<TypeParam>(11'1, {}, {}));
}

TYPED_TEST(Search, RecordsCompareByFieldAndNotByPadding) {
  using Space = typename TypeParam::memory_space;
  const TypeParam exec;
  constexpr index_t n = 40'000;
  std::vector<Cell> values = numbered_from<Cell>(0, n);
  const auto soa = records_of<weft::SoA, Space>(values);
  const weft::Records<Cell, weft::AoS, Space> aos("noisy padding", n);
  Kokkos::deep_copy(block_of(aos), 0x55);
  Kokkos::parallel_for(Range<TypeParam>(0, n), weft::detail::MoveRecord<decltype(soa), decltype(aos)>{soa, aos});
  EXPECT_TRUE(weft::equal(exec, soa, aos));
  EXPECT_EQ(weft::find(exec, aos, values[35'001]), 35'001);

  values[33'333].m[1][2] = -1;
  const auto blocks = records_of<weft::AoSoA<4>, Space>(values);
  EXPECT_TRUE(mismatch_is<TypeParam>(33'333, aos, blocks));
  EXPECT_TRUE(weft::equal(exec, weft::field<&Cell::phase>(blocks), weft::field<&Cell::phase>(soa)));
}

/// Counts the milestones that it passes.
struct CountedIsSeven {
  static constexpr std::uint8_t milestone = 1;
  index_t* passed;
  KOKKOS_FUNCTION bool operator()(std::uint8_t value) const {
    if (value == milestone) Kokkos::atomic_inc(passed);
    return value == 7;
  }
};

TYPED_TEST(Search, StopsSoonAfterTheHit) {
  constexpr index_t milestones = 1024;
  constexpr index_t spacing = index_t{1} << 19;
  const Kokkos::View<std::uint8_t**, Kokkos::LayoutLeft, TypeParam> stretches("stretches", spacing, milestones);
  const Kokkos::View<std::uint8_t*, TypeParam> a(stretches.data(), spacing * milestones);
  const Kokkos::View<index_t, TypeParam> passed("passed");
  Kokkos::deep_copy(Kokkos::subview(stretches, 0, Kokkos::ALL), CountedIsSeven::milestone);
  Kokkos::deep_copy(Kokkos::subview(a, 100'000), 7);
  EXPECT_EQ(weft::find_if(TypeParam(), a, CountedIsSeven{passed.data()}), 100'000);
  EXPECT_LT(memory_of(passed)[0], milestones / 2);
}

TYPED_TEST(Search, RefusesAResultThatIsNotAllocated) {
  const Sample<int, TypeParam> a(std::vector{1});
  EXPECT_TRUE(
      refuses([&] { weft::mismatch_async(TypeParam(), a.view(), a.view(), Kokkos::View<index_t, TypeParam>()); },
              "the result View must be allocated"));
}

}  // namespace test

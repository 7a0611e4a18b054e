#include <algorithm>
#include <weft/weft.hpp>

#include "support/records.hpp"
#include "support/tools.hpp"

namespace test {

SUITE_ON_EACH_SPACE(RecordVector);

struct Grain {
  weft::Vec<float, 3> x;
  std::int32_t id;
  std::int8_t children;
  double weight = 7;  // which a zeroed record does not have
  bool operator==(const Grain&) const = default;
};
WEFT_RECORD(Grain, x, id, children, weight);

const Grain zero_grain{{}, 0, 0, 0};

struct IdDivides {
  int divisor;
  template <class P>
  KOKKOS_FUNCTION bool operator()(const P& grain) const {
    return grain.id % divisor == 0;
  }
};

/// Leaves the weight alone.
template <class Parents>
struct Split {
  Parents parents;
  template <class P>
  KOKKOS_FUNCTION void operator()(index_t i, index_t k, P&& child) const {
    child.x = parents[i].x + static_cast<float>(k);
    child.id = static_cast<int>((parents[i].id * 31 + k) % 100'003);
  }
};

/// The same steps on a RecordVector and on a std::vector.
template <class Exec, class Layout>
class Twins {
 public:
  void step(Dice& dice) {
    const index_t n = m_q.size();
    const IdDivides doomed{dice.pick({1, 2, 3, 100, 1'000'000})};
    switch (dice.roll(n > 30'000 ? 3 : 0, 7)) {
      case 0:
        append_new(dice);
        break;
      case 1: {
        const index_t first = dice.roll(0, n);
        m_q.append(m_exec, weft::subrange(m_q.records(), first, n));
        for (index_t i = first; i < n; ++i) m_model.push_back(m_model[i]);
        break;
      }
      case 2:
        emit();
        break;
      case 3:
        EXPECT_EQ(m_q.erase_if(m_exec, doomed), static_cast<index_t>(std::erase_if(m_model, doomed)));
        break;
      case 4:
        erase_unordered(doomed);
        break;
      case 5:
        weft::sort_by_key(m_exec, weft::field<&Grain::id>(m_q.records()), m_q.records());
        std::stable_sort(m_model.begin(), m_model.end(), [](const Grain& a, const Grain& b) { return a.id < b.id; });
        break;
      case 6:
        m_model.resize(dice.roll(n / 2, n + 50), zero_grain);
        m_q.resize(m_exec, std::ssize(m_model));
        break;
      default:
        m_q.reserve(m_exec, dice.roll(0, 2 * n));
        m_q = weft::RecordVector(std::move(m_q));
    }
  }

  testing::AssertionResult agree() const {
    std::vector<Grain> values(m_q.size());
    weft::copy(m_exec, m_q.records(), std::span(values));
    m_exec.fence();
    return same_values(values, m_model);
  }

 private:
  void append_new(Dice& dice) {
    std::vector<Grain> more(dice.roll(0, 20'000 >> dice.roll(0, 10)));
    for (Grain& grain : more) {
      const index_t children = dice.roll(0, 400) == 0 ? 127 : dice.roll(0, 3) / 2;
      grain = {
          {dice.real(), dice.real(), 1}, static_cast<int>(dice.roll(1, 99'999)), std::int8_t(children), dice.real()};
    }
    m_q.append(m_exec, std::span<const Grain>(more));
    m_exec.fence();
    m_model.insert(m_model.end(), more.begin(), more.end());
  }

  void emit() {
    const std::vector<Grain> parents = m_model;
    for (index_t i = 0; i < std::ssize(parents); ++i) {
      for (index_t k = 0; k < parents[i].children; ++k)
        Split<const Grain*>{parents.data()}(i, k, m_model.emplace_back(zero_grain));
    }
    const auto p = m_q.records();
    const Split<weft::Records<const Grain, Layout, Exec>> split{p};
    EXPECT_EQ(m_q.emit(m_exec, weft::field<&Grain::children>(p), split), std::ssize(m_model) - std::ssize(parents));
  }

  void erase_unordered(IdDivides doomed) {
    const index_t erased = std::count_if(m_model.begin(), m_model.end(), doomed);
    auto filler = m_model.end() - erased;
    for (auto hole = m_model.begin(); hole != m_model.end() - erased; ++hole) {
      if (!doomed(*hole)) continue;
      filler = std::find_if_not(filler, m_model.end(), doomed);
      *hole = *filler++;
    }
    m_model.resize(m_model.size() - erased);
    EXPECT_EQ(m_q.erase_if_unordered(m_exec, doomed), erased);
  }

  Exec m_exec;
  weft::RecordVector<Grain, Layout, Exec> m_q{"q"};
  std::vector<Grain> m_model;
};

TYPED_TEST(RecordVector, AgreesWithAStdVector) {
  for_each_layout([](auto layout) {
    Dice dice(1);
    for (int round = 0; round < 6; ++round) {
      Twins<TypeParam, decltype(layout)> twins;
      for (int step = 0; step < 50; ++step) {
        twins.step(dice);
        ASSERT_TRUE(twins.agree()) << "round " << round << ", step " << step;
      }
    }
  });
}

struct CountDown {
  KOKKOS_FUNCTION int operator()(index_t i, const weft::Row<Grain>& grain) const {
    return grain.id = 9 - static_cast<int>(i);
  }
};

TYPED_TEST(RecordVector, PassesForItsRecords) {
  const TypeParam exec;
  weft::RecordVector<Grain, weft::SoA, TypeParam> q("q"), other("other");
  weft::resize(exec, q, 10);
  weft::fill(exec, q, {{1, 2, 3}, 0, 0, 4});
  weft::for_each("renumber", exec, q, CountDown{});
  other.append(exec, q);
  EXPECT_TRUE(weft::equal(exec, q, other));
  weft::sort_by_key(exec, weft::field<&Grain::id>(q), q);
  EXPECT_EQ(weft::find_if(exec, weft::subrange(q, 1, 10), IdDivides{4}), 3);
  const Sample<int, TypeParam> backwards(std::vector{9, 8, 7, 6, 5, 4, 3, 2, 1, 0});
  weft::gather(exec, q, backwards.view(), other);
  weft::scatter(exec, other, backwards.view(), q);
  EXPECT_EQ(weft::copy_if(exec, q, other, IdDivides{3}), weft::count_if(exec, q, IdDivides{3}));
  EXPECT_EQ(weft::remove_if(exec, other, IdDivides{2}), 5);
  EXPECT_EQ(weft::transform_sum(exec, q, CountDown{}), 45);
  EXPECT_EQ(weft::sum(exec, weft::field<&Grain::x>(q)), (weft::Vec<float, 3>{10, 20, 30}));
  const auto mirror = weft::create_mirror(q);
  std::vector<Grain> structs(10);
  weft::copy(exec, q, mirror);
  weft::copy(exec, other, std::span(structs));
  exec.fence();
  EXPECT_EQ(mirror[0].id, 9);
  EXPECT_EQ(structs[1].id, 9);
}

TYPED_TEST(RecordVector, GrowsGeometricallyAndThenAllocatesNothing) {
  const TypeParam exec;
  const weft::Records<Grain, weft::SoA, TypeParam> ten("ten", 10);
  weft::RecordVector<Grain, weft::SoA, TypeParam> q("q");
  for (const bool is_steady : {false, true}) {
    const ToolEvents events;
    for (int k = 0; k < 1000; ++k) q.append(exec, ten);
    EXPECT_EQ(q.erase_if_unordered(exec, IdDivides{1}), 10'000);
    EXPECT_LE(events.allocations.size(), is_steady ? 0U : 25U);
  }
}

struct Renumber {
  KOKKOS_FUNCTION void operator()(index_t i, index_t k, Grain& grain) const { grain.id = static_cast<int>(10 * i + k); }
};

TYPED_TEST(RecordVector, IsAsItWasAfterAFailure) {
  const TypeParam exec;
  weft::RecordVector<Grain, weft::SoA, TypeParam> q("q");
  const Sample<index_t, TypeParam> counts({0, 2, 1}), negative({1, -1}), huge({index_t{1} << 50});
  EXPECT_EQ(q.emit(exec, counts.view(), Renumber{}), 3);
  EXPECT_TRUE(refuses([&] { q.emit(exec, negative.view(), Renumber{}); }, "count 1 is negative"));
  EXPECT_TRUE(refuses([&] { q.resize(exec, -1); }, "must not be negative"));
  EXPECT_ANY_THROW(q.emit(exec, huge.view(), Renumber{}));
  EXPECT_ANY_THROW(q.resize(exec, index_t{1} << 50));
  exec.fence();
  weft::release_workspace();
  {
    const ScarceMemory memory(0);
    EXPECT_THROW(q.erase_if(exec, IdDivides{2}), std::bad_alloc);
    EXPECT_THROW(q.erase_if_unordered(exec, IdDivides{2}), std::bad_alloc);
  }
  EXPECT_EQ(values_of(q.records()), std::vector<Grain>({{{}, 10, 0, 0}, {{}, 11, 0, 0}, {{}, 20, 0, 0}}));
}

}  // namespace test

#include <array>
#include <numeric>
#include <weft/broadcast.hpp>
#include <weft/copy.hpp>
#include <weft/fill.hpp>

#include "support/paths.hpp"
#include "support/sample.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

SUITE_ON_EACH_SPACE(Views);

/// No word size fits it.
using Triple = std::array<std::uint16_t, 3>;

template <class T>
T value_for(index_t k) {
  if constexpr (std::is_same_v<T, Triple>) {
    return {static_cast<std::uint16_t>(k), 7, static_cast<std::uint16_t>(k / 3)};
  } else {
    return static_cast<T>(k % 251 + (sizeof(T) > 1 ? k / 251 % 97 * 251 : 0));
  }
}

template <class T>
const T guard = value_for<T>(-1);

template <class T>
std::vector<T> counting(const Extents& extents) {
  std::vector<T> values(product_of(extents));
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = value_for<T>(static_cast<index_t>(k));
  return values;
}

/// With a product of at most `most`; some are 1, and a few 0.
Extents random_extents(int rank, index_t most, Dice& dice) {
  Extents extents(rank, 1);
  for (int turn = 0, r = static_cast<int>(dice.roll(0, 7)); turn < rank; ++turn, ++r) {
    index_t& extent = extents[r % rank];
    extent = dice.roll(
        1, std::max<index_t>(1, turn + 1 == rank ? most : std::min(most, dice.pick<index_t>({3, 4, 8, 300}))));
    most /= extent;
    if (dice.roll(0, 60) == 0) extent = 0;
  }
  return extents;
}

/// The elements of a trial. A GPU cuts only an output of a mebibyte or more into tiles.
template <class Exec, class T>
index_t size_of_trial(int trial, index_t usual) {
  return !weft::detail::is_host<Exec> && trial % 5 == 0 ? (index_t{5} << 20) / index_t{sizeof(T) + 1} : usual;
}

template <int Rank>
constexpr std::integral_constant<int, Rank> rank;

/// Calls `check(T{}, rank)` for word sizes and ranks.
template <class Check>
void for_types_and_ranks(const Check& check) {
  check(double{}, rank<0>);
  check(std::uint8_t{}, rank<1>);
  check(float{}, rank<1>);
  check(std::uint8_t{}, rank<2>);
  check(float{}, rank<2>);
  check(double{}, rank<2>);
  check(Kokkos::complex<double>{}, rank<2>);
  check(Triple{}, rank<2>);
  check(std::int16_t{}, rank<3>);
  check(std::uint8_t{}, rank<4>);
  check(float{}, rank<4>);
  check(double{}, rank<8>);
}

TYPED_TEST(Views, FillSetsEachElementAndNothingElse) {
  Dice dice(4);
  for_types_and_ranks([&]<class T, class Rank>(T, Rank) {
    for (int trial = 0; trial < 40; ++trial) {
      const auto paths = paths_of_trial(trial);
      const Extents extents =
          random_extents(Rank::value, size_of_trial<TypeParam, T>(trial, 50'000 >> dice.roll(0, 12)), dice);
      const Sample<T, TypeParam> out(Placement::random(extents, dice), guard<T>);
      weft::fill(TypeParam(), out.template view<Rank::value>(), value_for<T>(1000));
      ASSERT_TRUE(same_values(out.values(), std::vector<T>(product_of(extents), value_for<T>(1000)))) << out.describe();
    }
  });
}

template <class T>
std::vector<T> tiled(const std::vector<T>& in, const Extents& in_extents, const Extents& out_extents) {
  std::vector<T> out = in;
  index_t inner = 1;
  for (std::size_t r = 0; r < in_extents.size() && !out.empty(); inner *= out_extents[r++]) {
    const index_t run = inner * in_extents[r];
    const std::vector<T> runs = std::exchange(out, {});
    for (auto first = runs.begin(); first != runs.end(); first += run) {
      for (index_t done = 0; done < out_extents[r]; done += in_extents[r]) out.insert(out.end(), first, first + run);
    }
  }
  return out;
}

TYPED_TEST(Views, BroadcastRepeatsInAnyLayouts) {
  Dice dice(5);
  for_types_and_ranks([&]<class T, class Rank>(T, Rank) {
    for (int trial = 0; trial < 60; ++trial) {
      const auto paths = paths_of_trial(trial);
      const index_t size = size_of_trial<TypeParam, T>(trial, 70'000);
      const Extents in_extents = random_extents(Rank::value, size >> dice.roll(1, 16), dice);
      index_t repeats = size;
      for (const index_t extent : in_extents) repeats /= std::max<index_t>(1, extent);
      Extents out_extents = random_extents(Rank::value, repeats, dice);
      for (int r = 0; r < Rank::value; ++r) out_extents[r] *= in_extents[r];
      const std::vector<T> values = counting<T>(in_extents);
      const Sample<T, TypeParam> in(Placement::random(in_extents, dice), values, guard<T>);
      const Sample<T, TypeParam> out(Placement::random(out_extents, dice), guard<T>);
      weft::broadcast(TypeParam(), in.template view<Rank::value>(), out.template view<Rank::value>());
      ASSERT_TRUE(same_values(out.values(), tiled(values, in_extents, out_extents))) << in.describe() << out.describe();
    }
  });
}

TYPED_TEST(Views, BroadcastRepeatsALargeInput) {
  for (const auto& [rows, repeats] : {std::pair<index_t, index_t>{7'000'001, 3}, {3'000'016, 7}}) {
    const index_t padded_rows = (rows + 15) / 16 * 16;
    const std::vector<std::uint8_t> values = counting<std::uint8_t>({rows});
    const Sample<std::uint8_t, TypeParam> in(Placement::compact({rows, 1}, 1), values, 0);
    const Kokkos::View<std::uint8_t**, Kokkos::LayoutLeft, TypeParam> out("out", padded_rows, repeats + 1);
    weft::broadcast(
        TypeParam(), in.template view<2>(),
        Kokkos::subview(out, std::pair<index_t, index_t>(0, rows), std::pair<index_t, index_t>(0, repeats)));
    std::vector<std::uint8_t> expected(out.size());
    for (index_t copy = 0; copy < repeats; ++copy)
      std::copy(values.begin(), values.end(), expected.begin() + copy * padded_rows);
    EXPECT_TRUE(same_values(memory_of(out), expected));
  }
}

template <class Exec, class From, class To>
void check_copies() {
  Dice dice(6);
  for_types_and_ranks([&]<class T, class Rank>(T, Rank) {
    for (int trial = 0; trial < 40; ++trial) {
      const auto paths = paths_of_trial(trial);
      const Extents extents =
          random_extents(Rank::value, size_of_trial<Exec, T>(trial, 60'000 >> dice.roll(0, 6)), dice);
      const std::vector<T> values = counting<T>(extents);
      const Sample<T, From> src(Placement::random(extents, dice), values, guard<T>);
      const Sample<T, To> dst(Placement::random(extents, dice), guard<T>);
      weft::copy(Exec(), src.template view<Rank::value>(), dst.template view<Rank::value>());
      ASSERT_TRUE(same_values(dst.values(), values)) << src.describe() << dst.describe();
    }
  });
}

TYPED_TEST(Views, CopyChangesLayout) { check_copies<TypeParam, TypeParam, TypeParam>(); }

/// Any placement in which the first axis is whole rows, with at most one element between them.
Placement as_rows(const Extents& extents, Dice& dice) {
  Placement placement = Placement::random({extents.begin() + 1, extents.end()}, dice);
  const index_t pitch = extents[0] + (dice.roll(0, 3) == 0 ? 1 : 0);
  for (index_t& stride : placement.strides) stride *= pitch;
  placement.strides.insert(placement.strides.begin(), 1);
  placement.extents = extents;
  placement.buffer_size *= pitch;
  return placement;
}

TYPED_TEST(Views, ShortRowsChangePlaces) {
  using Byte = std::uint8_t;
  Dice dice(7);
  for (int trial = 0; trial < 150; ++trial) {
    const auto paths = paths_of_trial(trial);
    const index_t row = dice.roll(2, dice.pick<index_t>({4, 16, 40, 260}));
    Extents extents = random_extents(3, size_of_trial<TypeParam, Byte>(trial, 150'000) / row, dice);
    extents.insert(extents.begin(), row);
    const std::vector<Byte> values = counting<Byte>(extents);
    const Sample<Byte, TypeParam> in(as_rows(extents, dice), values, guard<Byte>);
    const Sample<Byte, TypeParam> copied(as_rows(extents, dice), guard<Byte>);
    weft::copy(TypeParam(), in.template view<4>(), copied.template view<4>());
    ASSERT_TRUE(same_values(copied.values(), values)) << in.describe() << copied.describe();

    extents[dice.roll(0, 3)] *= 2;
    const Sample<Byte, TypeParam> out(as_rows(extents, dice), guard<Byte>);
    weft::broadcast(TypeParam(), in.template view<4>(), out.template view<4>());
    ASSERT_TRUE(same_values(out.values(), tiled(values, in.extents(), extents))) << in.describe() << out.describe();
  }
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(CudaViews, CopyCrossesMemorySpaces) {
  check_copies<Kokkos::Cuda, Kokkos::HostSpace, Kokkos::Cuda>();
  check_copies<Kokkos::Cuda, Kokkos::Cuda, Kokkos::HostSpace>();
}
#endif

TYPED_TEST(Views, BroadcastAllocatesInTheInputsLayout) {
  const TypeParam exec;
  const std::vector<float> values = counting<float>({2, 3, 5, 7});
  const Sample<float, TypeParam> sample(values);
  const Kokkos::View<const float****, Kokkos::LayoutLeft, TypeParam> left(sample.view().data(), 2, 3, 5, 7);
  const Kokkos::View<const float****, Kokkos::LayoutRight, TypeParam> right(sample.view().data(), 7, 5, 3, 2);
  const std::vector<float> expected = tiled(values, {2, 3, 5, 7}, {4, 9, 5, 28});

  const auto from_left = weft::broadcast(exec, left, {2, 3, 1, 4});
  static_assert(std::is_same_v<typename decltype(from_left)::array_layout, Kokkos::LayoutLeft>);
  EXPECT_EQ(from_left.extent(3), 28U);
  EXPECT_TRUE(same_values(memory_of(from_left), expected));
  EXPECT_TRUE(same_values(memory_of(weft::broadcast(exec, right, std::array{4, 1, 3, 2})), expected));
  const Kokkos::View<const float, TypeParam> scalar(sample.view().data() + 9);
  EXPECT_EQ(memory_of(weft::broadcast(exec, scalar, {})), std::vector{9.0F});
}

TYPED_TEST(Views, BroadcastTakesEmptyTensors) {
  using Matrix = Kokkos::View<float**, TypeParam>;
  const auto no_columns = weft::broadcast(TypeParam(), Matrix("in", 3, 0), {2, 4});
  const auto no_rows = weft::broadcast(TypeParam(), Matrix("in", 2, 2), {0, std::size_t{3}});
  EXPECT_EQ((std::array{no_columns.extent(0), no_columns.extent(1), no_rows.extent(0), no_rows.extent(1)}),
            (std::array<std::size_t, 4>{6, 0, 0, 6}));
}

TYPED_TEST(Views, RefusalsWriteAndAllocateNothing) {
  const TypeParam exec;
  const Kokkos::View<float**, TypeParam> in("in", 2, 2);
  const Kokkos::View<float**, TypeParam> out("out", 4, 5);
  weft::fill(exec, out, 3);
  weft::fill(exec, Kokkos::subview(out, 0, Kokkos::ALL), 4);
  const std::vector<float> before = memory_of(out);
  const auto rows = [&](int first) { return Kokkos::subview(out, std::pair(first, first + 2), Kokkos::ALL); };
  {
    const ToolEvents events;
    constexpr index_t huge = index_t{1} << 32;
    EXPECT_TRUE(refuses(
        [&] {
          return weft::broadcast(exec, in, {huge, huge});
        },
        "weft::broadcast: the size of the result overflows 64 bits; got \"in\" (2 x 2)"));
    EXPECT_TRUE(refuses([&] { return weft::broadcast(exec, in, {2, -1}); }, "each repeat must be from 0"));
    EXPECT_TRUE(refuses([&] { weft::broadcast(exec, in, out); },
                        "a multiple of the input's; got \"in\" (2 x 2), \"out\" (4 x 5)"));
    EXPECT_TRUE(
        refuses([&] { weft::broadcast(exec, rows(0), out); }, "the output must share no element with an input"));
    EXPECT_TRUE(refuses([&] { weft::copy(exec, in, out); },
                        "weft::copy: the source and the destination must have the same extents"));
    EXPECT_TRUE(refuses([&] { weft::copy(exec, rows(0), rows(1)); }, "weft::copy: the output must share no element"));
    EXPECT_EQ(events.allocations, std::vector<std::string>{});
  }
  weft::copy(exec, out, out);
  EXPECT_EQ(memory_of(out), before);
  weft::copy(exec, rows(2), rows(0));
  EXPECT_EQ(memory_of(out), std::vector<float>(20, 3));
}

}  // namespace
}  // namespace test

#include <algorithm>
#include <numeric>
#include <weft/broadcast.hpp>
#include <weft/fill.hpp>
#include <weft/for_each.hpp>
#include <weft/resize.hpp>

#include "support/paths.hpp"
#include "support/records.hpp"

namespace test {

SUITE_ON_EACH_SPACE(RecordsCopy);

/// Too large for a team's scratch to hold one for each thread, and aligned to more than a word.
struct Spectrum {
  std::uint8_t tag;
  Kokkos::complex<double> bins[15];
  bool operator==(const Spectrum&) const = default;
};
WEFT_RECORD(Spectrum, tag, bins);

template <>
Spectrum numbered<Spectrum>(index_t i) {
  Spectrum spectrum{static_cast<std::uint8_t>(i), {}};
  for (int k = 0; k < 15; ++k) spectrum.bins[k] = Kokkos::complex<double>(static_cast<double>(i), k);
  return spectrum;
}

/// Between whole containers, and between ranges that start and end anywhere in a block or a tile.
template <class Exec, class T, class FromLayout, class FromSpace, class ToLayout, class ToSpace>
void check_copies() {
  Dice dice(7);
  for (int trial = 0; trial < 24; ++trial) {
    const auto paths = paths_of_trial(trial);
    const index_t n = trial < 3 ? trial : dice.roll(0, 20'000 >> dice.roll(0, 11));
    const auto margin = [&] { return trial % 3 == 0 ? 0 : dice.roll(0, 5); };
    const index_t src_first = margin();
    const index_t dst_first = dice.flip() ? src_first : margin();
    const std::vector<T> values = numbered_from<T>(0, src_first + n + margin());
    std::vector<T> expected = numbered_from<T>(50'000, dst_first + n + margin());
    const weft::Records<const T, FromLayout, FromSpace> src = records_of<FromLayout, FromSpace>(values);
    const auto dst = records_of<ToLayout, ToSpace>(expected);
    weft::copy(Exec(), weft::subrange(src, src_first, src_first + n), weft::subrange(dst, dst_first, dst_first + n));
    std::copy_n(values.begin() + src_first, n, expected.begin() + dst_first);
    ASSERT_TRUE(same_values(values_of(dst), expected)) << n << " records from " << src_first << " to " << dst_first;
  }
}

template <class Exec, class FromSpace, class ToSpace>
void check_all_layouts() {
  for_each_layout([](auto from) {
    for_each_layout([](auto to) { check_copies<Exec, Cell, decltype(from), FromSpace, decltype(to), ToSpace>(); });
  });
}

TYPED_TEST(RecordsCopy, JoinsAnyTwoLayouts) {
  using Space = typename TypeParam::memory_space;
  check_all_layouts<TypeParam, Space, Space>();
  check_copies<TypeParam, Particle, weft::SoA, Space, weft::AoS, Space>();
  check_copies<TypeParam, Spectrum, weft::SoA, Space, weft::AoS, Space>();
  check_copies<TypeParam, Particle, weft::AoS, Space, weft::AoSoA<3>, Space>();
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(CudaRecords, CopyCrossesMemorySpaces) {
  check_all_layouts<Kokkos::Cuda, Kokkos::HostSpace, Kokkos::CudaSpace>();
  check_all_layouts<Kokkos::Cuda, Kokkos::CudaSpace, Kokkos::HostSpace>();
}

TEST(CudaRecords, APinnedMirrorTakesACopy) {
  const std::vector<Cell> values = numbered_from<Cell>(0, 100);
  const auto cells = records_of<weft::SoA, Kokkos::CudaSpace>(values);
  const auto pinned = weft::create_mirror(Kokkos::SharedHostPinnedSpace(), cells);
  weft::copy(Kokkos::Cuda(), cells, pinned);
  Kokkos::fence();
  EXPECT_TRUE(Cell(pinned[99]) == values[99]);
}
#endif

TYPED_TEST(RecordsCopy, RefusesOtherSizesAndOverlap) {
  for_each_layout([](auto layout) {
    const TypeParam exec;
    const std::vector<Cell> values = numbered_from<Cell>(0, 20);
    const auto cells = records_of<decltype(layout), typename TypeParam::memory_space>(values);
    EXPECT_TRUE(refuses([&] { weft::copy(exec, weft::subrange(cells, 0, 3), weft::subrange(cells, 3, 7)); },
                        "same extents; got \"records\" (3), \"records\" (4)"));
    EXPECT_TRUE(refuses([&] { weft::copy(exec, weft::subrange(cells, 0, 10), weft::subrange(cells, 9, 19)); },
                        "share no element"));
    EXPECT_TRUE(same_values(values_of(cells), values));
    weft::copy(exec, weft::subrange(cells, 0, 9), weft::subrange(cells, 9, 18));
    EXPECT_TRUE(values_of(cells)[17] == values[8]);
  });
}

TYPED_TEST(RecordsCopy, FillSetsOnlyItsRange) {
  for_each_layout([](auto layout) {
    for (const index_t n : {0, 1, 4, 5, 8, 255, 257, 20'000}) {
      for (const index_t first : {0, 3}) {
        std::vector<Cell> expected = numbered_from<Cell>(2, n + 2 * first);
        const auto cells = records_of<decltype(layout), typename TypeParam::memory_space>(expected);
        weft::fill(TypeParam(), weft::subrange(cells, first, first + n), numbered<Cell>(1));
        std::fill_n(expected.begin() + first, n, numbered<Cell>(1));
        ASSERT_TRUE(same_values(values_of(cells), expected)) << n << " from " << first;
      }
    }
  });
}

TYPED_TEST(RecordsCopy, AnAosoaFieldWorksAsAView) {
  const TypeParam exec;
  for (const index_t n : {0, 1, 4, 5, 8, 300}) {
    std::vector<Cell> expected = numbered_from<Cell>(0, n + 2);
    const auto cells = records_of<weft::AoSoA<4>, typename TypeParam::memory_space>(expected);
    const auto inner = weft::subrange(cells, 1, n + 1);
    const Sample<double, TypeParam> row(Placement::compact({1, 3}), {7, 8, 9}, 0);
    const Sample<float, Kokkos::HostSpace> on_host(Placement::compact({n, 2, 3}), -1);

    weft::copy(exec, weft::field<&Cell::m>(inner), on_host.template view<3>());
    weft::fill(exec, weft::field<&Cell::m>(inner), 1);
    weft::broadcast(exec, row.template view<2>(), weft::field<&Cell::v>(inner));
    exec.fence();
    const std::vector<float> copied = on_host.values();
    for (index_t i = 0; i < n; ++i) {
      Cell& cell = expected[i + 1];
      for (index_t k = 0; k < 6; ++k) ASSERT_EQ(copied[i + k * n], std::exchange(cell.m[k % 2][k / 2], 1.0F));
      std::iota(cell.v, cell.v + 3, 7);
    }
    ASSERT_TRUE(same_values(values_of(cells), expected)) << n;
  }
}

TYPED_TEST(RecordsCopy, ResizeKeepsTheContents) {
  for_each_layout([](auto layout) {
    std::vector<Cell> expected = numbered_from<Cell>(1, 131);
    auto cells = records_of<decltype(layout), typename TypeParam::memory_space>(expected);
    for (const index_t n : {131, 300, 5, 6, 0, 2}) {
      weft::resize(TypeParam(), cells, n);
      expected.resize(n);
      ASSERT_TRUE(same_values(values_of(cells), expected)) << n;
    }
    EXPECT_TRUE(refuses([&] { weft::resize(TypeParam(), cells, -1); }, "the size must be from 0"));
    EXPECT_EQ(cells.size(), 2);
    EXPECT_EQ(cells.label(), "records");
  });
}

struct AddIndex {
  KOKKOS_FUNCTION void operator()(index_t i, weft::Row<Particle> p) const { p.x += p.y + static_cast<double>(i); }
};

TYPED_TEST(RecordsCopy, ForEachVisitsEachRowOnce) {
  for_each_layout([](auto layout) {
    for (const index_t n : {0, 1, 2, 9, 30'001}) {
      std::vector<Particle> expected = numbered_from<Particle>(0, n + 6);
      const auto p = records_of<decltype(layout), typename TypeParam::memory_space>(expected);
      weft::for_each("add index", TypeParam(), weft::subrange(p, 5, 5 + n), AddIndex{});
      for (index_t i = 0; i < n; ++i) expected[5 + i].x += expected[5 + i].y + static_cast<double>(i);
      ASSERT_TRUE(same_values(values_of(p), expected)) << n;
    }
  });
}

}  // namespace test

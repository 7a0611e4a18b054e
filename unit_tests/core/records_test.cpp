#include "support/records.hpp"

#include <algorithm>

#include "support/tools.hpp"

namespace test {

template <class T>
struct Pair {
  T first, second;
};
using FloatPair = Pair<float>;
WEFT_RECORD(FloatPair, first, second);

#define EIGHT(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7
#define SIXTY_FOUR EIGHT(a), EIGHT(b), EIGHT(c), EIGHT(d), EIGHT(e), EIGHT(f), EIGHT(g), EIGHT(h)
struct Wide {
  int SIXTY_FOUR;
};
WEFT_RECORD(Wide, SIXTY_FOUR);

template <class T, class Layout>
using HostRecords = weft::Records<T, Layout, Kokkos::HostSpace>;

static_assert(
    std::is_same_v<decltype(HostRecords<Cell, weft::SoA>()[0]), decltype(HostRecords<Cell, weft::AoSoA<8>>()[0])>);
static_assert(std::is_same_v<decltype(HostRecords<const Particle, weft::AoS>()[0].x), const double&>);
static_assert(std::is_convertible_v<HostRecords<Particle, weft::SoA>, HostRecords<const Particle, weft::SoA>>);
static_assert(!std::is_constructible_v<HostRecords<Particle, weft::SoA>, HostRecords<const Particle, weft::SoA>>);
static_assert(std::is_convertible_v<weft::Row<Cell>, weft::Row<const Cell>>);

SUITE_ON_EACH_SPACE(Records);

template <class Exec, class R>
void use_rows(const R& p) {
  Kokkos::parallel_for(
      Range<Exec>(0, 1), KOKKOS_LAMBDA(index_t) {
        const Cell copied = p[0];
        auto aliased = p[0];
        aliased.v[1] = p[1].m[1][2];
        p[2] = copied;
        p[3] = p[1];
        swap(p[4], p[5]);
      });
}

TYPED_TEST(Records, RowsAliasAndValuesCopy) {
  for_each_layout([](auto layout) {
    std::vector<Cell> expected = numbered_from<Cell>(1, 7);
    const auto p = records_of<decltype(layout), TypeParam>(expected);
    use_rows<TypeParam>(p);
    expected[2] = expected[0];
    expected[0].v[1] = expected[1].m[1][2];
    expected[3] = expected[1];
    std::swap(expected[4], expected[5]);
    EXPECT_TRUE(same_values(values_of(p), expected));
  });
}

TYPED_TEST(Records, StartZeroedAndAllocateWithoutAFenceOnRequest) {
  const TypeParam exec;
  const ToolEvents events;
  const weft::Records<Particle, weft::SoA, TypeParam> p(Kokkos::view_alloc(exec, "particles"), 300);
  for (const std::string& fence : events.fences) EXPECT_EQ(fence, "HostSpace fence");  // Kokkos 4.5's, before memset
  EXPECT_EQ(p.label(), "particles");
  EXPECT_TRUE(same_values(values_of(p), std::vector<Particle>(300)));
}

TEST(RecordFields, ShowTheSameMemoryAsRows) {
  for_each_layout([](auto layout) {
    const auto cells = weft::subrange(HostRecords<Cell, decltype(layout)>("cells", 20), 0, 20);
    const auto some = weft::subrange(weft::subrange(cells, 1, 19), 2, 13);
    const auto alive = weft::field<&Cell::alive>(some);
    const auto v = weft::field<&Cell::v>(some);
    const auto m = weft::field<&Cell::m>(HostRecords<const Cell, decltype(layout)>(some));
    const HostRecords<Particle, decltype(layout)> particles("particles", 20);
    const auto yz = weft::fields<&Particle::y, &Particle::z>(weft::subrange(particles, 3, 14));
    EXPECT_EQ((Extents{some.size(), index_t(v.extent(1)), index_t(m.extent(1)), index_t(m.extent(2)),
                       index_t(yz.extent(0)), index_t(yz.extent(1))}),
              (Extents{11, 3, 2, 3, 11, 2}));
    for (index_t i = 0; i < 11; ++i) {
      EXPECT_EQ(&alive(i), &cells[3 + i].alive);
      EXPECT_EQ(&yz(i, 0), &particles[3 + i].y);
      EXPECT_EQ(&yz(i, 1), &particles[3 + i].z);
      for (index_t k = 0; k < 3; ++k) {
        EXPECT_EQ(&v(i, k), &cells[3 + i].v[k]);
        EXPECT_EQ(&m(i, 1, k), &cells[3 + i].m[1][k]);
      }
    }
  });
  using Soa = decltype(weft::fields<&Particle::x, &Particle::y>(HostRecords<Particle, weft::SoA>()));
  using Aos = decltype(weft::fields<&Particle::x, &Particle::y>(HostRecords<Particle, weft::AoS>()));
  static_assert(std::is_same_v<Soa::array_layout, Kokkos::LayoutLeft> &&
                std::is_same_v<Aos::array_layout, Kokkos::LayoutStride>);
}

TEST(RecordFields, WideRecordsAndTemplateInstancesWork) {
  const HostRecords<Wide, weft::SoA> wide("wide", 2);
  wide[1].h7 = 64;
  wide[0] = wide[1];
  EXPECT_EQ(weft::field<&Wide::h7>(wide)(0), 64);
  const HostRecords<FloatPair, weft::AoSoA<3>> pairs("pairs", 5);
  pairs[4] = {1, 2};
  EXPECT_EQ((weft::fields<&FloatPair::first, &FloatPair::second>(pairs)(4, 1)), 2);
}

/// The size of 130 cells, then the bytes at which parts of cell 5 lie.
template <class Layout>
Extents byte_layout() {
  const HostRecords<Cell, Layout> cells("cells", 130);
  const auto at = [&](const auto& part) {
    return reinterpret_cast<const char*>(&part) - static_cast<char*>(cells.data());
  };
  const auto row = cells[5];
  return {index_t(cells.size_bytes()),
          at(row.alive),
          at(row.v[0]),
          at(row.v[2]),
          at(row.species),
          at(row.m[0][1]),
          at(row.m[1][0]),
          at(row.phase)};
}

// Users store these buffers. A failure here means that their data no longer opens.
TEST(RecordBytes, StayAsDocumented) {
  EXPECT_EQ(byte_layout<weft::AoS>(), (Extents{9360, 360, 368, 384, 392, 400, 408, 424}));
  EXPECT_EQ(byte_layout<weft::SoA>(), (Extents{14848, 5, 296, 4392, 6405, 7700, 9748, 12840}));
  EXPECT_EQ(byte_layout<weft::AoSoA<4>>(), (Extents{7920, 241, 256, 320, 345, 368, 400, 456}));
}

TEST(RecordBytes, AWrappedBufferShowsTheSameRecords) {
  for_each_layout([](auto layout) {
    using Cells = HostRecords<Cell, decltype(layout)>;
    const std::vector<Cell> values = numbered_from<Cell>(0, 9);
    const Cells stored = records_of<decltype(layout), Kokkos::HostSpace>(values);
    std::vector<double> buffer(Cells::required_bytes(9) / sizeof(double));
    std::memcpy(buffer.data(), stored.data(), stored.size_bytes());
    EXPECT_TRUE(same_values(values_of(Cells(buffer.data(), 9)), values));

    char label[] = "a label, not a buffer";
    EXPECT_EQ(Cells(label, 9).label(), label);
    EXPECT_TRUE(
        refuses([&] { Cells(reinterpret_cast<std::byte*>(buffer.data()) + 4, 1); }, "must be aligned to 8 bytes"));
    EXPECT_TRUE(refuses([&] { Cells(static_cast<void*>(nullptr), 1); }, "must not be null"));
    EXPECT_TRUE(refuses([] { Cells("cells", -1); }, "weft::Records: the size must be from 0 to"));
    EXPECT_TRUE(refuses([] { Cells("cells", index_t{1} << 60); }, "; got 1152921504606846976"));
    EXPECT_TRUE(refuses([&] { weft::subrange(stored, 4, 10); },
                        "[4, 10) must be a range within the records; got \"records\" (9)"));
  });
}

TEST(RecordBytes, ASubrangeIsContiguousOnlyIfItsBlockHoldsNoOtherRecord) {
  const auto contiguous = [](auto layout, index_t first, index_t last) {
    return weft::subrange(HostRecords<Particle, decltype(layout)>("p", 10), first, last).is_contiguous();
  };
  EXPECT_TRUE(contiguous(weft::AoS{}, 3, 7));
  EXPECT_TRUE(contiguous(weft::SoA{}, 0, 10));
  EXPECT_FALSE(contiguous(weft::SoA{}, 0, 9));
  EXPECT_TRUE(contiguous(weft::AoSoA<4>{}, 4, 8));
  EXPECT_TRUE(contiguous(weft::AoSoA<4>{}, 4, 10));
  EXPECT_FALSE(contiguous(weft::AoSoA<4>{}, 4, 9));
  EXPECT_FALSE(contiguous(weft::AoSoA<4>{}, 1, 5));
  const HostRecords<Particle, weft::SoA> p("p", 10);
  EXPECT_TRUE(refuses([&] { weft::subrange(p, 0, 9).data(); }, "need records that are contiguous"));
}

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
TEST(RecordsDeathTest, ABadIndexIsReported) {
  const HostRecords<Particle, weft::SoA> p("particles", 10);
  EXPECT_DEATH(weft::subrange(p, 2, 7)[5], "index 5 is out of bounds for \"particles\" of size 5");
  EXPECT_DEATH(p[-12], "index -12 is out of bounds");
}
#endif

}  // namespace test

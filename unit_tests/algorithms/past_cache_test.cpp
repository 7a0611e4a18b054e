// Outputs large enough for the host to write them past its caches, starting and ending inside a cache line.

#include <weft/weft.hpp>

#include "support/records.hpp"
#include "support/tools.hpp"

namespace test {

struct Histogram {
  double bins[120];
  int peak;
};
WEFT_RECORD(Histogram, bins, peak);

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using HostMatrix = Kokkos::View<double**, Kokkos::LayoutStride, Host>;

/// Of 64 MiB and a little more.
constexpr index_t doubles = (index_t{1} << 23) + 999;

/// A matrix without gaps, between guards.
class Guarded {
 public:
  Guarded(index_t rows, index_t cols, bool by_rows)
      : m_buffer(rows * cols + 2 * margin, guard),
        m_view(m_buffer.data() + margin, Kokkos::LayoutStride(rows, by_rows ? cols : 1, cols, by_rows ? 1 : rows)) {}

  const HostMatrix& operator*() const { return m_view; }

  const HostMatrix& counting() const {
    for_each([&](index_t i, index_t j) { m_view(i, j) = static_cast<double>((7 * i + 1001 * j) % 4099); });
    return m_view;
  }

  template <class Expected>
  void expect(const Expected& expected) const {
    index_t wrong = 0;
    for_each([&](index_t i, index_t j) { wrong += m_view(i, j) == expected(i, j) ? 0 : 1; });
    for (index_t k = 0; k < margin; ++k) wrong += m_buffer[k] == guard && m_buffer.rbegin()[k] == guard ? 0 : 1;
    EXPECT_EQ(wrong, 0) << m_view.extent(0) << " x " << m_view.extent(1) << ", row stride " << m_view.stride(0);
  }

 private:
  static constexpr index_t margin = 19;
  static constexpr double guard = -0.5;

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (index_t i = 0; i < m_view.extent_int(0); ++i) {
      for (index_t j = 0; j < m_view.extent_int(1); ++j) visit(i, j);
    }
  }

  std::vector<double> m_buffer;
  HostMatrix m_view;
};

TEST(PastCache, FillsCopiesAndBroadcasts) {
  for (const index_t cols : {3, 21, 2051}) {
    const index_t rows = doubles / cols / 7 * 7 + 7;
    for (const bool by_rows : {false, true}) {
      const Guarded out(rows, cols, by_rows);
      weft::fill(Host(), *out, 2);
      out.expect([](index_t, index_t) { return 2.0; });
      const Guarded in(rows, cols, !by_rows);
      weft::copy(Host(), in.counting(), *out);
      out.expect(*in);
      const Guarded small(7, cols, by_rows);
      weft::broadcast(Host(), small.counting(), *out);
      out.expect([&](index_t i, index_t j) { return (*small)(i % 7, j); });
    }
  }
}

TEST(PastCache, CrossesAndRandomFills) {
  constexpr index_t n = doubles / 3 | 1;
  const Guarded a(n, 3, false);
  const Guarded b(n, 3, true);
  weft::fill_random(Host(), *b, weft::Uniform<double>{}, {.offset = 1});
  b.expect([](index_t i, index_t j) { return weft::draw(weft::Uniform<double>{}, {}, 3 * i + j + 1); });
  weft::fill_random(Host(), *a, weft::Uniform<double>{}, {.offset = 1});
  a.expect(*b);

  a.counting();
  weft::broadcast(Host(), Guarded(1, 3, true).counting(), *b);
  const auto product = [&](index_t i, index_t j) {
    return (*a)(i, (j + 1) % 3) * (*b)(i, (j + 2) % 3) - (*a)(i, (j + 2) % 3) * (*b)(i, (j + 1) % 3);
  };
  for (const bool by_rows : {false, true}) {
    const Guarded r(n, 3, by_rows);
    const ToolEvents events;
    weft::cross(Host(), *a, *b, *r);
    r.expect(product);
    EXPECT_TRUE(events.has_region(is_tuned<Host> ? "[blocks]" : "[generic]"));
  }
}

TEST(PastCache, MovesRecordsBetweenAnyTwoLayouts) {
  constexpr index_t n = 1'200'000;
  const std::vector<Cell> values = numbered_from<Cell>(0, n + 9);
  for_each_layout([&](auto to) {
    const weft::Records<Cell, decltype(to), Host> dst("dst", n + 8);
    const auto expect = [&](const auto& inside) {
      index_t wrong = 0;
      for (index_t i = 0; i < dst.size(); ++i)
        wrong += Cell(dst[i]) == (i >= 3 && i < n + 3 ? inside(i - 3) : Cell{}) ? 0 : 1;
      EXPECT_EQ(wrong, 0);
    };
    for_each_layout([&](auto from) {
      const auto src = records_of<decltype(from), Host>(values);
      const ToolEvents events;
      weft::fill(Host(), weft::subrange(dst, 3, n + 3), values[1]);
      EXPECT_TRUE(events.has_region(is_tuned<Host> ? "[blocks]" : "[generic]"));
      expect([&](index_t /*i*/) { return values[1]; });
      weft::copy(Host(), weft::subrange(src, 5, n + 5), weft::subrange(dst, 3, n + 3));
      expect([&](index_t i) { return values[i + 5]; });
    });
  });
}

TEST(PastCache, MovesRecordsOfAKilobyte) {
  constexpr index_t n = 72'001;
  constexpr int bins = std::extent_v<decltype(Histogram::bins)>;
  const weft::Records<Histogram, weft::AoS, Host> src("src", n);
  for (index_t i = 0; i < n; ++i) {
    src[i].peak = static_cast<int>(i);
    for (int k = 0; k < bins; ++k) src[i].bins[k] = static_cast<double>(i * bins + k);
  }
  const weft::Records<Histogram, weft::SoA, Host> dst("dst", n);
  const ToolEvents events;
  weft::copy(Host(), src, dst);
  EXPECT_TRUE(events.has_region(is_tuned<Host> ? "[blocks]" : "[generic]"));
  index_t wrong = 0;
  for (index_t i = 0; i < n; ++i) {
    wrong += dst[i].peak == i ? 0 : 1;
    for (int k = 0; k < bins; ++k) wrong += dst[i].bins[k] == static_cast<double>(i * bins + k) ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace test

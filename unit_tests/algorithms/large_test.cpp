// Past 2^31 elements, where a 32-bit index would wrap.

#include <weft/weft.hpp>

#include "support/sample.hpp"

namespace test {

SUITE_ON_EACH_SPACE(Large);

constexpr index_t past_int = (index_t{1} << 31) + 1001;

struct TwoBytes {
  std::uint8_t low, high;
};
WEFT_RECORD(TwoBytes, low, high);

/// The indices below n at which `holds(i)` is false, counted by Kokkos itself.
template <class Exec, class Holds>
index_t failures(index_t n, const Holds& holds) {
  index_t count = 0;
  Kokkos::parallel_reduce(
      Range<Exec>(0, n), KOKKOS_LAMBDA(index_t i, index_t & sum) { sum += holds(i) ? 0 : 1; }, count);
  return count;
}

template <class Exec>
void check_views() {
  using Byte = std::uint8_t;
  const Exec exec;
  constexpr index_t rows = past_int / 3;
  const weft::Uniform<Byte> bytes{0, 200};
  const Kokkos::View<Byte**, Kokkos::LayoutLeft, Exec> left("left", rows, 3);
  const Kokkos::View<Byte**, Kokkos::LayoutRight, Exec> right("right", rows, 3);
  const Kokkos::View<Byte*, Exec> flat(right.data(), 3 * rows);
  const Kokkos::View<Byte*, Exec> other(left.data(), 3 * rows);

  weft::fill_random(exec, left, bytes, {.seed = 1});
  weft::copy(exec, left, right);
  EXPECT_EQ(
      failures<Exec>(
          3 * rows / 7, KOKKOS_LAMBDA(index_t k) { return flat(7 * k) == weft::draw(bytes, {.seed = 1}, 7 * k); }),
      0);
  weft::fill_random(exec, other, bytes, {.seed = 1});
  EXPECT_EQ(weft::mismatch(exec, flat, other), 3 * rows);
  weft::fill(exec, Kokkos::subview(other, std::pair(3 * rows - 500, 3 * rows)), 255);
  EXPECT_EQ(weft::mismatch(exec, flat, other), 3 * rows - 500);

  weft::broadcast(exec, Kokkos::subview(flat, std::pair(0, 3)), other);
  EXPECT_EQ(failures<Exec>(
                3 * rows, KOKKOS_LAMBDA(index_t i) { return other(i) == flat(i % 3); }),
            0);
  weft::fill(exec, Kokkos::subview(other, std::pair<index_t, index_t>(1, 3 * rows)), 254);
  EXPECT_EQ(failures<Exec>(
                3 * rows, KOKKOS_LAMBDA(index_t i) { return other(i) == 254; }),
            1);
}

struct SetBytes {
  KOKKOS_FUNCTION void operator()(index_t i, weft::Row<TwoBytes> row) const {
    row = {static_cast<std::uint8_t>(i % 251), static_cast<std::uint8_t>(i >> 24)};
  }
};
struct LowIsZero {
  KOKKOS_FUNCTION bool operator()(weft::Row<const TwoBytes> row) const { return row.low == 0; }
};

template <class Exec>
void check_records() {
  const Exec exec;
  const weft::Records<TwoBytes, weft::AoSoA<32>, Exec> blocks("blocks", past_int);
  const weft::Records<TwoBytes, weft::AoS, Exec> aos("aos", past_int);
  weft::for_each("set", exec, blocks, SetBytes{});
  weft::copy(exec, blocks, aos);
  EXPECT_EQ(failures<Exec>(
                past_int, KOKKOS_LAMBDA(index_t i) { return aos[i].low == i % 251 && aos[i].high == i >> 24; }),
            0);

  const index_t zeros = (past_int + 250) / 251;
  EXPECT_EQ(weft::copy_if(exec, blocks, aos, LowIsZero{}), zeros);
  EXPECT_EQ(failures<Exec>(
                zeros, KOKKOS_LAMBDA(index_t k) { return aos[k].low == 0 && aos[k].high == (251 * k) >> 24; }),
            0);

  const Sample<index_t, Exec> last(std::vector{past_int - 1});
  weft::gather(exec, blocks, last.view(), weft::subrange(aos, 0, 1));
  EXPECT_EQ(failures<Exec>(
                1, KOKKOS_LAMBDA(index_t) { return aos[0].low == (past_int - 1) % 251 && aos[0].high == 128; }),
            0);
}

TYPED_TEST(Large, Views) {
  SKIP_UNLESS_LARGE();
  check_views<TypeParam>();
}

TYPED_TEST(Large, Records) {
  SKIP_UNLESS_LARGE();
  check_records<TypeParam>();
}

}  // namespace test

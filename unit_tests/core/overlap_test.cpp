#include <set>
#include <weft/detail/base/arithmetic.hpp>
#include <weft/detail/base/box.hpp>

#include "support/sample.hpp"

namespace test {
namespace {

using weft::detail::Box;

std::set<const std::byte*> bytes_in(const Box& box) {
  const Extents extents(box.extent.begin(), box.extent.begin() + box.rank);
  std::set<const std::byte*> bytes;
  for (index_t position = 0; position < box.size(); ++position) {
    const std::byte* element = box.data;
    const Extents indices = indices_of(position, extents);
    for (int r = 0; r < box.rank; ++r) element += indices[r] * box.stride[r];
    for (index_t b = 0; b < box.element_bytes; ++b) bytes.insert(element + b);
  }
  return bytes;
}

TEST(Overlap, AgreesWithListingEveryByte) {
  std::vector<std::byte> memory(4096);
  Dice dice(1);
  const auto random_box = [&] {
    Box box{memory.data() + 4 * dice.roll(0, 30), dice.pick({4, 8})};
    index_t stride = box.element_bytes * dice.roll(1, 3);
    for (index_t r = dice.roll(0, 2); r > 0; --r) {
      box.add_axis(dice.roll(0, 5), stride);
      stride *= dice.roll(5, 7);
    }
    return box;
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const Box a = random_box();
    const Box b = random_box();
    bool shared = false;
    const auto of_a = bytes_in(a);
    for (const std::byte* byte : bytes_in(b)) shared = shared || of_a.contains(byte);
    ASSERT_EQ(weft::detail::surely_overlap(a, b), shared) << "trial " << trial;
  }
}

TEST(Divisor, AgreesWithDivisionUpToItsLimit) {
  constexpr index_t limit = weft::detail::Divisor::limit;
  Dice dice(2);
  for (int trial = 0; trial < 20000; ++trial) {
    const index_t value = dice.roll(1, limit >> dice.roll(0, 30));
    const weft::detail::Divisor divisor(value);
    for (const index_t n : {index_t{0}, value - 1, value, limit / value * value - 1, limit, dice.roll(0, limit)}) {
      ASSERT_EQ(divisor.quotient(n), n / value) << n << " / " << value;
    }
  }
}

}  // namespace
}  // namespace test

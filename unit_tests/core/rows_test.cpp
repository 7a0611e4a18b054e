// A row is a reference, which code written for values must not lose a record to.

#include "support/records.hpp"

namespace test {

struct Massive {
  double mass = 1;
};
WEFT_RECORD(Massive, mass);

SUITE_ON_EACH_SPACE(Rows);

template <class Exec, class R>
void exchange_in_each_way(const R& p) {
  Kokkos::parallel_for(
      Range<Exec>(0, 1), KOKKOS_LAMBDA(index_t) {
        auto a = p[0], b = p[1], c = p[2];
        std::swap(a, b);
        Kokkos::kokkos_swap(b, c);
        Cell held = p[3];
        swap(p[4], held);
        swap(held, p[5]);
        auto d = p[3];
        p[6] = std::exchange(d, held);
        swap(p[7].m, p[0].m);
        c = p[7];
      });
}

TYPED_TEST(Rows, SwapAndExchangeMoveValues) {
  for_each_layout([](auto layout) {
    const std::vector<Cell> old = numbered_from<Cell>(1, 8);
    const auto p = records_of<decltype(layout), TypeParam>(old);
    exchange_in_each_way<TypeParam>(p);
    std::vector<Cell> expected{old[1], old[2], old[0], old[5], old[3], old[4], old[3], old[7]};
    std::swap(expected[7].m, expected[0].m);
    expected[2] = expected[7];
    EXPECT_TRUE(same_values(values_of(p), expected));
  });
}

template <class Exec, class R>
void copy_through_a_wrapper(const R& p) {
  void* buffer = p.data();
  const index_t n = p.size();
  Kokkos::parallel_for(
      Range<Exec>(0, 1), KOKKOS_LAMBDA(index_t) {
        const R wrapped(buffer, n);
        wrapped[n - 1] = wrapped[0];
      });
}

TYPED_TEST(Rows, AKernelWrapsABuffer) {
  for_each_layout([](auto layout) {
    std::vector<Cell> expected = numbered_from<Cell>(1, 7);
    const auto p = records_of<decltype(layout), TypeParam>(expected);
    copy_through_a_wrapper<TypeParam>(p);
    expected.back() = expected.front();
    EXPECT_TRUE(same_values(values_of(p), expected));
  });
}

TYPED_TEST(Rows, NewRecordsAreZeroWhateverTheStructsDefaults) {
  EXPECT_EQ(values_of(weft::Records<Massive, weft::AoS, TypeParam>("p", 1))[0].mass, 0);
}

}  // namespace test

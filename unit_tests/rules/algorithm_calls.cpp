#include <weft/weft.hpp>

#include "rules/calls.hpp"
#include "support/records.hpp"

namespace test {

struct IsPositive {
  KOKKOS_FUNCTION bool operator()(double value) const { return value > 0; }
};

struct DoubleX {
  KOKKOS_FUNCTION void operator()(index_t /*i*/, const weft::Row<Particle>& p) const { p.x *= 2; }
};

template <class Exec>
std::vector<Call<Exec>> algorithm_calls(const Workbench<Exec>& bench) {
  using Bench = Workbench<Exec>;
  constexpr index_t n = Bench::n;
  constexpr index_t count = 40'000;
  const auto a = bench.in;
  const auto c = bench.out;
  const auto x = Bench::flat(a, n * n);
  const auto y = Bench::flat(c, n * n);
  const Kokkos::View<double**, Kokkos::LayoutRight, Exec> by_rows(a.data(), n, n);
  const weft::Records<Particle, weft::SoA, Exec> soa(a.data(), count);
  const weft::Records<Particle, weft::AoS, Exec> aos(c.data(), count);
  const Kokkos::View<index_t, Exec> index(reinterpret_cast<index_t*>(c.data()));
  const Kokkos::View<bool, Exec> flag(reinterpret_cast<bool*>(c.data()));
  std::vector<int> backwards(count);
  for (int k = 0; k < count; ++k) backwards[k] = count - 1 - k;
  const Sample<int, Exec> order(backwards);
  const IsPositive positive;
  using enum Allowance;
  using E = const Exec&;
  return {
      {"fill", [=](E e) { weft::fill(e, c, 2); }},
      {"fill of records",
       [=](E e) {
         weft::fill(e, aos, {1, 2, 3, 4, 5, nullptr});
       }},
      {"fill_random", [=](E e) { weft::fill_random(e, c, weft::Normal<double>{}, {}); }},
      {"cross",
       [=](E e) {
         weft::cross(e, Bench::block(a, n, 3), Kokkos::subview(by_rows, Kokkos::ALL, std::pair(0, 3)),
                     Bench::block(c, n, 3));
       }},
      {"copy", [=](E e) { weft::copy(e, by_rows, c); }},
      {"copy of records", [=](E e) { weft::copy(e, soa, aos); }},
      {"broadcast", [=](E e) { weft::broadcast(e, Bench::block(a, 7, 4), c); }},
      {"broadcast to a new View",
       [=](E e) {
         weft::copy(e, weft::broadcast(e, Bench::block(a, 7, 7), {100, 100}), c);
       },
       Allocation},
      {"for_each", [=](E e) { weft::for_each("weft::test", e, aos, DoubleX{}); }},
      {"resize",
       [=](E e) {
         auto grown = soa;
         weft::resize(e, grown, count + 1);
         weft::copy(e, weft::subrange(grown, 1, count + 1), aos);
       },
       Allocation},
      {"gather", [=](E e) { weft::gather(e, soa, order.view(), aos); }},
      {"scatter", [=](E e) { weft::scatter(e, soa, order.view(), aos); }},
      {"count_if", [=](E e) { EXPECT_GT(weft::count_if(e, x, positive), n * n / 3); }, Fence},
      {"copy_if", [=](E e) { weft::copy_if(e, x, y, positive); }, Fence},
      {"remove_if", [=](E e) { weft::remove_if(e, y, positive); }, Fence},
      {"mismatch", [=](E e) { EXPECT_EQ(weft::mismatch(e, x, x), n * n); }, Fence},
      {"equal", [=](E e) { EXPECT_TRUE(weft::equal(e, x, x)); }, Fence},
      {"find", [=](E e) { EXPECT_EQ(weft::find(e, x, 2.0), n * n); }, Fence},
      {"find_if", [=](E e) { EXPECT_LT(weft::find_if(e, x, positive), n); }, Fence},
      {"any_of", [=](E e) { EXPECT_TRUE(weft::any_of(e, x, positive)); }, Fence},
      {"all_of", [=](E e) { EXPECT_FALSE(weft::all_of(e, x, positive)); }, Fence},
      {"none_of", [=](E e) { EXPECT_FALSE(weft::none_of(e, x, positive)); }, Fence},
      {"mismatch_async", [=](E e) { weft::mismatch_async(e, x, x, index); }},
      {"equal_async", [=](E e) { weft::equal_async(e, x, x, flag); }},
      {"find_async", [=](E e) { weft::find_async(e, x, 2.0, index); }},
      {"find_if_async", [=](E e) { weft::find_if_async(e, x, positive, index); }},
      {"any_of_async", [=](E e) { weft::any_of_async(e, x, positive, flag); }},
      {"all_of_async", [=](E e) { weft::all_of_async(e, x, positive, flag); }},
      {"none_of_async", [=](E e) { weft::none_of_async(e, x, positive, flag); }},
  };
}

#define INSTANTIATE(Exec) template std::vector<Call<Exec>> algorithm_calls(const Workbench<Exec>&);
WEFT_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace test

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

struct Square {
  KOKKOS_FUNCTION double operator()(index_t /*i*/, double value) const { return value * value; }
};

struct NumberX {
  KOKKOS_FUNCTION void operator()(index_t i, index_t k, const weft::Row<Particle>& p) const { p.x = double(i + k); }
};

struct HasPositiveX {
  KOKKOS_FUNCTION bool operator()(const weft::Row<const Particle>& p) const { return p.x > 0; }
};

struct Attraction {
  KOKKOS_FUNCTION double operator()(index_t /*i*/, index_t /*j*/, const weft::Vec<double, 1>& d) const { return -d[0]; }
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
  const Kokkos::View<index_t, Exec> after_sums(index.data() + count);
  const Kokkos::View<bool, Exec> flag(reinterpret_cast<bool*>(c.data()));
  std::vector<int> backwards(count);
  for (int k = 0; k < count; ++k) backwards[k] = count - 1 - k;
  const Sample<int, Exec> order(backwards);
  const IsPositive positive;
  const auto values = Bench::flat(a, count);
  const auto sums = Bench::flat(c, count);
  const auto places = Bench::template flat<int>(c, count);
  const Kokkos::View<int*, Exec> offsets(places.data() + count, 100);
  const Sample<int, Exec> halves({0, count / 2, count});
  const Kokkos::View<double, Exec> total(c.data());
  const weft::Mesh<double, 1> mesh{{.lower = {-1}, .upper = {1}}, {99}};
  const auto list = std::make_shared<weft::Neighbours<Exec>>();
  const auto few = Bench::flat(a, 2000);
  list->build(Exec(), mesh.domain(), few, 0.01);
  const auto attract = [=](const Exec& e, const auto& near) {
    weft::sum_over_neighbours(e, near, few, sums, Attraction{});
  };
  // Each of these changes a vector of its own, and shows its first field.
  const auto on_vector = [=](const auto& change) {
    return [=](const Exec& e) {
      weft::RecordVector<Particle, weft::SoA, Exec> q("q");
      q.append(e, weft::subrange(soa, 0, 1000));
      change(e, q);
      weft::copy(e, weft::field<&Particle::x>(q.records()), Bench::flat(c, q.size()));
    };
  };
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
      {"argsort", [=](E e) { weft::argsort(e, values, places); }},
      {"sort_by_key", [=](E e) { weft::sort_by_key(e, weft::field<&Particle::x>(aos), aos); }},
      {"bin", [=](E e) { weft::bin(e, order.view(), offsets, places); }},
      {"sum", [=](E e) { EXPECT_LT(weft::sum(e, x), 10 * n); }, Fence},
      {"sum_async", [=](E e) { weft::sum_async(e, x, total); }},
      {"transform_sum", [=](E e) { EXPECT_GT(weft::transform_sum(e, x, Square{}), n); }, Fence},
      {"transform_sum_async", [=](E e) { weft::transform_sum_async(e, x, Square{}, total); }},
      {"segment_sum", [=](E e) { weft::segment_sum(e, values, halves.view(), Bench::flat(c, 2)); }},
      {"scatter_add", [=](E e) { weft::scatter_add(e, values, order.view(), sums); }},
      {"deposit", [=](E e) { weft::deposit(e, mesh, weft::Spline<1>{}, values, values, Bench::flat(c, 100)); }},
      {"interpolate", [=](E e) { weft::interpolate(e, mesh, weft::Spline<1>{}, values, Bench::flat(a, 100), sums); }},
      {"build",
       [=](E e) {
         weft::Neighbours<Exec> own;
         own.build(e, mesh.domain(), few, 0.02);
         attract(e, own);
       },
       Allocation},
      {"sum_over_neighbours", [=](E e) { attract(e, *list); }},
      {"append", on_vector([](E e, auto& q) { q.append(e, q.records()); }), Allocation},
      {"reserve", on_vector([](E e, auto& q) { q.reserve(e, 2000); }), Allocation},
      {"emit", on_vector([=](E e, auto& q) { q.emit(e, halves.view(), NumberX{}); }), Allocation},
      {"erase_if", on_vector([](E e, auto& q) { q.erase_if(e, HasPositiveX{}); }), Allocation},
      {"erase_if_unordered", on_vector([](E e, auto& q) { q.erase_if_unordered(e, HasPositiveX{}); }), Allocation},
      {"count_if", [=](E e) { EXPECT_GT(weft::count_if(e, x, positive), n * n / 3); }, Fence},
      {"copy_if", [=](E e) { weft::copy_if(e, x, y, positive); }, Fence},
      {"remove_if", [=](E e) { weft::remove_if(e, y, positive); }, Fence},
      {"count_if_async", [=](E e) { weft::count_if_async(e, x, positive, index); }},
      {"copy_if_async", [=](E e) { weft::copy_if_async(e, values, sums, positive, after_sums); }},
      {"remove_if_async", [=](E e) { weft::remove_if_async(e, sums, positive, after_sums); }},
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

// Whole sums, segments and scatters, beside Kokkos's, whose bits depend on the order.

#include <Kokkos_ScatterView.hpp>
#include <weft/fill.hpp>
#include <weft/sort.hpp>
#include <weft/sum.hpp>

#include "particle_data.hpp"

namespace perf {

template <class Values>
struct Widen {
  Values values;
  KOKKOS_FUNCTION void operator()(index_t i) const { values(i) = Kokkos::exp2(990 * values(i)); }
};

/// Positive, with exponents from -990 to 990.
template <class Exec>
auto wide_values_in(Contest& contest, index_t n) {
  const auto values = values_in<Exec>(contest, n);
  Kokkos::parallel_for(Range<Exec>(0, n), Widen<decltype(values)>{values});
  return values;
}

template <class Term>
struct Reduction {
  Term term;
  KOKKOS_FUNCTION void operator()(index_t i, double& total) const { total += term(i); }
};

template <class Exec, class Term, class Sum>
void run_against_reduce(Contest& contest, index_t n, double bytes, const Term& term, const Sum& sum) {
  double own = 0;
  double by_peer = 0;
  const Entrant peer{"parallel_reduce",
                     [&] { Kokkos::parallel_reduce(Range<Exec>(0, n), Reduction<Term>{term}, by_peer); }};
  contest.run(contest.backend().read, bytes, {{"weft", [&] { own = sum(); }}, peer});
  peer.call();  // the survey does not time it
  contest.check(std::abs(own - by_peer) < 1e-9 * (std::abs(by_peer) + 100));
}

template <class Exec>
void run_sum(Contest& contest, index_t n, bool is_wide = false) {
  const auto values = is_wide ? wide_values_in<Exec>(contest, n) : values_in<Exec>(contest, n);
  run_against_reduce<Exec>(contest, n, 8.0 * static_cast<double>(n), values, [&] { return weft::sum(Exec(), values); });
}

template <class Electrons>
struct Energy {
  Electrons all;
  KOKKOS_FUNCTION double operator()(index_t /*i*/, const weft::Row<Electron>& p) const {
    return p.weight * dot(p.v, p.v) + dot(p.x, p.x) + p.cell * 1e-9 + p.id % 2;
  }
  KOKKOS_FUNCTION double operator()(index_t i) const { return (*this)(i, all[i]); }
};

template <class Exec, class Layout>
void run_transform_sum(Contest& contest, const Keys& keys) {
  const auto p = electrons_in<Exec, Layout>(contest, keys);
  const Energy<decltype(p)> energy{p};
  run_against_reduce<Exec>(contest, keys.n, bytes_in_electrons(keys.n), energy,
                           [&] { return weft::transform_sum(Exec(), p, energy); });
}

template <class Exec>
void run_segment_sum(Contest& contest, const Keys& keys, bool is_wide = false) {
  const auto values = is_wide ? wide_values_in<Exec>(contest, keys.n) : values_in<Exec>(contest, keys.n);
  const auto offsets = array_in<Exec, int>(contest, keys.bins + 1);
  weft::bin(Exec(), keys_in<Exec>(contest, keys), offsets, array_in<Exec, int>(contest, keys.n));
  const auto out = array_in<Exec, double>(contest, keys.bins), by_peer = array_in<Exec, double>(contest, keys.bins);
  const auto plain = KOKKOS_LAMBDA(index_t s) {
    double total = 0;
    for (index_t i = offsets(s); i < offsets(s + 1); ++i) total += values(i);
    by_peer(s) = total;
  };
  const Entrant peer = kokkos_loop<Exec>("plain Kokkos", keys.bins, plain);
  contest.run(contest.backend().read, static_cast<double>(8 * keys.n + 12 * keys.bins),
              {{"weft", [&] { weft::segment_sum(Exec(), values, offsets, out); }}, peer});
  peer.call();
  contest.check(nearly_equal(out, by_peer));
}

template <class Exec>
void run_scatter_add(Contest& contest, const Keys& keys) {
  const auto values = values_in<Exec>(contest, keys.n);
  const auto indices = keys_in<Exec>(contest, keys);
  const auto out = array_in<Exec, double>(contest, keys.bins), by_peer = array_in<Exec, double>(contest, keys.bins);
  // It has a copy of the bins for each of a host's threads, and uses atomics on a GPU.
  Kokkos::Experimental::ScatterView<double*, typename Exec::array_layout, Exec> copies(by_peer);
  const auto add = KOKKOS_LAMBDA(index_t i) { copies.access()(indices(i)) += values(i); };
  const auto by_copies = [&] {
    Kokkos::parallel_for(Range<Exec>(0, keys.n), add);
    copies.contribute_into(by_peer);
    copies.reset_except(by_peer);
  };
  contest.run(contest.backend().read, 12.0 * static_cast<double>(keys.n),
              {{"weft", [&] { weft::scatter_add(Exec(), values, indices, out); }}, {"ScatterView", by_copies}}, [&] {
                weft::fill(Exec(), out, 0);
                weft::fill(Exec(), by_peer, 0);
              });
  by_copies();
  contest.check(nearly_equal(out, by_peer));
}

void add_sums() {
  on_each_backend([]<class Exec>(const Exec& /*exec*/) {
    const index_t n = backend<Exec>().fitted(index_t{1} << 26, index_t{1} << 22, 4 * sizeof(Electron));
    const auto add = [&](const std::string& kernel, const std::string& keys,
                         const std::function<void(Contest&)>& body) {
      add_contest(backend<Exec>(), kernel, count_text(n), keys, body);
    };
    const Keys random{n, n / 64, Pattern::Random};
    for (const bool is_wide : {false, true}) {
      const std::string range = is_wide ? " of the widest range" : "";
      add("sum" + range, "doubles", [=](Contest& contest) { run_sum<Exec>(contest, n, is_wide); });
      add("segment_sum" + range, random.name(),
          [=](Contest& contest) { run_segment_sum<Exec>(contest, random, is_wide); });
    }
    add("transform_sum", "SoA", [=](Contest& contest) { run_transform_sum<Exec, weft::SoA>(contest, random); });
    add("transform_sum", "AoS", [=](Contest& contest) { run_transform_sum<Exec, weft::AoS>(contest, random); });
    add("transform_sum", "AoSoA<32>",
        [=](Contest& contest) { run_transform_sum<Exec, weft::AoSoA<32>>(contest, random); });
    for (const Keys& keys : {random, Keys{n, n / 64, Pattern::Sorted}, Keys{n, 256, Pattern::Random}})
      add("scatter_add", keys.name(), [=](Contest& contest) { run_scatter_add<Exec>(contest, keys); });
  });
}

std::vector<Family> sum_families() {
  const auto scatter_add = []<class Exec>(Exec, Contest& c, Keys k) { run_scatter_add<Exec>(c, k); };
  return {family_of_keys("sum", near_copy_rate, 8, []<class Exec>(Exec, Contest& c, Keys k) { run_sum<Exec>(c, k.n); }),
          family_of_keys("segment_sum", {Measure::CopyShare, 0.65, 0.33}, 8,
                         []<class Exec>(Exec, Contest& c, Keys k) { run_segment_sum<Exec>(c, k); }),
          family_of_keys("scatter_add at random", {Measure::PeerRatio, 0.4, 0.2}, 64, scatter_add),
          family_of_keys("scatter_add nearly sorted", {Measure::PeerRatio, 1.5, 0.75}, 64, scatter_add,
                         Pattern::NearlySorted)};
}

}  // namespace perf

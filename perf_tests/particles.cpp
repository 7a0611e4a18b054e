// The steps of a particle code: sorts, sums, and records that come and go. Each has rows, and most a family in the
// survey.

#include <Kokkos_ScatterView.hpp>
#include <Kokkos_Sort.hpp>
#include <weft/weft.hpp>

#include "particle_data.hpp"
#include "survey/tensor.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_radix_sort.cuh>
#endif

namespace perf {

/// What a user of Kokkos writes for `argsort`.
template <class Exec, class View, class Order>
void kokkos_argsort(const View& keys, const View& scratch, const Order& order) {
  Kokkos::parallel_for(
      Range<Exec>(0, keys.extent(0)), KOKKOS_LAMBDA(index_t i) {
        scratch(i) = keys(i);
        order(i) = static_cast<int>(i);
      });
  Kokkos::Experimental::sort_by_key(Exec(), scratch, order);
}

/// On a GPU, CUB's sort of the low `bits` of the keys. It is spared the numbering of the places.
template <class Exec, class Word>
void add_cub([[maybe_unused]] Contest& contest, [[maybe_unused]] const Word* keys, [[maybe_unused]] index_t n,
             [[maybe_unused]] int bits, [[maybe_unused]] std::vector<Entrant>& entrants) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (on_gpu<Exec>) {
    const auto sort = [=, sorted = contest.memory<Word>(n), places = contest.memory<int>(2 * n)](void* workspace,
                                                                                                 std::size_t bytes) {
      must_succeed(cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, sorted, places, places + n,
                                                   static_cast<int>(n), 0, bits, Exec().cuda_stream()));
      return bytes;
    };
    const std::size_t bytes = sort(nullptr, 0);
    entrants.push_back(
        {"CUB", [=, workspace = contest.memory<std::byte>(static_cast<index_t>(bytes))] { sort(workspace, bytes); }});
  }
#endif
}

/// Whether `order(k)` lists the keys' indices stably.
template <class Order, class Given = Keys>
struct IsInOrder {
  Given keys;
  Order order;

  KOKKOS_FUNCTION bool operator()(index_t k) const {
    const int a = order(k);
    const int b = order(k + 1);
    const auto n = static_cast<index_t>(order.extent(0));
    return a >= 0 && a < n && b >= 0 && b < n && (keys(a) < keys(b) || (keys(a) == keys(b) && a < b));
  }
};

/// `argsort` of random keys that fill 32 or 64 bits.
struct WholeWords {
  template <class Exec>
  static std::string run(Dice& dice, Contest& contest) {
    const index_t n = dice.extent(dice.max_bytes() / 1500, dice.max_bytes() / (on_gpu<Exec> ? 20 : 64));
    return dice.with_one_of<std::uint32_t, std::uint64_t>([&]<class Word>(Word /*key*/) {
      const auto keys = array_in<Exec, Word>(contest, n), scratch = array_in<Exec, Word>(contest, n);
      const auto order = array_in<Exec, int>(contest, n), by_peer = array_in<Exec, int>(contest, n);
      weft::fill_random(Exec(), keys, weft::Uniform<Word>{0, ~Word{0}}, {});
      std::vector<Entrant> entrants{{"weft", [&] { weft::argsort(Exec(), keys, order); }}};
      if constexpr (!on_gpu<Exec>)
        entrants.push_back({"Kokkos", [&] { kokkos_argsort<Exec>(keys, scratch, by_peer); }});
      add_cub<Exec>(contest, keys.data(), n, 8 * sizeof(Word), entrants);
      contest.run(contest.backend().copy, 0, entrants);
      contest.check(holds_for_all<Exec>(n - 1, IsInOrder<decltype(order), decltype(keys)>{keys, order}));
      return text(n, " keys of ", 8 * sizeof(Word), " bits");
    });
  }
};

template <class Exec>
void run_order(Contest& contest, const Keys& keys, bool into_bins) {
  using View = Kokkos::View<int*, Exec>;
  const index_t n = keys.n;
  const View given = keys_in<Exec>(contest, keys);
  const View order = array_in<Exec, int>(contest, n),
             offsets = array_in<Exec, int>(contest, into_bins ? keys.bins + 1 : 0);
  const View scratch = array_in<Exec, int>(contest, n), by_peer = array_in<Exec, int>(contest, n);
  std::vector<Entrant> entrants{
      {"weft", [&] { into_bins ? weft::bin(Exec(), given, offsets, order) : weft::argsort(Exec(), given, order); }}};
  if (into_bins) {
    // Unlike weft's, its order is not stable.
    const Kokkos::BinOp1D<View> by_value(static_cast<int>(keys.bins), 0, static_cast<int>(keys.bins));
    entrants.push_back(
        {"BinSort",
         [=] { Kokkos::BinSort<View, Kokkos::BinOp1D<View>>(Exec(), given, by_value).create_permute_vector(Exec()); }});
  } else {
    entrants.push_back({"Kokkos", [&] { kokkos_argsort<Exec>(given, scratch, by_peer); }});
  }
  const int bits = std::max<int>(1, std::bit_width(static_cast<std::uint64_t>(keys.bins - 1)));
  add_cub<Exec>(contest, reinterpret_cast<const std::uint32_t*>(given.data()), n, bits, entrants);
  contest.run(contest.backend().copy, 8.0 * static_cast<double>(n), entrants);
  contest.check(holds_for_all<Exec>(n - 1, IsInOrder<View>{keys, order}));
}

struct SetElectron {
  Keys keys;

  KOKKOS_FUNCTION void operator()(index_t i, const weft::Row<Electron>& p) const {
    const double u = weft::draw(weft::Uniform<double>{}, {}, i);
    p = {{u, 1, 2}, {3, -u, 4}, u, keys(i), static_cast<int>(i)};
  }
};

template <class Exec, class Layout>
auto electrons_in(Contest& contest, const Keys& keys) {
  using Electrons = weft::Records<Electron, Layout, Exec>;
  const Electrons p(contest.memory<std::byte>(Electrons::required_bytes(keys.n)), keys.n);
  weft::for_each("set", Exec(), p, SetElectron{keys});
  return p;
}

double bytes_in_electrons(index_t n) { return static_cast<double>(n) * sizeof(Electron); }

/// The share is that of one copy of the records.
template <class Exec, class Layout>
void run_sort_by_key(Contest& contest, const Keys& keys) {
  const auto p = electrons_in<Exec, Layout>(contest, keys);
  const auto staged = electrons_in<Exec, Layout>(contest, keys);
  const auto given = keys_in<Exec>(contest, keys);
  const auto scratch = array_in<Exec, int>(contest, keys.n), order = array_in<Exec, int>(contest, keys.n);
  const auto by_hand = [&] {
    kokkos_argsort<Exec>(given, scratch, order);
    weft::gather(Exec(), p, order, staged);
    weft::copy(Exec(), staged, p);
  };
  contest.run(contest.backend().copy, 2 * bytes_in_electrons(keys.n),
              {{"weft", [&] { weft::sort_by_key(Exec(), weft::field<&Electron::cell>(p), p); }},
               {"Kokkos and gather", by_hand}},
              [&] { weft::for_each("set", Exec(), p, SetElectron{keys}); });
  const auto ids = weft::field<&Electron::id>(p);
  contest.check(holds_for_all<Exec>(keys.n - 1, IsInOrder<decltype(ids)>{keys, ids}));
}

template <class View>
bool nearly_equal(const View& a, const View& b) {
  return holds_for_all<typename View::execution_space>(
      a.extent(0), KOKKOS_LAMBDA(index_t i) { return Kokkos::abs(a(i) - b(i)) < 1e-7; });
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
void run_sum(Contest& contest, index_t n) {
  const auto values = values_in<Exec>(contest, n);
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
void run_segment_sum(Contest& contest, const Keys& keys) {
  const auto values = values_in<Exec>(contest, keys.n);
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

struct IsLight {
  double limit;
  KOKKOS_FUNCTION bool operator()(const weft::Row<const Electron>& p) const { return p.weight < limit; }
};

template <class Electrons>
struct Inherit {
  Electrons parents;
  KOKKOS_FUNCTION void operator()(index_t i, index_t /*k*/, const weft::Row<Electron>& child) const {
    child = parents[i];
  }
};

enum class Change { Append, Emit, Erase, EraseUnordered };

template <class Exec, class Layout>
void run_change(Contest& contest, const Keys& keys, Change change) {
  const Exec exec;
  const auto p = electrons_in<Exec, Layout>(contest, keys);
  const auto counts = array_in<Exec, int>(contest, keys.n);
  weft::fill(exec, counts, 1);
  weft::RecordVector<Electron, Layout, Exec> q("q");
  const bool erases = change >= Change::Erase;
  const IsLight light{erases ? 0.01 : 0};
  const std::function<void()> calls[] = {[&] { q.append(exec, p); },
                                         [&] { q.emit(exec, counts, Inherit<decltype(p)>{p}); },
                                         [&] { q.erase_if(exec, light); }, [&] { q.erase_if_unordered(exec, light); }};
  std::vector<Entrant> entrants{{"weft", calls[static_cast<int>(change)]}};
  if (change == Change::EraseUnordered)
    entrants.push_back({"count_if alone", [&] { static_cast<void>(weft::count_if(exec, q.records(), light)); }});
  const double bytes =
      change == Change::EraseUnordered ? 8.0 * static_cast<double>(keys.n) : 2 * bytes_in_electrons(keys.n);
  contest.run(contest.backend().copy, bytes, entrants, [&] {
    q.resize(exec, 0);
    if (erases) q.append(exec, p);
  });
  contest.check(erases ? q.size() == keys.n - weft::count_if(exec, p, light) &&
                             weft::count_if(exec, q.records(), light) == 0
                       : weft::equal(exec, p, q.records()));
}

template <bool ByComponents>
struct Push {
  KOKKOS_FUNCTION void operator()(index_t /*i*/, const weft::Row<Electron>& p) const {
    if constexpr (ByComponents) {
      const double v[] = {p.v[0] - 0.5 * p.x[0], p.v[1] - 0.5 * p.x[1], p.v[2] - 0.5 * p.x[2]};
      const double x[] = {p.x[0] + 0.5 * v[0], p.x[1] + 0.5 * v[1], p.x[2] + 0.5 * v[2]};
      for (int k = 0; k < 3; ++k) p.v[k] = v[k], p.x[k] = x[k];
    } else {
      p.v -= 0.5 * p.x;
      p.x += 0.5 * p.v;
    }
  }
};

template <class Exec, class Layout>
void run_push(Contest& contest, const Keys& keys) {
  const auto p = electrons_in<Exec, Layout>(contest, keys);
  const auto by_peer = electrons_in<Exec, Layout>(contest, keys);
  const auto push = [&](const auto& records, auto how) { weft::for_each("push", Exec(), records, how); };
  contest.run(contest.backend().copy, 96.0 * static_cast<double>(keys.n),
              {{"weft", [&] { push(p, Push<false>{}); }}, {"by components", [&] { push(by_peer, Push<true>{}); }}});
  weft::copy(Exec(), p, by_peer);
  push(p, Push<false>{});
  push(by_peer, Push<true>{});
  contest.check(weft::equal(Exec(), p, by_peer));
}

template <class Exec, class Layout>
void add_in_layout(const Keys& random) {
  const auto add = [&](const std::string& kernel, const std::function<void(Contest&)>& body) {
    add_contest(backend<Exec>(), kernel, count_text(random.n), layout_name<Layout>(), body);
  };
  for (const Keys& keys : {random, Keys{random.n, random.bins, Pattern::NearlySorted}})
    add("sort_by_key " + keys.name(), [=](Contest& contest) { run_sort_by_key<Exec, Layout>(contest, keys); });
  add("transform_sum", [=](Contest& contest) { run_transform_sum<Exec, Layout>(contest, random); });
  add("push with Vec", [=](Contest& contest) { run_push<Exec, Layout>(contest, random); });
  for (int change = 0; const char* name : {"append", "emit", "erase_if 1%", "erase_if_unordered 1%"})
    add(name, [=, kind = Change(change++)](Contest& contest) { run_change<Exec, Layout>(contest, random, kind); });
}

void add_particles() {
  on_each_backend([]<class Exec>(const Exec& /*exec*/) {
    const index_t n = backend<Exec>().fitted(index_t{1} << 26, index_t{1} << 22, 4 * sizeof(Electron));
    const auto add = [&](const std::string& kernel, const std::string& keys,
                         const std::function<void(Contest&)>& body) {
      add_contest(backend<Exec>(), kernel, count_text(n), keys, body);
    };
    const Keys random{n, n / 64, Pattern::Random};
    const Keys whole{n, INT32_MAX, Pattern::Random};
    add("argsort", "random", [=](Contest& contest) { run_order<Exec>(contest, whole, false); });
    for (const Keys& keys : {random, Keys{n, n / 64, Pattern::NearlySorted}})
      add("bin", keys.name(), [=](Contest& contest) { run_order<Exec>(contest, keys, true); });
    add("sum", "doubles", [=](Contest& contest) { run_sum<Exec>(contest, n); });
    add("segment_sum", random.name(), [=](Contest& contest) { run_segment_sum<Exec>(contest, random); });
    for (const Keys& keys : {random, Keys{n, n / 64, Pattern::Sorted}, Keys{n, 256, Pattern::Random}})
      add("scatter_add", keys.name(), [=](Contest& contest) { run_scatter_add<Exec>(contest, keys); });
    add_in_layout<Exec, weft::SoA>(random);
    add_in_layout<Exec, weft::AoS>(random);
    add_in_layout<Exec, weft::AoSoA<32>>(random);
  });
}

std::vector<Family> particle_families() {
  /// `run(exec, contest, keys)` on random keys, for items of `bytes_each`.
  const auto family = [](const char* name, Goal goal, double bytes_each, auto run, Pattern pattern = Pattern::Random) {
    return Family{name, goal, 30, [=](Dice& dice, Contest& contest) {
                    const auto n = static_cast<index_t>(dice.bytes() / bytes_each);
                    const Keys keys{n, dice.extent(2, static_cast<double>(n) / 8), pattern};
                    on_backend(contest.backend(), [&](const auto& exec) { run(exec, contest, keys); });
                    return text(n, ' ', keys.name());
                  }};
  };
  constexpr Goal near_cub{Measure::PeerRatio, 0.95, 0.5};
  const auto scatter_add = []<class Exec>(Exec, Contest& c, Keys k) { run_scatter_add<Exec>(c, k); };
  // The orders count 64 bytes for each key, which keeps a host's slow peers to a second.
  return {{"argsort", {Measure::PeerRatio, 1, 0.95}, 30, on_its_backend<WholeWords>},
          family("bin", near_cub, 64, []<class Exec>(Exec, Contest& c, Keys k) { run_order<Exec>(c, k, true); }),
          family("sort_by_key", level_with_peers, 128,
                 []<class Exec>(Exec, Contest& c, Keys k) { run_sort_by_key<Exec, weft::SoA>(c, k); }),
          family("sum", near_copy_rate, 8, []<class Exec>(Exec, Contest& c, Keys k) { run_sum<Exec>(c, k.n); }),
          family("segment_sum", near_copy_rate, 8,
                 []<class Exec>(Exec, Contest& c, Keys k) { run_segment_sum<Exec>(c, k); }),
          family("scatter_add at random", {Measure::PeerRatio, 0.4, 0.2}, 64, scatter_add),
          family("scatter_add nearly sorted", {Measure::PeerRatio, 1.5, 0.75}, 64, scatter_add, Pattern::NearlySorted)};
}

}  // namespace perf

// The steps of a particle code: sorts, and records that come and go.

#include <Kokkos_Sort.hpp>
#include <weft/fill.hpp>
#include <weft/gather.hpp>
#include <weft/record_vector.hpp>
#include <weft/sort.hpp>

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
    add_in_layout<Exec, weft::SoA>(random);
    add_in_layout<Exec, weft::AoS>(random);
    add_in_layout<Exec, weft::AoSoA<32>>(random);
  });
}

std::vector<Family> particle_families() {
  constexpr Goal near_cub{Measure::PeerRatio, 0.95, 0.5};
  // The orders count 64 bytes for each key, which keeps a host's slow peers to a second.
  return {
      {"argsort", {Measure::PeerRatio, 1, 0.95}, 30, on_its_backend<WholeWords>},
      family_of_keys("bin", near_cub, 64, []<class Exec>(Exec, Contest& c, Keys k) { run_order<Exec>(c, k, true); }),
      family_of_keys("sort_by_key", level_with_peers, 128,
                     []<class Exec>(Exec, Contest& c, Keys k) { run_sort_by_key<Exec, weft::SoA>(c, k); })};
}

}  // namespace perf

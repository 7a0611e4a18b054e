// Whole records: changes of layout, fills, selection and gathering.

#include <weft/copy.hpp>
#include <weft/fill.hpp>
#include <weft/for_each.hpp>
#include <weft/gather.hpp>
#include <weft/search.hpp>
#include <weft/select.hpp>

#include "common.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/copy.h>
#include <thrust/gather.h>
#include <thrust/iterator/zip_iterator.h>

#include "thrust_policy.hpp"
#endif

namespace perf {

struct Mixed {
  double x, y, z;
  float u, v, w;
  std::int32_t cell;
  std::int64_t id;
  float mass, charge;
  std::uint16_t colour, owner;
  std::uint8_t species;
  bool alive;
  double weight;
  std::int32_t value;
};
WEFT_RECORD(Mixed, x, y, z, u, v, w, cell, id, mass, charge, colour, owner, species, alive, weight, value);

/// Of the fields and of the padding that the layout stores.
template <class R>
double bytes_in(const R& records) {
  return static_cast<double>(records.size_bytes());
}

template <class Exec, class R>
R random_records(index_t n) {
  const R records = allocate<R>(n);
  weft::for_each("set", Exec(), records, SetRandom{});
  return records;
}

template <class Source, class Dst>
struct AssignRow {
  Source source;
  Dst dst;
  KOKKOS_FUNCTION void operator()(index_t i) const { dst[i] = source[i]; }
};

template <class Exec, class Source, class Dst>
Entrant plain_loop(const Source& source, const Dst& dst) {
  return kokkos_loop<Exec>("plain Kokkos", dst.size(), AssignRow<Source, Dst>{source, dst});
}

template <class Exec, class T, class From, class To>
void add_layout_change(const std::string& record, index_t n) {
  add_contest(backend<Exec>(), "copy " + record, count_text(n), layout_name<From>() + " to " + layout_name<To>(),
              [=](Contest& contest) {
                const auto src = random_records<Exec, weft::Records<T, From, Exec>>(n);
                const weft::Records<T, To, Exec> dst("dst", n);
                weft::copy(Exec(), src, dst);
                contest.check(weft::equal(Exec(), src, dst));
                contest.run(backend<Exec>().copy, bytes_in(src) + bytes_in(dst),
                            {{"weft", [=] { weft::copy(Exec(), src, dst); }}, plain_loop<Exec>(src, dst)});
              });
}

template <class Exec, class T>
void add_layout_changes(const std::string& record, index_t n) {
  using Blocks = weft::AoSoA<32>;
  add_layout_change<Exec, T, weft::SoA, weft::AoS>(record, n);
  add_layout_change<Exec, T, weft::AoS, weft::SoA>(record, n);
  add_layout_change<Exec, T, Blocks, weft::AoS>(record, n);
  add_layout_change<Exec, T, weft::AoS, Blocks>(record, n);
  add_layout_change<Exec, T, weft::SoA, Blocks>(record, n);
  add_layout_change<Exec, T, Blocks, weft::SoA>(record, n);
}

template <class Exec, class Layout>
void run_fill(Contest& contest, index_t n) {
  const auto p = allocate<weft::Records<Particle, Layout, Exec>>(n);
  contest.run(backend<Exec>().write, bytes_in(p),
              {{"weft",
                [=] {
                  weft::fill(Exec(), p, {0.1, 0.2, 0.3, 4, 5, nullptr});
                }},
               plain_loop<Exec>(weft::detail::Repeated<Particle>{{0.6, 0.7, 0.8, 9, 10, nullptr}}, p)});
  contest.check(holds_for_all<Exec>(
      n, KOKKOS_LAMBDA(index_t i) { return p[i].x == 0.1 && p[i].z == 0.3 && p[i].colour == 4 && p[i].value == 5; }));
}

template <class Exec>
using Particles = weft::Records<Particle, weft::SoA, Exec>;

/// True for half of the random records.
struct IsLow {
  KOKKOS_FUNCTION bool operator()(std::int32_t value) const { return value < 500'000'000; }
  KOKKOS_FUNCTION bool operator()(weft::Row<const Particle> p) const { return (*this)(p.value); }
};

#ifdef KOKKOS_ENABLE_CUDA
template <class R>
auto zipped(const R& p) {
  return thrust::make_zip_iterator(&p[0].x, &p[0].y, &p[0].z, &p[0].colour, &p[0].value, &p[0].py);
}

struct ZippedIsLow {
  template <class Tuple>
  __device__ bool operator()(const Tuple& fields) const {
    return IsLow{}(thrust::get<4>(fields));
  }
};
#endif

template <class Exec>
void run_copy_if(Contest& contest, index_t n) {
  const auto src = random_records<Exec, Particles<Exec>>(n);
  const Particles<Exec> dst("dst", n);
  const Particles<Exec> by_peer("by peer", n);
  const index_t count = weft::count_if(Exec(), src, IsLow{});
  index_t scanned = 0;
  std::vector<Entrant> entrants{{"weft", [=] { weft::copy_if(Exec(), src, dst, IsLow{}); }},
                                {"Kokkos scan", [&] {
                                   Kokkos::parallel_scan(
                                       Range<Exec>(0, n),
                                       ScanAndCopy<Particles<Exec>, Particles<Exec>, IsLow>{src, by_peer, {}}, scanned);
                                 }}};
#ifdef KOKKOS_ENABLE_CUDA
  ThrustPolicy policy;
  if constexpr (on_gpu<Exec>) {
    entrants.push_back(
        {"Thrust", [&] { thrust::copy_if(policy(), zipped(src), zipped(src) + n, zipped(by_peer), ZippedIsLow{}); }});
    entrants.push_back(
        {"Thrust by stencil",
         [&] { thrust::copy_if(policy(), zipped(src), zipped(src) + n, &src[0].value, zipped(by_peer), IsLow{}); }});
  }
#endif
  contest.run(backend<Exec>().copy, bytes_in(src) * static_cast<double>(n + count) / static_cast<double>(n), entrants);
  contest.check(count == scanned && weft::equal(Exec(), dst, by_peer));
}

template <class Exec>
struct GatherRow {
  Particles<Exec> src;
  Kokkos::View<int*, Exec> indices;
  KOKKOS_FUNCTION auto operator[](index_t k) const { return src[indices(k)]; }
};

/// Each index lies at random within `spread` of its own place, as when particles are sorted by cell again.
template <class Exec>
void run_gather(Contest& contest, index_t n, index_t spread) {
  const auto src = random_records<Exec, Particles<Exec>>(n);
  const Particles<Exec> dst("dst", n);
  const Particles<Exec> by_peer("by peer", n);
  const auto indices = allocate<Kokkos::View<int*, Exec>>(n);
  Kokkos::parallel_for(
      Range<Exec>(0, n), KOKKOS_LAMBDA(index_t k) {
        indices(k) = static_cast<int>((k + weft::draw(weft::Uniform<index_t>{0, spread}, {.seed = 1}, k)) % n);
      });
  std::vector<Entrant> entrants{{"weft", [=] { weft::gather(Exec(), src, indices, dst); }},
                                plain_loop<Exec>(GatherRow<Exec>{src, indices}, by_peer)};
#ifdef KOKKOS_ENABLE_CUDA
  ThrustPolicy policy;
  if constexpr (on_gpu<Exec>) {
    entrants.push_back({"Thrust", [&] {
                          thrust::gather(policy(), indices.data(), indices.data() + n, zipped(src), zipped(by_peer));
                        }});
  }
#endif
  contest.run(backend<Exec>().copy, 2 * bytes_in(src) + 4.0 * static_cast<double>(n), entrants);
  contest.check(weft::equal(Exec(), dst, by_peer));
}

void add_records() {
  on_each_backend([]<class Exec>(const Exec& /*exec*/) {
    const Backend& on = backend<Exec>();
    const index_t n = on.fitted(index_t{1} << 25, index_t{1} << 22, 3 * sizeof(Particle));
    const std::string size = count_text(n);
    add_layout_changes<Exec, Particle>("Particle", n);
    add_layout_changes<Exec, Mixed>("16 fields", n / 2);
    add_contest(on, "fill Particle", size, "SoA", [=](Contest& contest) { run_fill<Exec, weft::SoA>(contest, n); });
    add_contest(on, "fill Particle", size, "AoS", [=](Contest& contest) { run_fill<Exec, weft::AoS>(contest, n); });
    add_contest(on, "fill Particle", size, "AoSoA<32>",
                [=](Contest& contest) { run_fill<Exec, weft::AoSoA<32>>(contest, n); });
    add_contest(on, "copy_if half", size, "SoA", [=](Contest& contest) { run_copy_if<Exec>(contest, n); });
    add_contest(on, "gather nearby", size, "SoA", [=](Contest& contest) { run_gather<Exec>(contest, n, 256); });
    add_contest(on, "gather at random", size, "SoA", [=](Contest& contest) { run_gather<Exec>(contest, n, n); });
  });
}

}  // namespace perf

// Fills, random fills, broadcasts and changes of layout, on Views.

#include <array>
#include <weft/broadcast.hpp>
#include <weft/copy.hpp>
#include <weft/fill.hpp>

#include "common.hpp"
#include "eigen_tensor.hpp"
#include "random_peers.hpp"

namespace perf {

template <class Exec>
void run_fill(Contest& contest, index_t n) {
  const auto out = allocate<Kokkos::View<double*, Exec>>(n);
  contest.run(
      backend<Exec>().write, 8.0 * static_cast<double>(n),
      {{"weft", [=] { weft::fill(Exec(), out, 0.3); }}, {"Kokkos", [=] { Kokkos::deep_copy(Exec(), out, 0.7); }}});
  contest.check(holds_for_all<Exec>(
      n, KOKKOS_LAMBDA(index_t i) { return out(i) == 0.3; }));
}

template <class Exec, class Layout, class Distribution>
void run_random(Contest& contest, index_t rows, index_t cols, Distribution distribution) {
  using T = typename Distribution::value_type;
  const auto out = allocate<Kokkos::View<T**, Layout, Exec>>(rows, cols);
  std::vector<Entrant> entrants{{"weft", [=] { weft::fill_random(Exec(), out, distribution, {.seed = 1}); }}};
  add_random_peers<Exec>(entrants, out.data(), rows * cols, distribution);
  contest.run(backend<Exec>().write, static_cast<double>(rows * cols * sizeof(T)), entrants);
  contest.check(holds_for_all<Exec>(
      rows * cols / 101, KOKKOS_LAMBDA(index_t sampled) {
        const index_t k = 101 * sampled;
        return Kokkos::abs(out(k / cols, k % cols) - weft::draw(distribution, {.seed = 1}, k)) < 1e-6;
      }));
}

template <class In, class Out>
struct ByRemainders {
  In in;
  Out out;
  KOKKOS_FUNCTION float at(int i, int j, int k, int l) const {
    return in(i % in.extent_int(0), j % in.extent_int(1), k % in.extent_int(2), l % in.extent_int(3));
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, int l) const { out(i, j, k, l) = at(i, j, k, l); }
};

/// The shapes list the fastest-varying extent first.
template <class Exec, class Layout>
void run_broadcast(Contest& contest, int rank, const Shape& extents, const Shape& repeats) {
  using Tensor = Kokkos::View<float****, Layout, Exec>;
  constexpr bool left = std::is_same_v<Layout, Left>;
  const auto ordered = [](const Shape& s) { return left ? s : Shape{s[3], s[2], s[1], s[0]}; };
  const auto in = std::apply([](auto... each) { return allocate<Tensor>(each...); }, ordered(extents));
  randomize<Exec>(in, 1);
  const Tensor out = weft::broadcast(Exec(), in, ordered(repeats));
  const ByRemainders<Tensor, Tensor> plain{in, out};
  constexpr auto order = left ? Kokkos::Iterate::Left : Kokkos::Iterate::Right;
  const Kokkos::MDRangePolicy<Exec, Kokkos::Rank<4, order, order>> all(
      {0, 0, 0, 0}, {out.extent(0), out.extent(1), out.extent(2), out.extent(3)});
  std::vector<Entrant> entrants{{"weft", [=] { weft::broadcast(Exec(), in, out); }},
                                {"Kokkos MDRange", [=] { Kokkos::parallel_for(all, plain); }}};
  if (!on_gpu<Exec>)
    entrants.push_back(eigen_broadcast(in.data(), out.data(), rank, extents, repeats, Exec().concurrency()));
  contest.run(backend<Exec>().write, 4.0 * static_cast<double>(in.size() + out.size()), entrants);
  weft::fill(Exec(), out, 2);
  weft::broadcast(Exec(), in, out);
  contest.check(holds_for_all<Exec>(
      static_cast<index_t>(out.size()) / 101, KOKKOS_LAMBDA(index_t sampled) {
        int index[4];
        for (int r = 0, rest = static_cast<int>(101 * sampled); r < 4; rest /= out.extent_int(r++))
          index[r] = rest % out.extent_int(r);
        return out(index[0], index[1], index[2], index[3]) == plain.at(index[0], index[1], index[2], index[3]);
      }));
}

std::string shape_text(const Shape& shape, int rank) {
  std::string text;
  for (int r = 0; r < rank; ++r) text.append(r > 0 ? "," : "").append(count_text(shape[r]));
  return text;
}

template <class Exec>
void add_broadcasts() {
  struct Case {
    int rank;
    Shape extents;
    Shape repeats;
  };
  // Each result has about a gigabyte, or a share of one: the last axis shrinks.
  const index_t shrink = 16 / backend<Exec>().fitted(16, 4, index_t{80} << 20);
  for (const Case& c :
       {Case{4, {32, 48, 40, 56}, {2, 3, 1, 16 / shrink}}, Case{4, {2, 3, 5, 7}, {8, 24, 64, 128 / shrink}},
        Case{2, {3, (1 << 20) / shrink, 1, 1}, {64, 1, 1, 1}}, Case{2, {16384, 1, 1, 1}, {1, 16384 / shrink, 1, 1}},
        Case{2, {1, 16384 / shrink, 1, 1}, {16384, 1, 1, 1}}}) {
    const std::string size = shape_text(c.extents, c.rank) + " by " + shape_text(c.repeats, c.rank);
    add_contest(backend<Exec>(), "broadcast", size, "Left",
                [=](Contest& contest) { run_broadcast<Exec, Left>(contest, c.rank, c.extents, c.repeats); });
    add_contest(backend<Exec>(), "broadcast", size, "Right",
                [=](Contest& contest) { run_broadcast<Exec, Right>(contest, c.rank, c.extents, c.repeats); });
  }
}

template <class Exec, class From, class To>
void run_layout_change(Contest& contest, index_t rows, index_t cols) {
  const auto src = allocate<Kokkos::View<double**, From, Exec>>(rows, cols);
  const auto dst = allocate<Kokkos::View<double**, To, Exec>>(rows, cols);
  randomize<Exec>(src, 1);
  contest.run(
      backend<Exec>().copy, 16.0 * static_cast<double>(rows * cols),
      {{"weft", [=] { weft::copy(Exec(), src, dst); }}, {"Kokkos", [=] { Kokkos::deep_copy(Exec(), dst, src); }}});
  weft::fill(Exec(), dst, 2);
  weft::copy(Exec(), src, dst);
  contest.check(holds_for_all<Exec>(
      rows * cols / 7, KOKKOS_LAMBDA(index_t sampled) {
        return dst(7 * sampled / cols, 7 * sampled % cols) == src(7 * sampled / cols, 7 * sampled % cols);
      }));
}

void add_views() {
  on_each_backend([]<class Exec>(const Exec& /*exec*/) {
    const Backend& on = backend<Exec>();
    const index_t n = on.fitted(index_t{1} << 28, index_t{1} << 25, 16);
    const index_t rows = n / 4;
    const std::string size = count_text(n);
    const std::string by_three = count_text(rows) + " x 3";
    add_contest(on, "fill", size, "vector", [=](Contest& contest) { run_fill<Exec>(contest, n); });

    const weft::Uniform<double> unit;
    add_contest(on, "fill_random", size, "vector",
                [=](Contest& contest) { run_random<Exec, Left>(contest, n, 1, unit); });
    add_contest(on, "fill_random", by_three, "Left",
                [=](Contest& contest) { run_random<Exec, Left>(contest, rows, 3, unit); });
    add_contest(on, "fill_random", by_three, "Right",
                [=](Contest& contest) { run_random<Exec, Right>(contest, rows, 3, unit); });
    add_contest(on, "fill_random float", size, "vector",
                [=](Contest& contest) { run_random<Exec, Left>(contest, n, 1, weft::Uniform<float>{}); });
    add_contest(on, "fill_random normal", size, "vector",
                [=](Contest& contest) { run_random<Exec, Left>(contest, n, 1, weft::Normal<double>{}); });

    add_broadcasts<Exec>();

    const index_t order = on.fitted_order(16384, 4096, 16);
    for (const Shape& shape : {Shape{rows, 3}, Shape{order, order}, Shape{order - 3, order - 3}}) {
      const std::string extents = count_text(shape[0]) + " x " + count_text(shape[1]);
      add_contest(on, "copy", extents, "Left to Right",
                  [=](Contest& contest) { run_layout_change<Exec, Left, Right>(contest, shape[0], shape[1]); });
      add_contest(on, "copy", extents, "Right to Left",
                  [=](Contest& contest) { run_layout_change<Exec, Right, Left>(contest, shape[0], shape[1]); });
    }
  });
}

}  // namespace perf

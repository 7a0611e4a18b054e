// The families that write a whole View: fill, fill_random, copy and broadcast.

#include <weft/broadcast.hpp>
#include <weft/copy.hpp>
#include <weft/fill.hpp>

#include "eigen_tensor.hpp"
#include "random_peers.hpp"
#include "survey/tensor.hpp"

namespace perf {

template <class Body>
std::string with_element(Dice& dice, const Body& body) {
  return dice.with_one_of<std::uint8_t, std::uint16_t, float, double, Kokkos::complex<double>>(body);
}

template <class Exec>
void randomize_bytes(Dice& dice, const Tensor& tensor) {
  const Kokkos::View<std::uint8_t*, Exec> bytes(reinterpret_cast<std::uint8_t*>(tensor.data),
                                                tensor.span * tensor.element_bytes);
  weft::fill_random(Exec(), bytes, weft::Uniform<std::uint8_t>{0, 255}, {.seed = dice.below(1 << 30)});
}

struct Repeats {
  Tensor in, out;
  KOKKOS_FUNCTION bool operator()(index_t position) const {
    const Tensor::Index index = out.index_of(position);
    bool same = true;
    for (index_t b = 0; b < out.element_bytes; ++b) same = same && out.at(index)[b] == in.at(index)[b];
    return same;
  }
};

/// As a careful user would write it: a task for each stretch of a line of the output.
template <class T>
Entrant plain_lines(const Tensor& in, const Tensor& out) {
  constexpr index_t stretch = 4096;
  const index_t axis = out.axes[0];
  const index_t stretches = weft::detail::ceil_div(out.extent[axis], stretch);
  return kokkos_loop<Host>("plain Kokkos", out.size() / out.extent[axis] * stretches, [=](index_t task) {
    Tensor::Index index{};
    for (index_t r = 1, rest = task / stretches; r < out.rank; rest /= out.extent[out.axes[r++]])
      index[out.axes[r]] = rest % out.extent[out.axes[r]];
    const T* from = reinterpret_cast<const T*>(in.at(index));
    T* to = reinterpret_cast<T*>(out.at(index));
    const index_t period = in.extent[axis];
    const index_t step = in.stride[axis];
    const index_t first = task % stretches * stretch;
    const index_t end = std::min(out.extent[axis], first + stretch);
    if (period == 1) return std::fill(to + first, to + end, T(*from));
    for (index_t k = first, phase = first % period; k < end; k += period - phase, phase = 0) {
      const index_t count = std::min(end - k, period - phase);
      if (step == 1) std::copy_n(from + phase, count, to + k);
      for (index_t j = 0; j < count && step != 1; ++j) to[k + j] = from[(phase + j) * step];
    }
  });
}

template <class Exec, class T>
void run_repeat(Contest& contest, const Tensor& in, const Tensor& out, std::vector<Entrant> entrants) {
  if constexpr (!on_gpu<Exec>) entrants.push_back(plain_lines<T>(in, out));
  contest.run(contest.backend().copy, in.bytes() + out.bytes(), entrants);
  out.spoil(contest);
  entrants[0].call();
  contest.check(holds_at_samples<Exec>(out.size(), Repeats{in, out}));
}

struct Fills {
  template <class Exec>
  static std::string run(Dice& dice, Contest& contest) {
    return with_element(dice, [&]<class T>(T /*element*/) {
      const index_t rank = 1 + dice.below(4);
      const Extents extents = draw_extents(dice, rank, dice.bytes() / sizeof(T));
      std::string shape = text(type_text<T>(), ' ', text_of(extents));
      const Tensor out(dice, contest, sizeof(T), extents, Order::Any, shape);
      std::string unused;
      const Tensor value(dice, contest, sizeof(T), Extents(rank, 1), Order::ColumnMajor, unused);
      Kokkos::deep_copy(Kokkos::View<T, Exec>(reinterpret_cast<T*>(value.data)), T(3));
      run_repeat<Exec, T>(contest, value, out,
                          {{"weft", [view = out.view<Exec, T>()] { weft::fill(Exec(), view, T(3)); }}});
      return shape;
    });
  }
};

struct Copies {
  template <class T, int Rank>
  static Entrant by_kokkos(const Tensor& in, const Tensor& out) {
    return {"Kokkos", [=] { Kokkos::deep_copy(Host(), out.view<Host, T, Rank>(), in.view<Host, T, Rank>()); }};
  }

  template <class Exec>
  static std::string run(Dice& dice, Contest& contest) {
    return with_element(dice, [&]<class T>(T /*element*/) {
      const index_t rank = 2 + dice.below(3);
      const Extents extents = draw_extents(dice, rank, dice.bytes() / 2 / sizeof(T));
      std::string shape = text(type_text<T>(), ' ', text_of(extents));
      const Tensor in(dice, contest, sizeof(T), extents, Order::Any, shape);
      const Order order = dice.one_in(4) ? Order::Any : in.axes[0] == 0 ? Order::RowMajor : Order::ColumnMajor;
      const Tensor out(dice, contest, sizeof(T), extents, order, shape += " to");
      randomize_bytes<Exec>(dice, in);
      std::vector<Entrant> entrants{
          {"weft", [from = in.view<Exec, T>(), to = out.view<Exec, T>()] { weft::copy(Exec(), from, to); }}};
      if constexpr (!on_gpu<Exec>)
        entrants.push_back((rank == 2 ? by_kokkos<T, 2> : rank == 3 ? by_kokkos<T, 3> : by_kokkos<T, 4>)(in, out));
      run_repeat<Exec, T>(contest, in, out, entrants);
      return shape;
    });
  }
};

struct Broadcasts {
  /// Eigen takes floats without gaps, of one order.
  static void add_eigen(std::vector<Entrant>& entrants, const Tensor& in, const Tensor& out) {
    Shape extents{1, 1, 1, 1};
    Shape repeats{1, 1, 1, 1};
    if (out.element_bytes != sizeof(float) || out.rank > 4 || in.span != in.size() || out.span != out.size()) return;
    for (int r = 0; r < out.rank; ++r) {
      if (in.axes[r] != out.axes[r]) return;
      extents[r] = in.extent[out.axes[r]];
      repeats[r] = out.extent[out.axes[r]] / extents[r];
    }
    entrants.push_back(eigen_broadcast(reinterpret_cast<float*>(in.data), reinterpret_cast<float*>(out.data),
                                       out.rank > 2 ? 4 : 2, extents, repeats, Host().concurrency()));
  }

  template <class Exec>
  static std::string run(Dice& dice, Contest& contest) {
    return with_element(dice, [&]<class T>(T /*element*/) -> std::string {
      const index_t rank = 1 + dice.below(Tensor::max_rank);
      Extents extents = draw_extents(dice, rank, dice.bytes() / sizeof(T));
      Extents periods;
      Extents repeats;
      double bytes = sizeof(T);
      for (index_t& n : extents) {
        periods.push_back(dice.one_in(4) ? 1 : dice.one_in(3) ? n : dice.extent(1, n));
        repeats.push_back(weft::detail::ceil_div(n, periods.back()));
        bytes *= static_cast<double>(n = periods.back() * repeats.back());
      }
      if (bytes > 1.5 * dice.max_bytes()) return {};
      const Order order = dice.pick({Order::ColumnMajor, Order::RowMajor});
      std::string shape = text(type_text<T>(), ' ', text_of(periods));
      const Tensor in(dice, contest, sizeof(T), periods, dice.one_in(5) ? Order::Any : order, shape);
      const Tensor out(dice, contest, sizeof(T), extents, order, shape += " times " + text_of(repeats));
      randomize_bytes<Exec>(dice, in);
      std::vector<Entrant> entrants{
          {"weft", [from = in.view<Exec, T>(), to = out.view<Exec, T>()] { weft::broadcast(Exec(), from, to); }}};
      if (!on_gpu<Exec>) add_eigen(entrants, in, out);
      run_repeat<Exec, T>(contest, in, out, entrants);
      return shape;
    });
  }
};

template <class Distribution>
struct IsDrawn {
  using T = typename Distribution::value_type;
  Tensor out;
  Distribution distribution;
  weft::Rng rng;
  KOKKOS_FUNCTION bool operator()(index_t position) const {
    const T value = *reinterpret_cast<const T*>(out.at(out.index_of(position)));
    return Kokkos::abs(value - weft::draw(distribution, rng, position)) < 1e-5;
  }
};

template <class Exec, class Distribution>
std::string run_random(Dice& dice, Contest& contest, const Distribution& distribution, index_t rank) {
  using T = typename Distribution::value_type;
  const Extents extents = draw_extents(dice, rank, dice.bytes() / sizeof(T));
  std::string shape = text(type_text<T>(), ' ', text_of(extents));
  const Tensor out(dice, contest, sizeof(T), extents, Order::Any, shape);
  const weft::Rng rng{.seed = dice.below(1 << 30), .offset = dice.shift()};
  std::vector<Entrant> entrants{
      {"weft", [=, view = out.view<Exec, T>()] { weft::fill_random(Exec(), view, distribution, rng); }}};
  // The peers start at the next aligned address.
  const index_t skipped = (32 - weft::detail::misalignment(out.data, 32)) % 32 / sizeof(T);
  add_random_peers<Exec>(entrants, reinterpret_cast<T*>(out.data) + skipped, out.size() - skipped, distribution);
  contest.run(contest.backend().write, out.bytes(), entrants);
  contest.check(holds_at_samples<Exec>(out.size(), IsDrawn<Distribution>{out, distribution, rng}));
  return text(shape, " offset ", std::uint64_t{rng.offset});
}

struct UniformFills {
  template <class Exec>
  static std::string run(Dice& dice, Contest& contest) {
    return dice.with_one_of<float, double, std::int32_t>([&]<class T>(T /*element*/) {
      return run_random<Exec>(dice, contest, weft::Uniform<T>{0, 100}, 1 + dice.below(3));
    });
  }
};

template <class... Distributions>
struct ContiguousFills {
  template <class Exec>
  static std::string run(Dice& dice, Contest& contest) {
    return dice.with_one_of<Distributions...>(
        [&](const auto& distribution) { return run_random<Exec>(dice, contest, distribution, 1); });
  }
};

std::vector<Family> tensor_families() {
  constexpr Goal rearranges{Measure::CopyShare, 0.8, 0.35};
  constexpr Goal ahead_of_curand{Measure::PeerRatio, 1.05, 0.95};
  return {{"fill", {Measure::WriteShare, 0.85, 0.6}, 150, on_its_backend<Fills>},
          {"fill_random", {Measure::WriteShare, 0.65, 0.4}, 120, on_its_backend<UniformFills>},
          {"uniform floats", ahead_of_curand, 15, on_its_backend<ContiguousFills<weft::Uniform<float>>>},
          {"normal values", ahead_of_curand, 18,
           on_its_backend<ContiguousFills<weft::Normal<float>, weft::Normal<double>>>},
          {"copy", rearranges, 240, on_its_backend<Copies>},
          {"broadcast", {Measure::WriteShare, rearranges.mean, rearranges.worst}, 240, on_its_backend<Broadcasts>}};
}

}  // namespace perf

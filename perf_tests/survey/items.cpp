// The families on sequences of items, which are Views or Records: searches, selection, changes of layout and cross.

#include <Kokkos_StdAlgorithms.hpp>
#include <weft/copy.hpp>
#include <weft/cross.hpp>
#include <weft/fill.hpp>
#include <weft/for_each.hpp>
#include <weft/search.hpp>
#include <weft/select.hpp>

#include "survey/tensor.hpp"

namespace perf {

constexpr index_t sector_bytes = 32;
constexpr std::array<index_t, 6> field_bytes{8, 8, 8, 2, 4, 8};

/// The bytes of a Particle in a layout.
template <class Layout>
constexpr double stored_bytes = std::is_same_v<Layout, weft::AoS> ? sizeof(Particle) : 38;

template <class Body>
std::string with_layout(Dice& dice, const Body& body) {
  return dice.with_one_of<weft::SoA, weft::AoS, weft::AoSoA<32>>(body);
}

/// Half are a subrange of a longer container. `shape` gains the layout and the first record.
template <class Exec, class Layout>
auto draw_particles(Dice& dice, Contest& contest, index_t n, std::string& shape) {
  using Particles = weft::Records<Particle, Layout, Exec>;
  const index_t first = dice.one_in(2) ? dice.below(40) : 0;
  const Particles all(contest.memory<std::byte>(Particles::required_bytes(first + n)), first + n);
  shape += text(' ', layout_name<Layout>(), '@', first);
  return weft::subrange(all, first, first + n);
}

template <class Exec, class T>
auto draw_sequence(Dice& dice, Contest& contest, index_t n, index_t stride, std::string& shape) {
  const index_t shift = dice.shift();
  shape += text(" stride ", stride, '@', shift);
  return Kokkos::View<T*, Kokkos::LayoutStride, Exec>(contest.memory<T>(shift + n * stride) + shift,
                                                      Kokkos::LayoutStride(n, stride));
}

struct SameItem {
  template <class T>
  requires std::is_arithmetic_v<T> KOKKOS_FUNCTION bool operator()(T a, T b) const { return a == b; }
  KOKKOS_FUNCTION bool operator()(weft::Row<const Particle> a, weft::Row<const Particle> b) const {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.colour == b.colour && a.value == b.value && a.py == b.py;
  }
};

template <class First, class Second>
struct SameItems {
  First a;
  Second b;
  KOKKOS_FUNCTION bool operator()(index_t i) const {
    return SameItem{}(weft::detail::element(a, i), weft::detail::element(b, i));
  }
};

template <class Src, class Dst>
struct CopyItem {
  Src src;
  Dst dst;
  KOKKOS_FUNCTION void operator()(index_t i) const { weft::detail::element(dst, i) = weft::detail::element(src, i); }
};

/// The only hit is the last item.
struct ViewSearches {
  template <class Exec>
  static std::string run(Dice& dice, Contest& contest) {
    return dice.with_one_of<std::uint8_t, std::uint16_t, float, double>([&]<class T>(T /*element*/) {
      // Each sector holds an element, so all are needed.
      const auto draw_stride = [&] { return 1 + dice.below(std::min<index_t>(8, sector_bytes / sizeof(T))); };
      const bool two_inputs = dice.one_in(2);
      const index_t stride_a = dice.one_in(4) ? 1 : draw_stride();
      const index_t stride_b = !two_inputs ? 0 : dice.one_in(2) ? stride_a : draw_stride();
      const auto n = static_cast<index_t>(dice.bytes() / sizeof(T) / (stride_a + stride_b));
      std::string shape = text(two_inputs ? "mismatch " : "find ", type_text<T>(), ' ', n);
      const auto a = draw_sequence<Exec, T>(dice, contest, n, stride_a, shape);
      const auto b = two_inputs ? draw_sequence<Exec, T>(dice, contest, n, stride_b, shape) : a;
      constexpr T absent = 100;
      weft::fill_random(Exec(), a, weft::Uniform<T>{0, absent}, {});
      if (two_inputs) weft::copy(Exec(), a, b);
      weft::fill(Exec(), Kokkos::subview(a, n - 1), absent);

      bool all_right = true;
      const auto entrant = [&](const char* name, const std::function<index_t()>& search) {
        return Entrant{name, [&all_right, search, n] { all_right = search() == n - 1 && all_right; }};
      };
      std::vector<Entrant> entrants{entrant(
          "weft", [&] { return two_inputs ? weft::mismatch(Exec(), a, b) : weft::find(Exec(), a, T(absent)); })};
      if constexpr (!on_gpu<Exec>) {
        namespace kokkos = Kokkos::Experimental;
        entrants.push_back(entrant("Kokkos", [&] {
          return (two_inputs ? kokkos::mismatch(Exec(), a, b).first : kokkos::find(Exec(), a, T(absent))) -
                 kokkos::begin(a);
        }));
      }
      contest.run(contest.backend().read, static_cast<double>(n * (stride_a + stride_b) * sizeof(T)), entrants);
      contest.check(all_right);
      return shape;
    });
  }
};

template <bool Searches>
struct PairsOfRecords {
  template <class Exec, class First, class Second>
  static std::string run_on(Dice& dice, Contest& contest) {
    constexpr double bytes_each = stored_bytes<First> + stored_bytes<Second>;
    const auto n = static_cast<index_t>(dice.bytes() / bytes_each);
    std::string shape = text(n);
    const auto a = draw_particles<Exec, First>(dice, contest, n, shape);
    const auto b = draw_particles<Exec, Second>(dice, contest, n, shape);
    const SameItems<decltype(a), decltype(b)> same{a, b};
    weft::for_each("set", Exec(), a, SetRandom{});
    weft::copy(Exec(), a, b);
    bool all_right = holds_at_samples<Exec>(n, same);
    std::vector<Entrant> entrants;
    if constexpr (Searches) {
      weft::fill(Exec(), weft::subrange(b, n - 1, n), Particle{});
      entrants.push_back({"weft", [&] { all_right = weft::mismatch(Exec(), a, b) == n - 1 && all_right; }});
      if constexpr (!on_gpu<Exec>)
        entrants.push_back({"plain Kokkos", [&] { all_right = !holds_for_all<Exec>(n, same) && all_right; }});
    } else {
      entrants.push_back({"weft", [&] { weft::copy(Exec(), a, b); }});
      if constexpr (!on_gpu<Exec>)
        entrants.push_back(kokkos_loop<Exec>("plain Kokkos", n, CopyItem<decltype(a), decltype(b)>{a, b}));
    }
    contest.run(contest.backend().copy, bytes_each * static_cast<double>(n), entrants);
    contest.check(all_right);
    return shape;
  }

  template <class Exec>
  static std::string run(Dice& dice, Contest& contest) {
    return with_layout(dice, [&]<class First>(First /*layout*/) {
      return with_layout(dice,
                         [&]<class Second>(Second /*layout*/) { return run_on<Exec, First, Second>(dice, contest); });
    });
  }
};

/// Keys are uniform below a billion.
struct KeyIsBelow {
  std::int32_t limit;
  bool wanted = true;

  template <class T>
  requires std::is_arithmetic_v<T> KOKKOS_FUNCTION bool operator()(T key) const {
    return (key < static_cast<T>(limit)) == wanted;
  }
  KOKKOS_FUNCTION bool operator()(weft::Row<const Particle> p) const { return (*this)(p.value); }
};

template <bool Removes>
struct Selections {
  /// `draw()` gives a sequence of n items.
  template <class Exec, class Items, class Draw>
  static void run_on(Contest& contest, const Items& src, index_t n, double keep, double bytes, const Draw& draw) {
    const Items dst = draw();
    const Items by_peer = draw();
    const KeyIsBelow keeps{static_cast<std::int32_t>(1e9 * keep)};
    index_t count = 0;
    index_t scanned = 0;
    const auto scan = [&](const Items& from) {
      Kokkos::parallel_scan(Range<Exec>(0, n), ScanAndCopy<Items, Items, KeyIsBelow>{from, by_peer, keeps}, scanned);
    };
    if constexpr (Removes) {
      const auto scan_and_return = [&] {
        scan(dst);
        Kokkos::parallel_for(Range<Exec>(0, scanned), CopyItem<Items, Items>{by_peer, dst});
      };
      contest.run(contest.backend().copy, bytes,
                  {{"weft",
                    [&] {
                      count = weft::remove_if(Exec(), dst, KeyIsBelow{keeps.limit, false});
                    }},
                   {"Kokkos scan", scan_and_return}},
                  [&] { weft::copy(Exec(), src, dst); });
    } else {
      contest.run(
          contest.backend().copy, bytes,
          {{"weft", [&] { count = weft::copy_if(Exec(), src, dst, keeps); }}, {"Kokkos scan", [&] { scan(src); }}});
    }
    scan(src);
    contest.check(count == scanned && holds_for_all<Exec>(count, SameItems<Items, Items>{dst, by_peer}));
  }

  template <class Exec>
  static std::string run(Dice& dice, Contest& contest) {
    const double keep = dice.pick({0.01, 0.1, 0.5, 0.9, 0.99});
    std::string shape = text("keep ", keep, " of ");
    if (dice.one_in(2)) {
      return dice.with_one_of<float, double>([&]<class T>(T /*element*/) {
        const double bytes_each = sizeof(T) * (1 + keep);
        const auto n = static_cast<index_t>(dice.bytes() / bytes_each);
        shape += text(n, ' ', type_text<T>());
        const auto draw = [&] { return draw_sequence<Exec, T>(dice, contest, n, 1, shape); };
        const auto src = draw();
        weft::fill_random(Exec(), src, weft::Uniform<T>{0, 1e9}, {});
        run_on<Exec>(contest, src, n, keep, bytes_each * static_cast<double>(n), draw);
        return shape;
      });
    }
    return with_layout(dice, [&]<class Layout>(Layout /*layout*/) {
      // The keys are read, and the sectors that hold a kept record. In AoS the keys are in four sectors of five.
      const auto in_needed_sectors = [&](index_t bytes) {
        return bytes * (1 - std::pow(1 - keep, sector_bytes / bytes));
      };
      double read = sizeof(Particle::value) - in_needed_sectors(sizeof(Particle::value));
      for (const index_t bytes : field_bytes) read += in_needed_sectors(bytes);
      if (std::is_same_v<Layout, weft::AoS>) read = sizeof(Particle) * (0.8 + 0.2 * keep);
      const double bytes_each = read + keep * stored_bytes<Layout>;
      const auto n = static_cast<index_t>(std::min(dice.bytes() / bytes_each, 2 * dice.max_bytes() / sizeof(Particle)));
      shape += text(n);
      const auto draw = [&] { return draw_particles<Exec, Layout>(dice, contest, n, shape); };
      const auto src = draw();
      weft::for_each("set", Exec(), src, SetRandom{});
      run_on<Exec>(contest, src, n, keep, bytes_each * static_cast<double>(n), draw);
      return shape;
    });
  }
};

template <class Rows>
struct PlainCross {
  Rows a, b, r;
  KOKKOS_FUNCTION auto component(index_t i, int c) const {
    return a(i, (c + 1) % 3) * b(i, (c + 2) % 3) - a(i, (c + 2) % 3) * b(i, (c + 1) % 3);
  }
  KOKKOS_FUNCTION void operator()(index_t i) const {
    const typename Rows::value_type product[] = {component(i, 0), component(i, 1), component(i, 2)};
    for (int c = 0; c < 3; ++c) r(i, c) = product[c];
  }
};

template <class Rows>
struct IsCrossProduct : PlainCross<Rows> {
  KOKKOS_FUNCTION bool operator()(index_t k) const {
    constexpr auto epsilon = Kokkos::Experimental::epsilon_v<typename Rows::value_type>;
    return Kokkos::abs(this->r(k / 3, k % 3) - this->component(k / 3, static_cast<int>(k % 3))) <= 4 * epsilon;
  }
};

struct Crosses {
  template <class Exec, class Rows>
  static void run_on(Contest& contest, const Rows& a, const Rows& b, const Rows& r, bool in_place, double bytes) {
    const auto n = static_cast<index_t>(a.extent(0));
    randomize<Exec>(a, 1);
    randomize<Exec>(b, 2);
    const PlainCross<Rows> plain{in_place ? r : a, b, r};
    contest.run(contest.backend().copy, bytes,
                {{"weft", [&] { weft::cross(Exec(), plain.a, b, r); }}, kokkos_loop<Exec>("plain Kokkos", n, plain)},
                [&] { randomize<Exec>(r, 1); });
    contest.check(holds_at_samples<Exec>(3 * n, IsCrossProduct<Rows>{{a, b, r}}));
  }

  template <class Exec>
  static std::string run(Dice& dice, Contest& contest) {
    const bool in_place = dice.one_in(4);
    const double bytes = dice.bytes();
    std::string shape = in_place ? "in place " : "";
    if (dice.one_in(4)) {
      return dice.with_one_of<weft::SoA, weft::AoSoA<32>>([&]<class Layout>(Layout /*layout*/) {
        const auto n = static_cast<index_t>(bytes / 9 / sizeof(double));
        shape += text(n);
        const auto draw = [&] { return xyz(draw_particles<Exec, Layout>(dice, contest, n, shape)); };
        const std::array rows{draw(), draw(), draw()};
        run_on<Exec>(contest, rows[0], rows[1], rows[2], in_place, bytes);
        return shape;
      });
    }
    return dice.with_one_of<float, double>([&]<class T>(T /*element*/) {
      const Extents extents{static_cast<index_t>(bytes / 9 / sizeof(T)), 3};
      const Order order = dice.pick({Order::ColumnMajor, Order::RowMajor, Order::Any});
      shape += text(type_text<T>(), ' ', text_of(extents));
      const auto draw = [&] { return Tensor(dice, contest, sizeof(T), extents, order, shape).view<Exec, T, 2>(); };
      const std::array rows{draw(), draw(), draw()};
      run_on<Exec>(contest, rows[0], rows[1], rows[2], in_place, bytes);
      return shape;
    });
  }
};

std::vector<Family> item_families() {
  constexpr Goal selects{Measure::CopyShare, 0.75, 0.55};
  return {{"copy of records", {Measure::CopyShare, 0.8, 0.35}, 60, on_its_backend<PairsOfRecords<false>>},
          {"search of Views", near_copy_rate, 120, on_its_backend<ViewSearches>},
          {"search of records", near_copy_rate, 45, on_its_backend<PairsOfRecords<true>>},
          {"cross", near_copy_rate, 60, on_its_backend<Crosses>},
          {"copy_if", selects, 60, on_its_backend<Selections<false>>},
          {"remove_if", selects, 60, on_its_backend<Selections<true>>}};
}

}  // namespace perf

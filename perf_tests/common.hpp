#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <type_traits>
#include <weft/random.hpp>
#include <weft/records.hpp>

#include "contest.hpp"

namespace perf {

using Host = Kokkos::DefaultHostExecutionSpace;
using Left = Kokkos::LayoutLeft;
using Right = Kokkos::LayoutRight;

template <class Exec>
inline constexpr bool on_gpu = !std::is_same_v<Exec, Host>;

template <class Exec>
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<index_t>>;

template <class Exec>
const Backend& backend();

/// Calls `add(Exec())` for the GPU, if there is one, and for the host.
template <class Add>
void on_each_backend(const Add& add) {
  if constexpr (on_gpu<Kokkos::DefaultExecutionSpace>) add(Kokkos::DefaultExecutionSpace());
  add(Host());
}

/// Calls `body(Exec())` for that one.
template <class Body>
void on_backend(const Backend& backend, const Body& body) {
  on_each_backend([&]<class Exec>(const Exec& exec) {
    if (on_gpu<Exec> == backend.is_gpu) body(exec);
  });
}

void add_cross();
void add_views();
void add_records();
void add_particles();
void add_sums();
void add_meshes();
void add_neighbours();
void add_search();

template <class Layout>
std::string layout_name(bool of_records = true) {
  if constexpr (std::is_same_v<Layout, Left>) {
    return of_records ? "SoA" : "Left";
  } else if constexpr (std::is_same_v<Layout, Right>) {
    return of_records ? "AoS" : "Right";
  } else {
    return "AoSoA<" + std::to_string(Layout::width) + ">";
  }
}

struct Particle {
  double x, y, z;
  std::uint16_t colour;
  std::int32_t value;
  double* py;
};
WEFT_RECORD(Particle, x, y, z, colour, value, py);

template <class R>
auto xyz(const R& particles) {
  return weft::fields<&Particle::x, &Particle::y, &Particle::z>(particles);
}

/// Gives each field of record i a value from one random fraction, which `value` holds in billionths.
struct SetRandom {
  template <class T>
  KOKKOS_FUNCTION void operator()(index_t i, const weft::Row<T>& row) const {
    const double u = weft::draw(weft::Uniform<double>{}, {}, i);
    const auto set = [&](auto& field, const auto& /*same field*/) {
      using Field = std::remove_reference_t<decltype(field)>;
      if constexpr (std::is_pointer_v<Field>) {
        field = &row.y;
      } else {
        field = static_cast<Field>(u * (sizeof(Field) < 4 ? 250 : 1e9));
      }
    };
    weft::detail::Schema<T>::weft_zip(set, row, row);
  }
};

template <class Exec, class Body>
Entrant kokkos_loop(const std::string& name, index_t n, const Body& body) {
  return {name, [=] { Kokkos::parallel_for(Range<Exec>(0, n), body); }};
}

/// `copy_if` as a user would write it for `parallel_scan`.
template <class Src, class Dst, class Predicate>
struct ScanAndCopy {
  Src src;
  Dst dst;
  Predicate keeps;
  KOKKOS_FUNCTION void operator()(index_t i, index_t& place, bool final) const {
    if (!keeps(weft::detail::element(src, i))) return;
    if (final) weft::detail::element(dst, place) = weft::detail::element(src, i);
    ++place;
  }
};

/// Not initialised, so that the first touch is a parallel one.
template <class View, class... Extents>
View allocate(Extents... extents) {
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, "data"), extents...);
}

template <class Exec, class View>
void randomize(const View& view, int seed) {
  weft::fill_random(Exec(), view, weft::Uniform<typename View::value_type>{-1, 1}, {.seed = seed});
}

template <class Holds>
struct CountFailures {
  Holds holds;
  KOKKOS_FUNCTION void operator()(index_t i, index_t& failures) const { failures += holds(i) ? 0 : 1; }
};

/// Whether `holds(i)` for each i below n, by Kokkos alone.
template <class Exec, class Holds>
bool holds_for_all(index_t n, const Holds& holds) {
  index_t failures = 0;
  Kokkos::parallel_reduce(Range<Exec>(0, n), CountFailures<Holds>{holds}, failures);
  return failures == 0;
}

/// For the status of a GPU's runtime and libraries, where 0 is success.
template <class Status>
void must_succeed(Status status) {
  if (status != 0)
    throw std::runtime_error("a library of the GPU failed with status " + std::to_string(static_cast<int>(status)));
}

}  // namespace perf

#pragma once

// How a call reads particles' positions, wraps them, and reports one that is outside its domain.

#include <weft/detail/sum/terms.hpp>
#include <weft/domain.hpp>

namespace weft::detail {

/// With 12 digits.
WEFT_COLD inline void say_real(Message& message, const char* before, double number) {
  message << before;
  if (number < 0) message << "-";
  number = Kokkos::abs(number);
  if (number == 0 || !Kokkos::isfinite(number))
    return void(message << (number == 0 ? "0" : number > 0 ? "inf" : "nan"));
  constexpr index_t first_digit = 100'000'000'000;
  int exponent = 11;
  for (; number >= 10 * first_digit - 0.5; ++exponent) number /= 10;
  for (; number < first_digit - 0.05; --exponent) number *= 10;
  const int point = exponent >= -4 && exponent < 12 ? exponent : 0;
  auto digits = static_cast<index_t>(std::rint(number));
  WEFT_UNROLL_BY(1)
  for (int place = Kokkos::max(point, 0); digits != 0 || place >= 0; --place) {
    message << (place == -1 ? "." : "") << (place > point ? 0 : digits / first_digit);
    if (place <= point) digits = digits % first_digit * 10;
  }
  if (point != exponent) message << "e" << exponent;
}

/// `rule` ends a sentence that starts "each position must".
WEFT_COLD inline void file_position(FaultReport* report, const char* routine, const char* rule, int axis, double value,
                                    double lower, double upper) {
  Message message(routine);
  message << "each position must " << rule;
  detail::say_real(message, ", and one is ", value);
  message << " on axis " << axis;
  detail::say_real(message, ", which runs from ", lower);
  detail::say_real(message, " to ", upper);
  FaultReport::file(report, message);
}

/// Whether x is in the domain as it is, and below its upper ends.
template <class Real, int Dimensions>
KOKKOS_FORCEINLINE_FUNCTION bool is_inside(const Domain<Real, Dimensions>& domain, const Vec<Real, Dimensions>& x) {
  bool is_within = true;
  detail::for_each_axis<Dimensions>([&](int a) { is_within &= x[a] >= domain.lower[a] && x[a] < domain.upper[a]; });
  return is_within;
}

/// Wraps x. Returns the first axis on which it is not in the domain even so, or -1.
template <class Real, int Dimensions>
KOKKOS_FORCEINLINE_FUNCTION int bring_inside(const Domain<Real, Dimensions>& domain, Vec<Real, Dimensions>& x) {
  if (detail::is_inside(domain, x)) return -1;
  const Vec<Real, Dimensions> wrapped = domain.wrap(x);
  WEFT_UNROLL
  for (int a = 0; a < Dimensions; ++a) {
    if (!(wrapped[a] >= domain.lower[a] && wrapped[a] <= domain.upper[a])) return a;
  }
  x = wrapped;
  return -1;
}

/// Wraps x, or files a fault and returns false.
template <class Real, int Dimensions>
KOKKOS_FORCEINLINE_FUNCTION bool bring_inside(const char* routine, FaultReport* report,
                                              const Domain<Real, Dimensions>& domain, Vec<Real, Dimensions>& x) {
  if (detail::is_inside(domain, x)) return true;
  Vec<Real, Dimensions> copy;
  detail::for_each_axis<Dimensions>([&](int a) { copy[a] = x[a]; });
  const int axis = detail::bring_inside(domain, copy);
  detail::for_each_axis<Dimensions>([&](int a) { x[a] = copy[a]; });
  if (axis < 0) return true;
  // A run-time index would move the arrays out of registers.
  WEFT_UNROLL
  for (int a = 0; a < Dimensions; ++a) {
    if (a == axis)
      detail::file_position(report, routine, "be finite and in the domain", a, copy[a], domain.lower[a],
                            domain.upper[a]);
  }
  return false;
}

/// Of positions: the static second extent, or 1 for a View of numbers of rank 1.
template <class Positions>
inline constexpr int dimensions_of = rank_of<Positions> == 1 ? 1 : static_width<Positions>;

template <class Exec, class Positions, class Real, int Dimensions>
constexpr auto require_positions() {
  static_assert(ViewLike<Positions> && dimensions_of<Positions> == Dimensions,
                "weft: the positions must be a field or a View, n x D, where D is static and is the domain's");
  static_assert(std::is_same_v<value_of<Positions>, Real>, "weft: the positions must have the domain's scalar");
  detail::require_reachable<Exec, Positions>();
}

template <class Operand, int Dimensions>
struct PositionReader {
  NumberMatrix<Operand> numbers;

  KOKKOS_FUNCTION index_t size() const { return numbers.rows(); }
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(index_t i) const {
    Vec<value_of<Operand>, Dimensions> x;
    detail::for_each_axis<Dimensions>([&](int a) { x[a] = numbers(i, a); });
    return x;
  }
};

template <class Positions>
auto read_positions(const Positions& x) {
  return PositionReader<decltype(detail::reader(x)), dimensions_of<Positions>>{detail::numbers_to_read(x)};
}

void require_axis(const char* routine, int axis, double lower, double upper, bool has_finite_length);

template <class Real, int Dimensions>
void require_domain(const char* routine, const Domain<Real, Dimensions>& domain) {
  for (int a = 0; a < Dimensions; ++a)
    detail::require_axis(routine, a, domain.lower[a], domain.upper[a],
                         std::isfinite(domain.upper[a] - domain.lower[a]));
}

/// On a host, throws unless `check(report, x)` holds for each position. A device's kernel checks each as it reads it.
template <class Exec, class Reader, class Check>
void require_each_position([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Reader& x,
                           [[maybe_unused]] const Check& check) {
  if constexpr (is_host<Exec>) {
    detail::with_fault_report<Exec>([&](FaultReport* report) {
      detail::host_ranges("weft::check_positions", exec, x.size(), 1, [&](index_t first, index_t last) {
        const Reader own = x;
        while (first < last && check(report, own(first))) ++first;
      });
    });
  }
}

}  // namespace weft::detail

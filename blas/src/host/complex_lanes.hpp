#pragma once

// One complex number of each of several members. The parts lie apart, so that a product needs no shuffle.

#include "blas/src/host/lanes.hpp"

namespace weft::blas::detail {

template <class Real>
struct ComplexLanes {
  /// The two parts double the chains of additions, and the registers that those take.
  static constexpr int count = 64 / sizeof(Real);
  using Part = MemberLanes<Real, count>;
  using Scalar = Kokkos::complex<Real>;

  Part re;
  Part im;

  ComplexLanes() = default;
  KOKKOS_FORCEINLINE_FUNCTION ComplexLanes(const Part& real, const Part& imaginary = Real(0))
      : re(real), im(imaginary) {}
  KOKKOS_FORCEINLINE_FUNCTION ComplexLanes(Real value) : re(value), im(0) {}
  KOKKOS_FORCEINLINE_FUNCTION ComplexLanes(const Scalar& value) : re(value.real()), im(value.imag()) {}

  KOKKOS_FORCEINLINE_FUNCTION ComplexLanes operator-() const { return {-re, -im}; }
  KOKKOS_FORCEINLINE_FUNCTION ComplexLanes operator+(const ComplexLanes& b) const { return {re + b.re, im + b.im}; }
  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const ComplexLanes& b) { *this = *this + b; }
  KOKKOS_FORCEINLINE_FUNCTION ComplexLanes operator/(const Part& b) const { return {re / b, im / b}; }
  KOKKOS_FORCEINLINE_FUNCTION ComplexLanes operator*(const ComplexLanes& b) const {
    ComplexLanes product(re * b.re, re * b.im);
    add_product(product.re, -im, b.im);
    add_product(product.im, im, b.re);
    return product;
  }

  /// For factors that all members share.
  KOKKOS_FORCEINLINE_FUNCTION bool operator==(const ComplexLanes& b) const { return re == b.re && im == b.im; }

  KOKKOS_FORCEINLINE_FUNCTION friend ComplexLanes select(const typename Part::Comparison& where, const ComplexLanes& a,
                                                         const ComplexLanes& b) {
    return {select(where, a.re, b.re), select(where, a.im, b.im)};
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Part abs1(const ComplexLanes& a) { return abs1(a.re) + abs1(a.im); }
  KOKKOS_FORCEINLINE_FUNCTION friend Part as_real(const ComplexLanes& a) { return a.re; }
  KOKKOS_FORCEINLINE_FUNCTION friend ComplexLanes real_part(const ComplexLanes& a) { return a.re; }

  KOKKOS_FORCEINLINE_FUNCTION friend ComplexLanes conjugate_if(bool conjugates, const ComplexLanes& a) {
    return {a.re, negated_if(conjugates, a.im)};
  }

  /// As a scalar's, and no member's result depends on its neighbours.
  KOKKOS_FORCEINLINE_FUNCTION friend ComplexLanes divide(const ComplexLanes& a, const ComplexLanes& b) {
    if (holds_for_all([&](int k) { return b.im.of[k] == 0; })) return a / b.re;
    const bool is_plain = holds_for_all([&](int k) { return has_plain_quotient(a[k], b[k]); });
    return is_plain ? plain_quotient(a, b) : divide_each(a, b);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator[](int k) const { return {re.of[k], im.of[k]}; }

  template <class Condition>
  KOKKOS_FORCEINLINE_FUNCTION static bool holds_for_all(const Condition& holds) {
    int holding = 0;
    for (int k = 0; k < count; ++k) holding += holds(k) ? 1 : 0;
    return holding == count;
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool has_plain_quotient(const Scalar& a, const Scalar& b) {
    return b.real() != 0 && b.imag() != 0 && is_moderate(a) && is_moderate(b);
  }

  KOKKOS_FORCEINLINE_FUNCTION static ComplexLanes plain_quotient(const ComplexLanes& a, const ComplexLanes& b) {
    const ComplexLanes conjugate(b.re, -b.im);
    return a * conjugate / (b * conjugate).re;
  }

  [[gnu::noinline]] KOKKOS_FUNCTION static ComplexLanes divide_each(const ComplexLanes& a, const ComplexLanes& b) {
    ComplexLanes quotient;
    for (int k = 0; k < count; ++k) {
      const Scalar own = has_plain_quotient(a[k], b[k]) ? plain_quotient(a[k], b[k])[0] : divide(a[k], b[k]);
      quotient.re.of[k] = own.real(), quotient.im.of[k] = own.imag();
    }
    return quotient;
  }
};

template <class Lanes>
requires requires { typename Lanes::Part; }
KOKKOS_FORCEINLINE_FUNCTION void add_product(Lanes& sum, const Lanes& a, const Lanes& b) {
  add_product(sum.re, a.re, b.re);
  add_product(sum.im, a.re, b.im);
  add_product(sum.re, -a.im, b.im);
  add_product(sum.im, a.im, b.re);
}

template <class Real>
struct RealOf<ComplexLanes<Real>> {
  using type = typename ComplexLanes<Real>::Part;
};

template <class T>
using LanesOf = std::conditional_t<is_complex<T>, ComplexLanes<typename RealOf<T>::type>, MemberLanes<T>>;

/// Whether members of so many slots can be staged, with a group of them in `bytes`.
template <class T>
bool fits_in_lanes(index_t slots, index_t bytes = max_cached_bytes) {
  return slots > 0 && slots <= bytes / bytes_of<LanesOf<T>>(1);
}

}  // namespace weft::blas::detail

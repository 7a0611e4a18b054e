#pragma once

// Cholesky's factor of a lower triangle or band, and what follows from it, by a team or one thread. Each member gets
// the result. A failure ends no loop, since thread groups that share barriers must keep in step.

#include <weft/lapack/detail/generic/failure.hpp>

namespace weft::lapack::detail {

/// Column by column.
template <class Where, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION index_t factor_block(const Where& where, const Matrix<Scalar>& a) {
  index_t info = 0;
  for_each_step(where, {0, a.cols}, [&](index_t j) {
    const Span column{j, a.end_row(j)};
    for_each_member(where, column, [&](index_t i) {
      Scalar rest = select(i == j, real_part(a(i, j)), a(i, j));
      const Scalar* own_row = a.data + a.row(i);
      const Scalar* pivot_row = a.data + a.row(j);
      index_t offset = a.col(a.first_col(i));
      Spacing::Walk walk = a.col.walk(a.first_col(i), 1);
      for_each_step(where, {a.first_col(i), j}, [&](index_t /*l*/) {
        add_product<Scalar>(rest, -own_row[offset], conjugate_if(true, pivot_row[offset]));
        offset += walk.next();
      });
      a(i, j) = rest;
    });
    barrier(where);
    const auto pivot = Kokkos::real(a(j, j));
    barrier(where);
    if (info == 0 && !(pivot > 0)) info = j + 1;
    const auto root = Kokkos::sqrt(pivot > 0 ? pivot : not_a_number<typename RealOf<Scalar>::type>());
    for_each_member(where, column, [&](index_t i) { a(i, j) = i == j ? Scalar(root) : a(i, j) / root; });
    barrier(where);
  });
  return info;
}

/// A task on one matrix.
template <class Element>
struct OnMatrix {
  static constexpr Grain grain = Grain::Whole;
  Matrix<Element> a;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(a.data);
  }
  KOKKOS_FUNCTION Pieces pieces() const { return {1, 1, a.diagonals()}; }
};

template <class Scalar>
struct Factorisation : OnMatrix<Scalar> {
  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION index_t operator()(const Where& where, index_t /*i*/, index_t /*j*/) const {
    return detail::factor_block(where, this->a);
  }
};

template <class Scalar>
struct LogDeterminant : OnMatrix<const Scalar> {
  KOKKOS_FUNCTION Pieces pieces() const { return {}; }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION typename RealOf<Scalar>::type operator()(const Where& where, index_t /*i*/,
                                                                       index_t /*j*/) const {
    double sum = 0;
    for_each_step(where, {0, this->a.rows},
                  [&](index_t i) { sum += Kokkos::log(static_cast<double>(Kokkos::real(this->a(i, i)))); });
    return static_cast<typename RealOf<Scalar>::type>(2 * sum);
  }
};

/// From L to the lower triangle of the inverse of L L^H. The result is the first row with a zero or a NaN on L's
/// diagonal, counted from 1.
template <class Scalar>
struct Inversion : OnMatrix<Scalar> {
  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION index_t operator()(const Where& where, index_t /*i*/, index_t /*j*/) const {
    const Matrix<Scalar>& x = this->a;
    const index_t n = x.rows;
    index_t info = 0;
    // Substitution on the identity makes X, the inverse of L.
    for_each_step(where, {0, n}, [&](index_t k) {
      const auto given = Kokkos::real(x(k, k));
      const bool fails = !(Kokkos::abs(given) > 0);
      if (info == 0 && fails) info = k + 1;
      const auto pivot = fails ? not_a_number<typename RealOf<Scalar>::type>() : given;
      barrier(where);
      for_each_member(where, {0, k + 1}, [&](index_t j) { x(k, j) = (j == k ? Scalar(1) : x(k, j)) / pivot; });
      barrier(where);
      for_each_member(where, {k + 1, n}, [&](index_t i) {
        const Scalar factor = -x(i, k);
        for_each_step(where, {0, k}, [&](index_t j) { add_product<Scalar>(x(i, j), factor, x(k, j)); });
        x(i, k) = factor * Kokkos::real(x(k, k));
      });
      barrier(where);
    });
    // Each row of X adds its share of X^H X to the rows above it, and then becomes its own.
    for_each_step(where, {0, n}, [&](index_t k) {
      const auto diagonal = Kokkos::real(x(k, k));
      for_each_member(where, {0, k}, [&](index_t i) {
        const Scalar factor = conjugate_if(true, x(k, i));
        for_each_step(where, {0, i + 1}, [&](index_t j) { add_product<Scalar>(x(i, j), factor, x(k, j)); });
        x(i, i) = real_part(x(i, i));
      });
      barrier(where);
      for_each_member(where, {0, k + 1}, [&](index_t j) { x(k, j) *= diagonal; });
      barrier(where);
    });
    return info;
  }
};

/// From a band's L to the elements of the inverse within the band, by Takahashi's recurrence. The result is that of
/// `Inversion`.
template <class Scalar>
struct BandInversion : OnMatrix<Scalar> {
  Vector<Scalar> work;  // a column of L, over its pivot

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION index_t operator()(const Where& where, index_t /*i*/, index_t /*j*/) const {
    const Matrix<Scalar>& z = this->a;
    index_t info = 0;
    for_each_step(where, {0, z.rows}, [&](index_t done) {
      const index_t j = z.rows - 1 - done;
      const Span under{j + 1, z.end_row(j)};
      const auto given = Kokkos::real(z(j, j));
      const bool fails = !(Kokkos::abs(given) > 0);
      if (fails) info = j + 1;
      const auto pivot = fails ? not_a_number<typename RealOf<Scalar>::type>() : given;
      for_each_member(where, under, [&](index_t i) { work(i - j - 1) = z(i, j) / pivot; });
      barrier(where);
      for_each_member(where, under, [&](index_t i) {
        Scalar sum(0);
        for_each_step(where, under, [&](index_t l) {
          add_product<Scalar>(sum, conjugate_if(l > i, z(max(i, l), min(i, l))), work(l - j - 1));
        });
        z(i, j) = -sum;
      });
      barrier(where);
      on_one_member(where, [&] {
        Scalar sum(1 / pivot / pivot);
        for_each_step(where, under,
                      [&](index_t l) { add_product<Scalar>(sum, -conjugate_if(true, work(l - j - 1)), z(l, j)); });
        z(j, j) = real_part(sum);
      });
      barrier(where);
    });
    return info;
  }
};

template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const BandInversion<Scalar>& task, index_t* info);
template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const Factorisation<Scalar>& task, index_t* info);
template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const Inversion<Scalar>& task, index_t* info);
template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const LogDeterminant<Scalar>& task,
                typename RealOf<Scalar>::type* result);

}  // namespace weft::lapack::detail

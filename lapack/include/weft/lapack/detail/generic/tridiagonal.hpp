#pragma once

// Tridiagonal solves. A thread eliminates down one column of B, and the first also keeps U. The result is `info`.

#include <weft/blas/detail/generic/tasks.hpp>
#include <weft/lapack/detail/algorithms.hpp>

namespace weft::lapack::detail {

/// What pivots are compared by, as in LAPACK.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION auto size_of_pivot(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return Kokkos::abs(value.real()) + Kokkos::abs(value.imag());
  } else {
    return Kokkos::abs(value);
  }
}

/// Runs `eliminate(j)` and `substitute(j)` for each column. U is made even where B has none.
template <class Where, class Eliminate, class Substitute>
KOKKOS_FORCEINLINE_FUNCTION void down_and_up(const Where& where, index_t columns, const Eliminate& eliminate,
                                             const Substitute& substitute) {
  for_each_member(where, {0, greatest(1, columns)}, eliminate);
  barrier(where);
  for_each_member(where, {0, columns}, substitute);
}

/// With exchanges of rows.
template <class Scalar>
struct GeneralTridiagonal {
  static constexpr Grain grain = Grain::Whole;
  Vector<const Scalar> lower;
  Vector<const Scalar> diagonal;
  Vector<const Scalar> upper;
  Matrix<Scalar> b;
  Vector<Scalar> work;  // the three elements of each row of U

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(lower.first, diagonal.first, upper.first, b.data);
  }
  KOKKOS_FUNCTION Pieces pieces() const { return {1, 1, b.cols}; }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION index_t operator()(const Where& where, index_t /*i*/, index_t /*j*/) const {
    const index_t n = b.rows;
    if (n == 0) return 0;
    const auto eliminate = [&](index_t j) {
      const bool has_column = j < b.cols;
      const auto row_at = [&](index_t i, const Scalar& first, const Scalar& second, const Scalar& third) {
        return Row{first, second, third, has_column ? b(i, j) : Scalar(0)};
      };
      const auto upper_at = [&](index_t i) { return i + 1 < n ? upper(i) : Scalar(0); };
      const auto keep = [&](index_t i, const Row& row) {
        if (has_column) b(i, j) = row.right;
        if (j == 0) work(3 * i) = row.first, work(3 * i + 1) = row.second, work(3 * i + 2) = row.third;
      };
      Row rest = row_at(0, diagonal(0), upper_at(0), Scalar(0));
      for_each_step(where, {1, n}, [&](index_t i) {
        const Row next = row_at(i, lower(i), diagonal(i), upper_at(i));
        const bool exchanges = size_of_pivot(next.first) > size_of_pivot(rest.first);
        const Row pivot = next.or_else(exchanges, rest);
        keep(i - 1, pivot);
        rest = rest.or_else(exchanges, next).without(pivot);
      });
      keep(n - 1, rest);
    };
    detail::down_and_up(where, b.cols, eliminate, [&](index_t j) {
      Scalar next(0);
      Scalar after(0);
      for_each_step(where, {0, n}, [&](index_t done) {
        const index_t i = n - 1 - done;
        Scalar rest = b(i, j);
        add_product<Scalar>(rest, -work(3 * i + 2), after);
        add_product<Scalar>(rest, -work(3 * i + 1), next);
        after = next;
        b(i, j) = next = divide<Scalar>(rest, work(3 * i));
      });
    });
    index_t info = 0;
    for_each_step(where, {0, n},
                  [&](index_t i) { info = info == 0 && !(size_of_pivot(work(3 * i)) > 0) ? i + 1 : info; });
    return info;
  }

 private:
  struct Row {
    Scalar first;
    Scalar second;
    Scalar third;
    Scalar right;

    KOKKOS_FORCEINLINE_FUNCTION Row or_else(bool takes_this, const Row& other) const {
      return {select(takes_this, first, other.first), select(takes_this, second, other.second),
              select(takes_this, third, other.third), select(takes_this, right, other.right)};
    }

    /// From the next column on.
    KOKKOS_FORCEINLINE_FUNCTION Row without(const Row& pivot) const {
      const Scalar factor = -divide(first, pivot.first);
      Row rest{second, third, Scalar(0), right};
      add_product(rest.first, factor, pivot.second);
      add_product(rest.second, factor, pivot.third);
      add_product(rest.right, factor, pivot.right);
      return rest;
    }
  };
};

/// As L D L^H.
template <class Scalar>
struct DefiniteTridiagonal {
  using Real = typename RealOf<Scalar>::type;
  static constexpr Grain grain = Grain::Whole;
  Vector<const Real> diagonal;
  Vector<const Scalar> lower;
  Matrix<Scalar> b;
  Vector<Real> work;  // D

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(diagonal.first, lower.first, b.data);
  }
  KOKKOS_FUNCTION Pieces pieces() const { return {1, 1, b.cols}; }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION index_t operator()(const Where& where, index_t /*i*/, index_t /*j*/) const {
    const index_t n = b.rows;
    if (n == 0) return 0;
    const auto eliminate = [&](index_t j) {
      const bool has_column = j < b.cols;
      Real pivot = diagonal(0);
      Scalar right = has_column ? b(0, j) : Scalar(0);
      if (j == 0) work(0) = pivot;
      for_each_step(where, {1, n}, [&](index_t i) {
        const Scalar element = lower(i - 1);
        const Scalar factor = -element / pivot;
        Scalar rest(diagonal(i));
        Scalar next = has_column ? b(i, j) : Scalar(0);
        add_product(rest, factor, conjugate_if(true, element));
        add_product(next, factor, right);
        pivot = Kokkos::real(rest);
        right = next;
        if (has_column) b(i, j) = right;
        if (j == 0) work(i) = pivot;
      });
    };
    detail::down_and_up(where, b.cols, eliminate, [&](index_t j) {
      Scalar next = b(n - 1, j) / work(n - 1);
      b(n - 1, j) = next;
      for_each_step(where, {1, n}, [&](index_t done) {
        const index_t i = n - 1 - done;
        Scalar rest = b(i, j);
        add_product<Scalar>(rest, -conjugate_if(true, lower(i)), next);
        b(i, j) = next = rest / work(i);
      });
    });
    index_t info = 0;
    for_each_step(where, {0, n}, [&](index_t i) { info = info == 0 && !(work(i) > 0) ? i + 1 : info; });
    return info;
  }
};

}  // namespace weft::lapack::detail

#pragma once

// Tridiagonal solves. A thread eliminates down one column of B, and the first also keeps U. The result is `info`.

#include <weft/lapack/detail/generic/failure.hpp>

namespace weft::lapack::detail {

/// Runs `eliminate(j)` and `substitute(j, past_end)` for each column, and returns `info`. U is made even where B has
/// none. `past_end` is the unknown after the last, which meets a zero: after a failure it is a NaN, and spreads to all.
template <class Scalar, class Where, class Eliminate, class Fails, class Substitute>
KOKKOS_FORCEINLINE_FUNCTION index_t down_and_up(const Where& where, const Matrix<Scalar>& b, const Eliminate& eliminate,
                                                const Fails& fails, const Substitute& substitute) {
  for_each_member(where, {0, max(1, b.cols)}, eliminate);
  barrier(where);
  index_t info = 0;
  for_each_step(where, {0, b.rows}, [&](index_t i) { info = info == 0 && fails(i) ? i + 1 : info; });
  for_each_member(where, {0, b.cols},
                  [&](index_t j) { substitute(j, select(info == 0, Scalar(0), not_a_number<Scalar>())); });
  return info;
}

/// A row from its first element that is not eliminated on, and its right-hand side.
template <class Scalar>
struct GeneralRow {
  Scalar first;
  Scalar second;
  Scalar third;
  Scalar right;

  /// Returns the one of the two that is a row of U. This becomes the other, from the next column on.
  KOKKOS_FORCEINLINE_FUNCTION GeneralRow eliminate(const GeneralRow& next) {
    const auto exchanges = abs1(next.first) > abs1(first);
    const GeneralRow pivot = next.or_else(exchanges, *this);
    const GeneralRow other = or_else(exchanges, next);
    const Scalar factor = -divide(other.first, pivot.first);
    *this = {other.second, other.third, Scalar(0), other.right};
    add_product(first, factor, pivot.second);
    add_product(second, factor, pivot.third);
    add_product(right, factor, pivot.right);
    return pivot;
  }

  /// Its unknown, from the two that follow.
  KOKKOS_FORCEINLINE_FUNCTION Scalar solve(const Scalar& next, const Scalar& after) const {
    Scalar rest = right;
    add_product<Scalar>(rest, -third, after);
    add_product<Scalar>(rest, -second, next);
    return divide(rest, first);
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool fails(const Scalar& pivot) { return !(abs1(pivot) > 0); }

 private:
  template <class Condition>
  KOKKOS_FORCEINLINE_FUNCTION GeneralRow or_else(const Condition& takes_this, const GeneralRow& other) const {
    return {select(takes_this, first, other.first), select(takes_this, second, other.second),
            select(takes_this, third, other.third), select(takes_this, right, other.right)};
  }
};

/// The same for a Hermitian matrix, whose `lower` is the element under this row's pivot.
template <class Scalar>
struct DefiniteRow {
  typename RealOf<Scalar>::type pivot;
  Scalar right;

  KOKKOS_FORCEINLINE_FUNCTION DefiniteRow eliminate(const Scalar& lower, DefiniteRow next) const {
    const Scalar factor = -lower / pivot;
    Scalar rest(next.pivot);
    add_product(rest, factor, conjugate_if(true, lower));
    add_product(next.right, factor, right);
    return {as_real(rest), next.right};
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar solve(const Scalar& lower, const Scalar& next) const {
    Scalar rest = right;
    add_product<Scalar>(rest, -conjugate_if(true, lower), next);
    return rest / pivot;
  }
};

/// With partial pivoting.
template <class Scalar>
struct GeneralTridiagonal {
  using Row = GeneralRow<Scalar>;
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
      for_each_step(where, {1, n},
                    [&](index_t i) { keep(i - 1, rest.eliminate(row_at(i, lower(i), diagonal(i), upper_at(i)))); });
      keep(n - 1, rest);
    };
    const auto fails = [&](index_t i) { return Row::fails(work(3 * i)); };
    return detail::down_and_up(where, b, eliminate, fails, [&](index_t j, Scalar next) {
      Scalar after(0);
      for_each_step(where, {0, n}, [&](index_t done) {
        const index_t i = n - 1 - done;
        const Scalar solved = Row{work(3 * i), work(3 * i + 1), work(3 * i + 2), b(i, j)}.solve(next, after);
        after = next;
        b(i, j) = next = solved;
      });
    });
  }
};

/// As L D L^H.
template <class Scalar>
struct DefiniteTridiagonal {
  using Row = DefiniteRow<Scalar>;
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
      const auto row_at = [&](index_t i) { return Row{diagonal(i), has_column ? b(i, j) : Scalar(0)}; };
      Row row = row_at(0);
      if (j == 0) work(0) = row.pivot;
      for_each_step(where, {1, n}, [&](index_t i) {
        row = row.eliminate(lower(i - 1), row_at(i));
        if (has_column) b(i, j) = row.right;
        if (j == 0) work(i) = row.pivot;
      });
    };
    const auto fails = [&](index_t i) { return !(work(i) > 0); };
    return detail::down_and_up(where, b, eliminate, fails, [&](index_t j, const Scalar& past_end) {
      Scalar next = (b(n - 1, j) - past_end) / work(n - 1);
      b(n - 1, j) = next;
      for_each_step(where, {1, n}, [&](index_t done) {
        const index_t i = n - 1 - done;
        b(i, j) = next = Row{work(i), b(i, j)}.solve(lower(i), next);
      });
    });
  }
};

template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const GeneralTridiagonal<Scalar>& task, index_t* info);
template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const DefiniteTridiagonal<Scalar>& task, index_t* info);

}  // namespace weft::lapack::detail

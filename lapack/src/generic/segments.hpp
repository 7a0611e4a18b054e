#pragma once

// A tridiagonal system as a tree. The rows [s, e) condense to two equations in the unknowns on both sides of their two
// cuts: s - 1, s, e - 1 and e. Two neighbouring segments join by eliminating the unknowns of the cut between them,
// which occur in no other row. So this is Gaussian elimination with the columns in another order: with partial
// pivoting, or for a definite matrix on the diagonal, which makes it Cholesky's.

#include <weft/lapack/detail/generic/tridiagonal.hpp>

namespace weft::lapack::detail {

template <class T>
struct Cut {
  T before;
  T after;
};

template <class T>
struct Segment {
  /// The coefficients of the four unknowns, and the right-hand side.
  T first[5];
  T last[5];
};

/// It overflows or underflows only where the result does.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T reciprocal(const T& value) {
  if constexpr (is_complex<T>) {
    const auto scale = 1 / abs1(value);
    const T near_one = value * scale;
    return Kokkos::conj(near_one) * (scale / (near_one.real() * near_one.real() + near_one.imag() * near_one.imag()));
  } else {
    return 1 / value;
  }
}

/// The two rows of U that a join leaves behind.
template <class T, bool Pivots>
class Joint {
 public:
  /// `is_definite` is cleared by a pivot that a definite matrix cannot have.
  KOKKOS_FORCEINLINE_FUNCTION Segment<T> join(const Segment<T>& left, const Segment<T>& right, bool& is_definite) {
    const T zero(0);
    const T *a = left.last, *b = right.first, *c = left.first, *d = right.last;
    // The columns are the middle cut, the left one, the right one, and the right-hand side.
    T rows[4][columns] = {{a[2], a[3], a[0], a[1], zero, zero, a[4]},
                          {b[0], b[1], zero, zero, b[2], b[3], b[4]},
                          {c[2], c[3], c[0], c[1], zero, zero, c[4]},
                          {d[0], d[1], zero, zero, d[2], d[3], d[4]}};
    WEFT_UNROLL
    for (int p = 0; p < 2; ++p) {
      WEFT_UNROLL
      for (int r = p + 1; r < (Pivots ? 4 : 0); ++r) {
        const bool exchanges = abs1(rows[r][p]) > abs1(rows[p][p]);
        WEFT_UNROLL
        for (int j = p; j < columns; ++j) {
          const T other = rows[r][j];
          rows[r][j] = select(exchanges, rows[p][j], other);
          rows[p][j] = select(exchanges, other, rows[p][j]);
        }
      }
      if (!Pivots) is_definite &= as_real(rows[p][p]) > 0;
      const T inverse = Pivots ? reciprocal(rows[p][p]) : T(1 / as_real(rows[p][p]));
      WEFT_UNROLL
      for (int j = p + 1; j < columns; ++j) {
        m_rows[p][j] = rows[p][j] * inverse;
        WEFT_UNROLL
        for (int r = p + 1; r < 4; ++r) add_product<T>(rows[r][j], -rows[r][p], m_rows[p][j]);
      }
    }
    return {{rows[2][2], rows[2][3], rows[2][4], rows[2][5], rows[2][6]},
            {rows[3][2], rows[3][3], rows[3][4], rows[3][5], rows[3][6]}};
  }

  KOKKOS_FORCEINLINE_FUNCTION Cut<T> solve(const Cut<T>& left, const Cut<T>& right) const {
    const T known[] = {left.before, left.after, right.before, right.after};
    Cut<T> middle{m_rows[0][6], m_rows[1][6]};
    WEFT_UNROLL
    for (int j = 0; j < 4; ++j) {
      add_product<T>(middle.before, -m_rows[0][2 + j], known[j]);
      add_product<T>(middle.after, -m_rows[1][2 + j], known[j]);
    }
    add_product<T>(middle.before, -m_rows[0][1], middle.after);
    return middle;
  }

  /// The two cuts of a whole system, outside which no unknown counts.
  KOKKOS_FORCEINLINE_FUNCTION static void solve_whole(const Segment<T>& whole, Cut<T>& left, Cut<T>& right,
                                                      bool& is_definite) {
    const T zero(0);
    const T *a = whole.first, *b = whole.last;
    Joint joint;
    joint.join({{zero, zero, zero, zero, zero}, {zero, zero, a[1], a[2], a[4]}},
               {{b[1], b[2], zero, zero, b[4]}, {zero, zero, zero, zero, zero}}, is_definite);
    const Cut<T> ends = joint.solve({zero, zero}, {zero, zero});
    left = {zero, ends.before};
    right = {ends.after, zero};
  }

 private:
  static constexpr int columns = 7;
  T m_rows[2][columns];  // over their pivots
};

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value value_if(bool exists, const Value* address, Value otherwise) {
  if (exists) otherwise = *address;
  return otherwise;
}

/// Row i of a task. An element that it does not have is the identity's.
template <class T>
struct TridiagonalRow {
  T lower;
  T diagonal;
  T upper;
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION TridiagonalRow<T> row_of(const GeneralTridiagonal<T>& a, index_t i, bool has_lower,
                                                     bool has_diagonal, bool has_upper) {
  const auto at = [i](const Vector<const T>& x) { return x.first + i * x.stride(0); };
  return {value_if(has_lower, at(a.lower), T(0)), value_if(has_diagonal, at(a.diagonal), T(1)),
          value_if(has_upper, at(a.upper), T(0))};
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION TridiagonalRow<T> row_of(const DefiniteTridiagonal<T>& a, index_t i, bool has_lower,
                                                     bool has_diagonal, bool has_upper) {
  const T* under = a.lower.first + i * a.lower.stride(0);
  return {value_if(has_lower, under - a.lower.stride(0), T(0)),
          T(value_if<typename RealOf<T>::type>(has_diagonal, a.diagonal.first + i * a.diagonal.stride(0), 1)),
          conjugate_if(true, value_if(has_upper, under, T(0)))};
}

}  // namespace weft::lapack::detail

#pragma once

// What a thread does to a staged member of a factorisation, an inversion or a tridiagonal solve. Each returns `info`.

#include <weft/lapack/detail/generic/cholesky.hpp>
#include <weft/lapack/detail/generic/tridiagonal.hpp>
#include "blas/src/generic/staged.hpp"

namespace weft::lapack::detail {

/// A member's `info`. It is a real, so that it can lie in lanes.
template <class T>
struct FirstFailure {
  using Real = typename RealOf<T>::type;
  Real number = 0;

  KOKKOS_FORCEINLINE_FUNCTION void unless_positive(const Real& pivot, int row) {
    number = select(number > Real(0), number, select(pivot > Real(0), Real(0), Real(row + 1)));
  }

  /// The unknown after a tridiagonal's last, as in `down_and_up`.
  KOKKOS_FORCEINLINE_FUNCTION T past_end() const { return select(number > Real(0), not_a_number<T>(), T(0)); }
};

/// The square root of a pivot, and division by it. Each schedule defines it for the reals of its slots.
template <class Real>
struct PivotRoot;

template <class T>
struct StagedCholesky {
  using Real = typename RealOf<T>::type;
  int n;

  KOKKOS_FORCEINLINE_FUNCTION Real operator()(T* pivot_row) const {
    FirstFailure<T> info;
    WEFT_UNROLL_BY(1)
    for (int j = 0; j < n; pivot_row += ++j) {
      const auto rest = [&](const T* row) { return -with_row(-row[j], row, false, pivot_row, j, true); };
      const Real pivot = as_real(rest(pivot_row));
      info.unless_positive(pivot, j);
      const auto root = PivotRoot<Real>::of(select(pivot > Real(0), pivot, not_a_number<Real>()));
      pivot_row[j] = root.root;
      T* row = pivot_row;
      WEFT_UNROLL_BY(1)
      for (int i = j + 1; i < n; ++i) {
        row += i;
        row[j] = root.under(rest(row));
      }
    }
    return info.number;
  }
};

template <class T>
index_t staged_slots(const OnMatrix<T>& task) {
  return is_lower_triangle(task.a) ? triangle_number(task.a.rows) : 0;
}

template <class Staging, class T>
void stage(Staging& staging, const Factorisation<T>& task) {
  staging.add(task.a, 0);
  staging.run(StagedCholesky<typename Staging::Value>{static_cast<int>(task.a.rows)});
}

/// From L to its inverse X, and from that to X^H X. In this order each element is last read as it is replaced.
template <class T>
struct StagedInverse {
  using Real = typename RealOf<T>::type;
  int n;

  KOKKOS_FORCEINLINE_FUNCTION Real operator()(T* slots) const {
    FirstFailure<T> info;
    T* row = slots;
    WEFT_UNROLL_BY(1)
    for (int i = 0; i < n; row += ++i) {
      const Real pivot = as_real(row[i]);
      info.unless_positive(abs1(pivot), i);
      const Real inverse = Real(1) / select(abs1(pivot) > Real(0), pivot, not_a_number<Real>());
      const T* diagonal = slots;
      WEFT_UNROLL_BY(1)
      for (int j = 0; j < i; diagonal += ++j + 1)
        row[j] = with_column(row[j] * *diagonal, diagonal, false, row, j, i) * T(-inverse);
      row[i] = inverse;
    }
    row = slots;
    WEFT_UNROLL_BY(1)
    for (int i = 0; i < n; row += ++i) {
      WEFT_UNROLL_BY(1)
      for (int j = 0; j <= i; ++j) {
        T sum(0);
        const T* lower = row;
        for (int k = i; k < n; lower += ++k) add_product(sum, conjugate_if(true, lower[i]), lower[j]);
        row[j] = j == i ? T(as_real(sum)) : sum;
      }
    }
    return info.number;
  }
};

template <class Staging, class T>
void stage(Staging& staging, const Inversion<T>& task) {
  staging.add(task.a, 0);
  staging.run(StagedInverse<typename Staging::Value>{static_cast<int>(task.a.rows)});
}

/// U takes the places of the matrix: the slots are the diagonal, those under it and those over it, and then B.
template <class T>
struct StagedGeneral {
  int n;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(T* diagonal) const {
    using Row = GeneralRow<T>;
    T* lower = diagonal + n;
    T* upper = lower + n - 1;
    T* x = upper + n - 1;
    FirstFailure<T> info;
    Row rest{diagonal[0], n > 1 ? upper[0] : T(0), T(0), x[0]};
    WEFT_UNROLL_BY(2)
    for (int i = 0; i + 1 < n; ++i) {
      const Row kept = rest.eliminate({lower[i], diagonal[i + 1], i + 2 < n ? upper[i + 1] : T(0), x[i + 1]});
      diagonal[i] = kept.first, upper[i] = kept.second, lower[i] = kept.third, x[i] = kept.right;
      info.unless_positive(abs1(kept.first), i);
    }
    info.unless_positive(abs1(rest.first), n - 1);
    T after(0);
    T next = x[n - 1] = rest.solve(info.past_end(), after);
    WEFT_UNROLL_BY(2)
    for (int i = n - 2; i >= 0; --i) {
      const T solved = Row{diagonal[i], upper[i], lower[i], x[i]}.solve(next, after);
      after = next;
      x[i] = next = solved;
    }
    return info.number;
  }
};

/// The slots are the diagonal, of which only the real parts are set, those under it, and then B.
template <class T>
struct StagedDefinite {
  int n;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(T* diagonal) const {
    using Row = DefiniteRow<T>;
    const T* lower = diagonal + n;
    T* x = diagonal + 2 * n - 1;
    const auto row_at = [&](int i) { return Row{as_real(diagonal[i]), x[i]}; };
    Row row = row_at(0);
    FirstFailure<T> info;
    info.unless_positive(row.pivot, 0);
    WEFT_UNROLL_BY(2)
    for (int i = 1; i < n; ++i) {
      row = row.eliminate(lower[i - 1], row_at(i));
      diagonal[i] = row.pivot, x[i] = row.right;
      info.unless_positive(row.pivot, i);
    }
    T next = x[n - 1] = (row.right + -info.past_end()) / row.pivot;
    WEFT_UNROLL_BY(2)
    for (int i = n - 2; i >= 0; --i) x[i] = next = row_at(i).solve(lower[i], next);
    return info.number;
  }
};

/// `count` of its elements from `first` on.
template <class Element>
Matrix<Element> as_row(const Vector<Element>& x, index_t first, index_t count) {
  return full_matrix(count == 0 ? x.first : &x(first), 1, count, 0, x.stride(0));
}

template <class T>
index_t staged_slots(const GeneralTridiagonal<T>& task) {
  return task.b.rows > 0 && task.b.cols == 1 ? 4 * task.b.rows - 2 : 0;
}

template <class Staging, class T>
void stage(Staging& staging, const GeneralTridiagonal<T>& task) {
  const index_t n = task.b.rows;
  staging.add(as_row(task.diagonal, 0, n), 1);
  staging.add(as_row(task.lower, 1, n - 1), 0);
  staging.add(as_row(task.upper, 0, n - 1), 2);
  staging.add(task.b, 3);
  staging.run(StagedGeneral<typename Staging::Value>{static_cast<int>(n)});
}

template <class T>
index_t staged_slots(const DefiniteTridiagonal<T>& task) {
  return task.b.rows > 0 && task.b.cols == 1 ? 3 * task.b.rows - 1 : 0;
}

template <class Staging, class T>
void stage(Staging& staging, const DefiniteTridiagonal<T>& task) {
  const index_t n = task.b.rows;
  staging.add(as_row(task.diagonal, 0, n), 0);
  staging.add(as_row(task.lower, 0, n - 1), 1);
  staging.add(task.b, 2);
  staging.run(StagedDefinite<typename Staging::Value>{static_cast<int>(n)});
}

}  // namespace weft::lapack::detail

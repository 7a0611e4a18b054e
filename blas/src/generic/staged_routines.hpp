#pragma once

// What a thread does to a staged member of a product or a triangle. A has the first slots, and the others go by
// columns.

#include "blas/src/generic/staged.hpp"

#include "blas/src/generic/reversed.hpp"

namespace weft::blas::detail {

template <class T>
struct StagedProduct {
  int rows;
  int cols;
  int terms;
  int first_of_b;
  int first_of_c;
  int below;  // of C
  int above;
  bool is_symmetric;
  bool is_hermitian;
  bool conjugates;
  bool conjugates_b;
  Scaling<T> scaling;
  bool real_diagonal;
  bool adds_adjoint;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(T* slots) const {
    T* target = slots + first_of_c;
    WEFT_UNROLL_BY(1)
    for (int j = 0; j < cols; ++j) {
      WEFT_UNROLL_BY(1)
      for (int i = Kokkos::max(0, j - above); i < Kokkos::min(rows, j + below + 1); ++i) {
        T total = scaled(scaling.alpha, is_symmetric ? symmetric_sum(slots, i, j) : sum(slots, i, j));
        if (adds_adjoint) total += conjugate_if(real_diagonal, scaled(scaling.alpha, sum(slots, j, i)));
        Scaling<T>{T(1), scaling.beta}.store(*target++, total, real_diagonal && i == j);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION T sum(const T* slots, int i, int j) const {
    return with_row(-T(0), slots + i * terms, conjugates, slots + first_of_b + j * terms, terms, conjugates_b);
  }

  KOKKOS_FORCEINLINE_FUNCTION T symmetric_sum(const T* slots, int i, int j) const {
    const T* row = slots + i * (i + 1) / 2;
    const T* x = slots + first_of_b + j * terms;
    const T diagonal = select(is_hermitian, real_part(row[i]), conjugate_if(conjugates, row[i]));
    return with_column(with_row(diagonal * x[i], row, conjugates, x, i), row + i, conjugates != is_hermitian, x, i,
                       terms);
  }
};

template <class T>
index_t staged_slots(const Product<T>& task) {
  const Operand<T>& a = task.a;
  const Matrix<T>& c = task.out.c;
  const index_t terms = a.stored.cols;
  const index_t of_a = a.is_symmetric() ? triangle_number(terms) : c.rows * terms;
  const index_t of_c = c.is_dense() ? c.rows * c.cols : triangle_number(c.rows);
  const bool has_terms = terms != 0 && of_c != 0 && task.out.scaling.alpha != T(0);
  return has_terms && !a.has_structural_zeros() ? of_a + terms * c.cols + of_c : 0;
}

template <class Staging, class T>
void stage(Staging& staging, const Product<T>& task) {
  Operand<T> a = task.a;
  if (a.is_symmetric() && a.stored.above > 0) a = {a.stored.transposed(), a.structure, a.mirror_is_conjugated()};
  const Matrix<T>& c = task.out.c;
  const index_t terms = a.stored.cols;
  staging.add(a.stored, 0);
  const int first_of_b = staging.add(task.b.stored.transposed(), 1);
  const int first_of_c = staging.add(c.transposed(), 2, task.out.scaling.reads_old());
  const auto narrow = [](index_t value) { return static_cast<int>(value); };
  staging.run(StagedProduct<typename Staging::Value>{narrow(c.rows),
                                                     narrow(c.cols),
                                                     narrow(terms),
                                                     first_of_b,
                                                     first_of_c,
                                                     narrow(c.below),
                                                     narrow(c.above),
                                                     a.is_symmetric(),
                                                     a.structure == Structure::Hermitian,
                                                     a.conjugated,
                                                     task.b.conjugated,
                                                     {task.out.scaling.alpha, task.out.scaling.beta},
                                                     task.out.real_diagonal,
                                                     task.adds_adjoint});
}

/// Of a lower triangle.
template <class T>
struct StagedTriangle {
  int n;
  int cols;
  T alpha;
  bool solves;
  bool is_factor;
  bool is_unit;
  bool conjugates;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(T* slots) const {
    T* const end = slots + n * (n + 1) / 2;
    WEFT_UNROLL_BY(1)
    for (T* x = end; x != end + cols * n; x += n) {
      if (solves) solve(slots, x);
      if (!solves || is_factor) go_up(end, x);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void solve(const T* row, T* x) const {
    WEFT_UNROLL_BY(1)
    for (int i = 0; i < n; row += ++i) {
      const T rest = -with_row(-scaled(alpha, x[i]), row, conjugates, x, i);
      x[i] = is_unit ? rest : divide(rest, conjugate_if(conjugates, row[i]));
    }
  }

  /// A product, or the solve with a factor's adjoint.
  KOKKOS_FORCEINLINE_FUNCTION void go_up(const T* row, T* x) const {
    WEFT_UNROLL_BY(1)
    for (int i = n - 1; i >= 0; --i) {
      row -= i + 1;
      if (is_factor) {
        x[i] = divide(-with_column(-x[i], row + i, !conjugates, x, i, n), conjugate_if(!conjugates, row[i]));
      } else {
        x[i] = scaled(alpha,
                      with_row(select(is_unit, x[i], conjugate_if(conjugates, row[i]) * x[i]), row, conjugates, x, i));
      }
    }
  }
};

template <class T>
index_t staged_slots(const Triangles<T>& task) {
  const index_t n = task.b.rows;
  const bool is_whole = task.b.cols != 0 && task.alpha != T(0) && task.a.stored.diagonals() >= n;
  return is_whole ? triangle_number(n) + n * task.b.cols : 0;
}

template <class Staging, class T>
void stage(Staging& staging, const Triangles<T>& task) {
  const index_t n = task.b.rows;
  const Triangular<T> t = as_lower<T>(task);
  staging.add(t.a.stored, 0);
  staging.add(t.b.transposed(), 1);
  staging.run(StagedTriangle<typename Staging::Value>{static_cast<int>(n), static_cast<int>(t.b.cols), t.alpha,
                                                      t.action == Action::Solve, task.is_factor,
                                                      t.a.structure == Structure::UnitDiagonal, t.a.conjugated});
}

}  // namespace weft::blas::detail

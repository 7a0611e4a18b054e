#pragma once

// A leaf is a product or a solve whose A has structural zeros, and is small or narrow enough to do without GEMM.

#include <weft/blas/detail/generic/triangular.hpp>

#include "blas/src/generic/matmul.hpp"

namespace weft::blas::detail {

/// A call for each column, where B is C.
template <class T>
struct ApplyToColumn {
  Triangular<T> t;

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const Operand<T> a = t.a.member(call / t.b.cols);
    const Matrix<T> b = t.b.member(call / t.b.cols);
    const ColumnOf<T> x{b, call % t.b.cols};
    t.action == Action::Solve ? solve_column(Sequential{}, t.alpha, a, x)
                              : multiply_column(Sequential{}, t.alpha, a, x);
  }
};

/// A call for each element of C, in the order of its memory.
template <class T>
struct MultiplyElement {
  Operand<T> a;
  Matrix<const T> b;
  Output<T> out;

  KOKKOS_FUNCTION void operator()(index_t element) const {
    const bool down = out.c.runs_down_columns();
    const index_t length = down ? out.c.rows : out.c.cols;
    const index_t lines = down ? out.c.cols : out.c.rows;
    const index_t member = out.c.stack.members == 1 ? 0 : element / length / lines;
    const index_t line = element / length - member * lines;
    const index_t i = down ? element % length : line;
    const index_t j = down ? line : element % length;
    const Matrix<const T> own = b.member(member);
    out.member(member).store(i, j, row_sum(Sequential{}, a.member(member), i, {0, b.rows}, ColumnOf<const T>{own, j}));
  }
};

template <class Exec, class T>
class GenericLeaf {
 public:
  /// B may be C, and is for a solve.
  GenericLeaf(const Matmul<T>& matmul, Action action) : m_matmul(matmul), m_action(action) {}

  PerOperand<index_t> workspace() const { return {}; }

  void run(const char* /*routine*/, const Exec& exec, const Buffers<T>& /*buffer*/) const {
    const Matmul<T>& p = m_matmul;
    const index_t terms = max(1, p.a.stored.diagonals());
    if (p.is_in_place()) {
      for_each_index("weft::blas::leaf::columns", exec, p.members() * p.n(),
                     ApplyToColumn<T>{{m_action, p.alpha, p.a, p.c}}, p.m() * terms);
    } else {
      for_each_index("weft::blas::leaf::elements", exec, p.members() * p.m() * p.n(),
                     MultiplyElement<T>{p.a, p.b.stored, p.output()}, terms);
    }
  }

 private:
  const Matmul<T>& m_matmul;
  Action m_action;
};

}  // namespace weft::blas::detail

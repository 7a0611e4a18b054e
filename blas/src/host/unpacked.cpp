#include "blas/src/host/unpacked.hpp"

#include <weft/detail/host/transpose.hpp>
#include "blas/src/generic/instantiate.hpp"

#include "blas/src/host/micro_kernel.hpp"
#include "blas/src/host/store.hpp"

namespace weft::blas::detail {
namespace {

/// C = alpha A B + beta C, in blocks whose sums stay in registers. Vectors run down the columns of A, and the last of
/// a column overlaps the one before.
template <class T>
class Blocks {
  using Real = typename RealOf<T>::type;
  using Vectors = HostVector<Real>;
  using Lanes = typename Vectors::type;
  static constexpr int parts = parts_of<T>;
  static constexpr int block_cols = MicroKernel<Real>::count / parts;

 public:
  static constexpr index_t in_vector = Vectors::lanes / parts;

  Blocks(const Operand<T>& a, const Operand<T>& b, const Output<T>& out)
      : m_a(a.stored),
        m_b(b.stored),
        m_out(out),
        m_sign_of_a(a.conjugated ? -1 : 1),
        m_sign_of_b(b.conjugated ? -1 : 1) {}

  void multiply() const {
    const Matrix<T>& c = m_out.c;
    for (index_t j = 0; j < c.cols; j += block_cols) {
      const Span rows{c.first_row(j), c.end_row(j + block_cols - 1)};
      // Vectors that overlap share a block, which reads C before it writes.
      for (index_t top = rows.first; top < rows.end;) {
        const index_t left = ceil_div(rows.end - top, in_vector);
        const index_t vectors = left == 4 ? 2 : min(3, left);
        const Span own{top, min(rows.end, top + vectors * in_vector)};
        vectors == 3 ? multiply_block<3>(own, j) : vectors == 2 ? multiply_block<2>(own, j) : multiply_block<1>(own, j);
        top = own.end;
      }
    }
  }

 private:
  template <int Count>
  [[gnu::noinline]] void multiply_block(Span rows, index_t j) const {
    const Matrix<T>& c = m_out.c;
    index_t top[Count];
    for (int v = 0; v < Count; ++v) top[v] = v + 1 < Count ? rows.first + v * in_vector : max(0, rows.end - in_vector);
    // Columns past the last repeat it.
    const Real* of_b[block_cols];
    for (int col = 0; col < block_cols; ++col)
      of_b[col] = reinterpret_cast<const Real*>(m_b.data + min(j + col, c.cols - 1) * m_b.col.step);

    // The arithmetic is real: a complex column of B counts as two.
    Lanes sums[parts * block_cols][Count];
    for_each_vector<parts * block_cols, Count>([&](int col, int v) { sums[col][v] = Lanes{}; });
    const T* column = m_a.data;
    const index_t a_step = m_a.col.step, b_step = parts * m_b.row.step;
    for (index_t left = m_a.cols, at = 0; left > 0; --left, column += a_step, at += b_step) {
      Lanes of_a[Count];
      for (int v = 0; v < Count; ++v) of_a[v] = in_register(load_unaligned<Lanes>(column + top[v]));
      for_each_vector<parts * block_cols, Count>(
          [&](int col, int v) { sums[col][v] += of_a[v] * of_b[col / parts][at + col % parts]; });
    }

    Lanes results[block_cols][Count];
    for_each_vector<block_cols, Count>([&](int col, int v) {
      results[col][v] = sums[parts * col][v];
      if constexpr (is_complex<T>)
        results[col][v] = joined(sums[2 * col][v], sums[2 * col + 1][v], m_sign_of_a, m_sign_of_b);
    });
    store(results, top, rows, j);
  }

  template <int Cols, int Count, class Visit>
  [[gnu::always_inline]] static void for_each_vector(const Visit& visit) {
    for (int col = 0; col < Cols; ++col) {
      for (int v = 0; v < Count; ++v) visit(col, v);
    }
  }

  template <int Count>
  [[gnu::always_inline]] void store(const Lanes (&sums)[block_cols][Count], const index_t (&top)[Count], Span rows,
                                    index_t j) const {
    const Matrix<T>& c = m_out.c;
    const Real alpha = Kokkos::real(m_out.scaling.alpha), beta = Kokkos::real(m_out.scaling.beta);
    const bool is_plain = c.row.step == 1 && c.row.curve == 0 && rows.size() >= in_vector &&
                          Kokkos::imag(m_out.scaling.alpha) == 0 && Kokkos::imag(m_out.scaling.beta) == 0;
    for (int col = 0; col < block_cols; ++col) {
      const index_t at = j + col;
      if (at >= c.cols) break;
      const Span held = rows.within({c.first_row(at), c.end_row(at)});
      if (is_plain && held.size() == rows.size() && !(m_out.real_diagonal && rows.contains(at))) {
        T* const target = c.data + c.col(at);
        Lanes results[Count];
        for (int v = 0; v < Count; ++v) results[v] = alpha * sums[col][v];
        for (int v = 0; v < Count && beta != 0; ++v) results[v] += beta * load_unaligned<Lanes>(target + top[v]);
        for (int v = 0; v < Count; ++v) store_unaligned(target + top[v], results[v]);
      } else if (held.size() > 0) {
        Real reals[Count * Vectors::lanes];
        for (int v = 0; v < Count; ++v) store_unaligned(reals + parts * (top[v] - top[0]), sums[col][v]);
        store_column(m_out, held, at, reinterpret_cast<const T*>(reals) + (held.first - top[0]));
      }
    }
  }

  Matrix<const T> m_a;
  Matrix<const T> m_b;
  Output<T> m_out;
  Real m_sign_of_a;  // of its imaginary parts
  Real m_sign_of_b;
};

/// Whether the vectors run along the rows of C.
template <class T>
bool is_transposed(const Matrix<T>& c) {
  return c.rows < Blocks<T>::in_vector || (!c.runs_down_columns() && c.cols >= Blocks<T>::in_vector);
}

template <class T>
bool needs_copy(const Operand<T>& factor, bool is_in_vectors) {
  const Matrix<const T>& a = factor.stored;
  return factor.is_symmetric() || a.is_packed() || (is_in_vectors && a.row.step != 1);
}

/// A copy by columns, if there is a buffer for one.
template <class T>
Operand<T> by_columns(const Operand<T>& factor, T* buffer) {
  if (buffer == nullptr) return factor;
  const Matrix<const T> a = factor.stored;
  const Matrix<T> copy = full_matrix(buffer, a.rows, a.cols, 1, a.rows);
  if (!factor.is_symmetric() && a.col.step == 1 && !a.is_packed()) {
    transpose_block<T>([a](index_t i) { return bytes_at(a.data + i * a.row.step); }, sizeof(T), a.rows, a.cols,
                       bytes_at(buffer), constant<sizeof(T)>, bytes_of<T>(a.rows));
    return {copy.as_const(), Structure::General, factor.conjugated};
  }
  const bool is_hermitian = factor.structure == Structure::Hermitian;
  for (index_t j = 0; j < a.cols; ++j) {
    T* __restrict to = buffer + j * a.rows;
    const auto take = [&](const Matrix<const T>& from, bool conjugates) {
      const T* column = from.data + from.col(j);
      if (from.row.curve == 0 && from.row.step == 1) {
        for (index_t i = from.first_row(j); i < from.end_row(j); ++i) to[i] = conjugate_if(conjugates, column[i]);
      } else {
        Spacing::Walk walk = from.row.walk(from.first_row(j), 1);
        column += from.row(from.first_row(j));
        for (index_t i = from.first_row(j); i < from.end_row(j); ++i, column += walk.next())
          to[i] = conjugate_if(conjugates, *column);
      }
    };
    if (factor.is_symmetric()) take(a.transposed(), is_hermitian);
    take(a, false);
    if (is_hermitian) to[j] = real_part(to[j]);
  }
  return {copy.as_const(), Structure::General, factor.conjugated};
}

}  // namespace

template <class Exec, class T>
bool UnpackedBlock<Exec, T>::is_valid() const {
  constexpr index_t max_terms = 256;
  return max(m_matmul.m(), m_matmul.n()) >= Blocks<T>::in_vector && m_matmul.k() <= max_terms;
}

template <class Exec, class T>
PerOperand<index_t> UnpackedBlock<Exec, T>::workspace() const {
  const Matmul<T>& p = m_matmul;
  const bool transposed = is_transposed(p.c);
  // The adjoint's factors are these, exchanged.
  const bool copies_a = needs_copy(p.a, !transposed || p.adds_adjoint);
  const bool copies_b = needs_copy(p.b.transposed(), transposed || p.adds_adjoint);
  return {copies_a ? round_up(p.m() * p.k(), Lease::alignment) : 0,
          copies_b ? round_up(p.n() * p.k(), Lease::alignment) : 0, 0};
}

template <class Exec, class T>
void UnpackedBlock<Exec, T>::run(const char* /*routine*/, const Exec& exec, const Buffers<T>& buffer) const {
  host_tasks("weft::blas::unpacked", exec, 1, [&](index_t /*only*/) {
    Matmul<T> p = m_matmul;
    p.a = by_columns(p.a, buffer.a);
    p.b = by_columns(p.b.transposed(), buffer.b).transposed();
    if (is_transposed(p.c)) p = p.transposed();
    Blocks<T>(p.a, p.b, p.output()).multiply();
    if (!p.adds_adjoint) return;
    p = p.adjoint();
    Blocks<T>(p.a, p.b, p.output()).multiply();
  });
}

#define WEFT_INSTANTIATE(Exec, T) template class UnpackedBlock<Exec, T>;
WEFT_FOR_EACH_SCALAR(WEFT_FOR_EACH_HOST_SPACE, WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

#pragma once

// A team's sums for a block of rows and a few columns, to which it adds one square block of A at a time.

#include <weft/detail/base/aligned_vector.hpp>

#include "blas/src/gpu/diagonal_block.hpp"

namespace weft::blas::detail {

/// As many as the registers and the scratch of a solve hold.
template <class T>
inline constexpr int columns_for_team = sizeof(T) == 16 ? 2 : 4;

template <class T, int Columns>
class RowBlock {
 public:
  /// The threads that share a row.
  static constexpr int parts = team_size / block_order;
  static constexpr int per_thread = block_order / parts;
  static constexpr int inputs = block_order * Columns;
  /// 128 registers a thread.
  static constexpr int occupancy = 2;

  struct Scratch {
    alignas(AlignedVector<T, Columns>) T input[2][block_order][Columns];  // for two blocks in turn
    T sums[parts][Columns][block_order];

    KOKKOS_FORCEINLINE_FUNCTION T total(int row, int c) const {
      return (sums[0][c][row] + sums[1][c][row]) + (sums[2][c][row] + sums[3][c][row]);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION RowBlock(const Operand<T>& a, index_t member, index_t top, int rank)
      : m_a(a),
        m_data(a.stored.member(member).data),
        m_top(top),
        m_row(a.stored.runs_down_columns() ? rank % block_order : rank / parts),
        m_part(a.stored.runs_down_columns() ? rank / block_order : rank % parts) {
    // Adding to -0 changes nothing, not even the sign of a zero.
    WEFT_UNROLL
    for (T& sum : m_sum) sum = -T(0);
  }

  /// Starts to load the block from column `left` on. With `IsPlain`, it is off the diagonal and A is not symmetric.
  template <bool IsPlain>
  KOKKOS_FORCEINLINE_FUNCTION void load(index_t left) {
    const Matrix<const T>& a = m_a.stored;
    const index_t i = m_top + m_row;
    const index_t first = left + m_part;
    const index_t reach = max(a.below, a.above);
    const bool mirrors = !IsPlain && m_a.is_symmetric();
    const auto count_before = [&](index_t j) { return (max(0, min(j - first, block_order)) + parts - 1) / parts; };
    const auto bits_before = [&](index_t j) { return (1U << static_cast<int>(count_before(j))) - 1; };
    const auto bits_of = [&](index_t begin, index_t end) {
      return i < a.rows ? bits_before(min(end, a.cols)) & ~bits_before(begin) : 0;
    };
    const unsigned held = bits_of(i - a.below, i + a.above + 1);
    m_terms = mirrors ? bits_of(i - reach, i + reach + 1) : held;
    const unsigned diagonal = IsPlain || m_a.structure == Structure::General ? 0 : bits_of(i, i + 1);
    const auto load_along = [&](const T* line, const Spacing& spacing, unsigned bits) {
      const T* address = line + spacing(first);
      Spacing::Walk walk = spacing.walk(first, parts);
      WEFT_UNROLL
      for (int k = 0; k < per_thread; ++k, address += walk.next()) {
        if ((bits >> k & 1U) != 0) m_element[k] = *address;
      }
    };
    load_along(m_data + a.row(i), a.col, held & ~diagonal);
    if (mirrors) load_along(m_data + a.col(i), a.row, m_terms & ~held);
    m_conjugated = (m_a.conjugated ? held & ~diagonal : 0) | (mirrors && m_a.mirror_is_conjugated() ? ~held : 0);
    if (diagonal == 0) return;
    m_unit = m_a.structure == Structure::UnitDiagonal ? static_cast<int>(i - left) : -1;
    if (m_unit >= 0) m_terms &= ~diagonal;
    Operand<T> own = m_a;
    own.stored.data = m_data;
    const T value = own.diagonal(i);
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) m_element[k] = select((diagonal >> k & 1U) != 0, value, m_element[k]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const T (&input)[block_order][Columns]) {
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const AlignedVector<T, Columns> factor =
          reinterpret_cast<const AlignedVector<T, Columns>&>(input[m_part + k * parts]);
      const T element = conjugate_if((m_conjugated >> k & 1U) != 0, m_element[k]);
      WEFT_UNROLL
      for (int c = 0; c < Columns; ++c) {
        if ((m_terms >> k & 1U) != 0) add_product(m_sum[c], element, factor.at[c]);
      }
    }
    WEFT_UNROLL
    for (int c = 0; c < Columns && m_unit >= 0; ++c) m_sum[c] += input[m_unit][c];
    m_unit = -1;
  }

  /// After a barrier, `scratch.total` has them.
  KOKKOS_FORCEINLINE_FUNCTION void share(Scratch& scratch) const {
    WEFT_UNROLL
    for (int c = 0; c < Columns; ++c) scratch.sums[m_part][c][m_row] = m_sum[c];
  }

 private:
  const Operand<T>& m_a;
  const T* m_data;  // of the member
  index_t m_top;
  int m_row;
  int m_part;
  unsigned m_terms = 0;       // a bit for each element that counts
  unsigned m_conjugated = 0;  // applied late, since it would wait for the loads
  int m_unit = -1;            // the input that a unit diagonal adds
  T m_element[per_thread];
  T m_sum[Columns];
};

}  // namespace weft::blas::detail

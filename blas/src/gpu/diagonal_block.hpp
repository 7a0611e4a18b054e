#pragma once

// A diagonal block of a lower triangle in scratch, which lanes of a warp apply to columns in their registers.

#include "blas/src/generic/algorithms.hpp"

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>
#include "blas/src/device/pivot.hpp"
#include "blas/src/generic/reversed.hpp"

namespace weft::blas::detail {

/// The order of the blocks. A larger triangle of complex doubles would not fit in scratch.
inline constexpr int block_order = 64;

template <class T>
class DiagonalBlock {
 public:
  /// A lane has rows lane, lane + Lanes and so on, of each of its columns.
  template <int Lanes, int Columns>
  using Values = T[block_order / Lanes][Columns];

  /// By a whole team, which then needs a barrier. Past the end of A it is the identity.
  template <int Threads>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Operand<T>& whole, index_t top, int rank) {
    constexpr int lines_apart = Threads / block_order;
    constexpr int in_flight = 16;
    const auto order = static_cast<int>(min(block_order, whole.stored.rows - top));
    const Matrix<const T> a = whole.stored.block(top, top, order, order);
    const T diagonal = rank < order ? whole.diagonal(top + rank) : T(1);
    const bool down = a.runs_down_columns();
    const int along = rank % block_order;
    const Spacing across = down ? a.col : a.row;
    const T* address = a.data + (down ? a.row : a.col)(along) + across(rank / block_order);
    Spacing::Walk walk = across.walk(rank / block_order, lines_apart);
    const auto reach = static_cast<unsigned>(a.below);
    WEFT_UNROLL_BY(1)
    for (int first = rank / block_order; first < block_order; first += in_flight * lines_apart) {
      T element[in_flight];
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k, address += walk.next()) {
        const int line = first + k * lines_apart;
        const auto under = static_cast<unsigned>((down ? along - line : line - along) - 1);
        element[k] = under < reach && Kokkos::max(along, line) < order ? *address : T(0);
      }
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        const int line = first + k * lines_apart;
        if (down ? along > line : line > along)
          at(Kokkos::max(along, line), Kokkos::min(along, line)) = conjugate_if(whole.conjugated, element[k]);
      }
    }
    if (rank < block_order) m_pivot[rank] = Pivot<T>(diagonal);
    if (rank == 0) m_shape = {order, reach, whole.structure == Structure::UnitDiagonal};
  }

  /// `load(values)` gives the right-hand sides, and may be called twice.
  template <int Lanes, int Columns, class Load>
  KOKKOS_FORCEINLINE_FUNCTION void solve(Values<Lanes, Columns>& values, SubGroup sub_group, const Load& load) const {
    load(values);
    if constexpr (Lanes == warp_size && is_complex<T>) {  // the longest chain
      if (m_shape.is_unit) return substitute<Lanes, Columns, Quotient::None>(values, sub_group);
    }
    substitute<Lanes, Columns, Quotient::ByReciprocal>(values, sub_group);
    bool finite = true;
    WEFT_UNROLL
    for (int k = 0; k < block_order / Lanes * Columns; ++k) finite &= is_finite(values[k / Columns][k % Columns]);
    if (!sub_group.any(!finite)) return;
    load(values);
    substitute<Lanes, Columns, Quotient::ByDivision>(values, sub_group);
  }

  template <int Lanes, int Columns>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(Values<Lanes, Columns>& values, SubGroup sub_group) const {
    const int lane = sub_group.lane();
    const Shape shape = m_shape;
    WEFT_UNROLL
    for (int r = block_order / Lanes - 1; r >= 0; --r) {
      if (r * Lanes >= shape.order) continue;
      T input[Columns];
      WEFT_UNROLL
      for (int c = 0; c < Columns; ++c) {
        input[c] = values[r][c];
        if (!shape.is_unit) values[r][c] *= m_pivot[r * Lanes + lane % Lanes].divisor();
      }
      WEFT_UNROLL_BY(2)
      for (int source = 0; source < Lanes; ++source) {
        T factor[Columns];
        WEFT_UNROLL
        for (int c = 0; c < Columns; ++c) factor[c] = sub_group.shuffle(input[c], lane / Lanes * Lanes + source);
        add_column<Lanes, Columns>(values, r, source, lane % Lanes, shape.reach, factor);
      }
    }
  }

 private:
  enum class Quotient { None, ByReciprocal, ByDivision };
  struct Shape {
    int order;
    unsigned reach;
    bool is_unit;
  };
  static constexpr int half = block_order / 2;

  /// Under the diagonal. The later columns lie, turned round, in the room that the earlier leave.
  KOKKOS_FORCEINLINE_FUNCTION T& at(int i, int j) {
    return j < half ? m_element[j][i] : m_element[block_order - 1 - j][block_order - 1 - i];
  }

  /// The same, where j is in group r of the columns, which the compiler knows.
  template <int Lanes>
  KOKKOS_FORCEINLINE_FUNCTION T element_in(int r, int i, int j) const {
    return r * Lanes < half ? m_element[j][i] : m_element[block_order - 1 - j][block_order - 1 - i];
  }

  /// Adds the multiples of column r Lanes + source under its diagonal.
  template <int Lanes, int Columns>
  KOKKOS_FORCEINLINE_FUNCTION void add_column(Values<Lanes, Columns>& values, int r, int source, int own,
                                              unsigned reach, const T (&factor)[Columns]) const {
    const int j = r * Lanes + source;
    WEFT_UNROLL
    for (int later = r; later < block_order / Lanes; ++later) {
      const int i = later * Lanes + own;
      const T element = element_in<Lanes>(r, i, j);
      WEFT_UNROLL
      for (int c = 0; c < Columns; ++c) {
        if (static_cast<unsigned>(i - j - 1) < reach) add_product(values[later][c], element, factor[c]);
      }
    }
  }

  /// A row is divided once when it is needed, and again by its own lane after its group, off the chain.
  template <int Lanes, int Columns, Quotient How>
  KOKKOS_FORCEINLINE_FUNCTION void substitute(Values<Lanes, Columns>& values, SubGroup sub_group) const {
    constexpr bool divides = How == Quotient::ByDivision;
    /// A whole warp on one real column waits for its shuffles, so each lane solves a few rows after each round of them.
    constexpr int together = Lanes == warp_size && !is_complex<T> && !divides ? 4 : 1;
    const auto quotient = [&](int row, const T& value) {
      return How == Quotient::None ? value : m_pivot[row].template quotient<divides>(value);
    };
    const int lane = sub_group.lane();
    const Shape shape = m_shape;
    WEFT_UNROLL
    for (int r = 0; r < block_order / Lanes; ++r) {
      if (r * Lanes >= shape.order) break;
      WEFT_UNROLL_BY(divides ? 1 : Lanes / 4 / together)
      for (int source = 0; source < Lanes; source += together) {
        const int j = r * Lanes + source;
        T factor[together][Columns];
        WEFT_UNROLL
        for (int k = 0; k < together; ++k) {
          WEFT_UNROLL
          for (int c = 0; c < Columns; ++c) {
            T rest = sub_group.shuffle(values[r][c], lane / Lanes * Lanes + source + k);
            WEFT_UNROLL
            for (int before = 0; before < k; ++before) {
              const T element = element_in<Lanes>(r, j + k, j + before);
              if (k - before - 1 < static_cast<int>(shape.reach)) add_product(rest, element, factor[before][c]);
            }
            factor[k][c] = -quotient(j + k, rest);
          }
        }
        WEFT_UNROLL
        for (int k = 0; k < together; ++k)
          add_column<Lanes, Columns>(values, r, source + k, lane % Lanes, shape.reach, factor[k]);
      }
      WEFT_UNROLL
      for (T& value : values[r]) value = quotient(r * Lanes + lane % Lanes, value);
    }
  }

  T m_element[half][block_order + 1];
  Pivot<T> m_pivot[block_order];
  Shape m_shape;
};

}  // namespace weft::blas::detail

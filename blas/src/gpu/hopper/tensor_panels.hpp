#pragma once

// The factors of tensor_tiles.hpp on their way from memory to scratch.

#include <Kokkos_BitManipulation.hpp>
#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/gpu/async_copy.hpp>
#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>
#include "blas/src/gpu/hopper/tensor_instructions.hpp"

namespace weft::blas::detail {

/// A `Spacing` in bytes and in 32 bits.
struct ByteSpacing {
  std::uint32_t step;
  std::uint32_t half_curve;  // modulo 2^32

  template <class T>
  static ByteSpacing of(const Spacing& spacing) {
    return {static_cast<std::uint32_t>(bytes_of<T>(spacing.step)),
            static_cast<std::uint32_t>(bytes_of<T>(spacing.curve) / 2)};
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator()(std::uint32_t i) const {
    return std::uint64_t{i} * (step + half_curve * (i + 1));
  }
  /// From index i to index i + count.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t over(std::uint32_t i, std::uint32_t count) const {
    return count * (step + half_curve * (2 * i + count + 1));
  }
};

/// A factor as rows, each a list of the terms of a sum. A symmetric one is seen as holding its lower triangle.
struct Panel {
  const char* data;
  int last_row;
  ByteSpacing row;
  ByteSpacing term;
  bool runs_along_terms;
  bool is_symmetric;
  double sign;  // of the imaginary parts that it holds
  index_t member_bytes;

  template <class T>
  static Panel of(const Operand<T>& factor) {
    const bool is_upper = factor.is_symmetric() && factor.stored.above > 0;
    const Matrix<const T> a = is_upper ? factor.stored.transposed() : factor.stored;
    return {reinterpret_cast<const char*>(a.data),
            static_cast<int>(a.rows - 1),
            ByteSpacing::of<T>(a.row),
            ByteSpacing::of<T>(a.col),
            !a.runs_down_columns(),
            factor.is_symmetric(),
            (is_upper ? factor.mirror_is_conjugated() : factor.conjugated) ? -1.0 : 1.0,
            bytes_of<T>(a.stack.step)};
  }
};

enum class PanelKind {
  Plain,
  /// The first factor may be symmetric.
  Symmetric
};

/// `Terms` terms of `Rows` rows, in scratch. Neither the tensor cores' loads nor the copies meet in a bank.
template <class T, int Rows, int Terms>
struct PanelStep {
  using Real = typename RealOf<T>::type;
  static constexpr int parts = parts_of<T>;
  static constexpr int pitch = Rows + 32 / sizeof(T);
  T at[Terms * pitch];

  KOKKOS_FORCEINLINE_FUNCTION static int slot(unsigned term, unsigned row) {
    return static_cast<int>(term * pitch + row);
  }

  /// A complex row counts as two real ones: its real parts, and its imaginary parts. `block` counts eight of those.
  KOKKOS_FORCEINLINE_FUNCTION Real real(int term, int row, int block) const {
    return reinterpret_cast<const Real*>(at)[term * pitch * parts + row + 8 * block];
  }
};

/// One of `Threads` threads' share of the copies of a tile's rows. Rows past the panel's repeat earlier ones of the
/// tile, and as many as they can: a warp's copies from one address are serialised.
template <class T, int Rows, int Terms, int Threads, PanelKind Kind>
class PanelCopier {
  static constexpr int count = Rows * Terms / Threads;

 public:
  using Step = PanelStep<T, Rows, Terms>;

  /// Copies consecutive whole steps on one side of the diagonal. Working out each address would stall the tensor cores.
  struct Walk {
    Cursor<const char> from[count];
    int slot[count];
    std::uint32_t bytes_to_next[count];
    std::uint32_t growth;

    KOKKOS_FORCEINLINE_FUNCTION void copy(Step& step) {
      WEFT_UNROLL
      for (int k = 0; k < count; ++k) {
        start_copy<T, true>(step.at + slot[k], from[k].at(0));
        from[k].advance(bytes_to_next[k]);
        bytes_to_next[k] += growth;
      }
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION PanelCopier(const Panel& panel, int member, int rank, int first_row)
      : m_panel(panel), m_rank(rank), m_first_row(first_row) {
    m_panel.data += member * panel.member_bytes;
  }

  /// Starts to copy any step. Terms from `end` on are zeros.
  KOKKOS_FORCEINLINE_FUNCTION void copy(Step& step, int term, int end) const {
    for_each_element(term, [&](int /*k*/, int slot, const char* from, int own_term) {
      start_copy<T, true>(step.at + slot, from, own_term < end);
    });
  }

  /// How far a walk from `term` may go.
  KOKKOS_FORCEINLINE_FUNCTION int end_of_walk(int term, int end) const {
    return is_symmetric() && term < m_first_row + Rows ? Kokkos::min(m_first_row, end) : end;
  }

  KOKKOS_FORCEINLINE_FUNCTION Walk walk_from(int term) const {
    Walk walk;
    const ByteSpacing along = is_past_diagonal(term) ? m_panel.row : m_panel.term;
    walk.growth = 2 * Terms * Terms * along.half_curve;
    for_each_element(term, [&](int k, int slot, const char* from, int own_term) {
      walk.bytes_to_next[k] = along.over(own_term, Terms);
      walk.from[k] = Cursor<const char>(from);
      walk.slot[k] = slot;
    });
    return walk;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool is_symmetric() const { return Kind == PanelKind::Symmetric && m_panel.is_symmetric; }

  /// For most of the step.
  KOKKOS_FORCEINLINE_FUNCTION bool is_past_diagonal(int term) const {
    return is_symmetric() && term >= m_first_row + Rows / 2;
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_element(int term, const Visit& visit) const {
    // Threads lie side by side along whichever way memory runs.
    const bool along_terms = m_panel.runs_along_terms != is_past_diagonal(term);
    const auto rows = static_cast<unsigned>(m_panel.last_row + 1 - m_first_row);
    const unsigned repeated = ~0U >> 1 >> Kokkos::Experimental::countl_zero_builtin(rows);
    WEFT_UNROLL
    for (int k = 0; k < count; ++k) {
      const unsigned place = m_rank + k * Threads;
      const unsigned row = along_terms ? place / 4 % 4 + place / (4 * Terms) * 4 : place % Rows;
      const unsigned own_term = along_terms ? place % 4 + place / 16 % (Terms / 4) * 4 : place / Rows;
      const unsigned i = m_first_row + (row < rows ? row : row & repeated);
      const unsigned l = term + own_term;
      const bool swaps = is_symmetric() && l > i;
      const std::uint64_t offset = m_panel.row(swaps ? l : i) + m_panel.term(swaps ? i : l);
      visit(k, Step::slot(own_term, row), m_panel.data + offset, static_cast<int>(l));
    }
  }

  Panel m_panel;
  int m_rank;
  int m_first_row;
};

}  // namespace weft::blas::detail

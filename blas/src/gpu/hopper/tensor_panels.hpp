#pragma once

// The factors of tensor_tiles.hpp on their way from memory to scratch.

#include "gpu/hopper/tensor_instructions.hpp"
#include "gpu/lanes.hpp"

namespace weft::blas::detail {

/// A factor as rows, each a list of the terms of a sum. A mirrored one is seen as holding its lower triangle.
struct Panel {
  const char* data;
  int last_row;
  std::uint32_t row_bytes;
  std::uint32_t term_bytes;

  template <class T>
  static Panel of(const Operand<T>& factor) {
    const Matrix<const T> a =
        factor.is_mirrored() && factor.stored.above > 0 ? factor.stored.transposed() : factor.stored;
    return {reinterpret_cast<const char*>(a.data), static_cast<int>(a.rows - 1),
            static_cast<std::uint32_t>(bytes_of<T>(a.row.step)), static_cast<std::uint32_t>(bytes_of<T>(a.col.step))};
  }
};

enum class PanelKind {
  Plain,
  Mirrored,
  /// Complex, with memory running along the terms. Copies of 16 bytes are slow unless they also lie together in
  /// scratch.
  AdjacentTerms
};

/// `Terms` terms of `Rows` rows, in scratch. Neither the tensor cores' loads nor the copies meet in a bank.
template <class T, int Rows, int Terms, PanelKind Kind>
struct PanelStep {
  static constexpr int parts = sizeof(T) / sizeof(double);
  static constexpr int pitch = Rows + 4 / parts;
  T at[Terms * pitch];

  KOKKOS_FORCEINLINE_FUNCTION static int slot(unsigned term, unsigned row) {
    return static_cast<int>(Kind == PanelKind::AdjacentTerms ? (term / 4 * Rows + row) * 4 + term % 4
                                                             : term * pitch + row);
  }

  /// A complex row counts as two real ones: its real parts, and its imaginary parts. `block` counts eight of those.
  KOKKOS_FORCEINLINE_FUNCTION double real(int term, int row, int block) const {
    const auto* reals = reinterpret_cast<const double*>(at);
    if constexpr (Kind != PanelKind::AdjacentTerms) return reals[term * pitch * parts + row + 8 * block];
    return reals[slot(term, row / 2) * 2 + row % 2 + 32 * block];
  }
};

/// One of `Threads` threads' share of the copies of a tile's rows. Rows past the panel's repeat its last one.
template <class T, int Rows, int Terms, int Threads, PanelKind Kind>
class PanelCopier {
  static constexpr bool mirrored = Kind == PanelKind::Mirrored;
  static constexpr int count = Rows * Terms / Threads;

 public:
  using Step = PanelStep<T, Rows, Terms, Kind>;

  /// Copies consecutive whole steps on one side of the diagonal. Working out each address would stall the tensor cores.
  struct Walk {
    Cursor<const char> from[count];
    int slot[count];
    std::uint32_t bytes_per_step;

    KOKKOS_FORCEINLINE_FUNCTION void copy(Step& step) {
      WEFT_UNROLL
      for (int k = 0; k < count; ++k) {
        start_copy(step.at + slot[k], from[k].at(0), true);
        from[k].advance(bytes_per_step);
      }
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION PanelCopier(const Panel& panel, int rank, int first_row)
      : m_panel(panel), m_rank(rank), m_first_row(first_row) {}

  /// Starts to copy any step. Terms from `end` on are zeros.
  KOKKOS_FORCEINLINE_FUNCTION void copy(Step& step, int term, int end) const {
    for_each_element(term, [&](int /*k*/, int slot, const char* from, int own_term) {
      start_copy(step.at + slot, from, own_term < end);
    });
  }

  /// How far a walk from `term` may go.
  KOKKOS_FORCEINLINE_FUNCTION int end_of_walk(int term, int end) const {
    return mirrored && term < m_first_row + Rows ? Kokkos::min(m_first_row, end) : end;
  }

  KOKKOS_FORCEINLINE_FUNCTION Walk walk_from(int term) const {
    Walk walk;
    walk.bytes_per_step = Terms * (is_past_diagonal(term) ? m_panel.row_bytes : m_panel.term_bytes);
    for_each_element(term, [&](int k, int slot, const char* from, int /*own_term*/) {
      walk.from[k] = Cursor<const char>(from);
      walk.slot[k] = slot;
    });
    return walk;
  }

 private:
  /// For most of the step.
  KOKKOS_FORCEINLINE_FUNCTION bool is_past_diagonal(int term) const {
    return mirrored && term >= m_first_row + Rows / 2;
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_element(int term, const Visit& visit) const {
    // Threads lie side by side along whichever way memory runs.
    const bool along_terms = (m_panel.term_bytes < m_panel.row_bytes) != is_past_diagonal(term);
    WEFT_UNROLL
    for (int k = 0; k < count; ++k) {
      const unsigned place = m_rank + k * Threads;
      const unsigned row = along_terms ? place / 4 % 4 + place / (4 * Terms) * 4 : place % Rows;
      const unsigned own_term = along_terms ? place % 4 + place / 16 % (Terms / 4) * 4 : place / Rows;
      const unsigned i = Kokkos::min(m_first_row + static_cast<int>(row), m_panel.last_row);
      const unsigned l = term + own_term;
      const bool swaps = mirrored && l > i;
      const std::uint64_t offset =
          std::uint64_t{swaps ? l : i} * m_panel.row_bytes + std::uint64_t{swaps ? i : l} * m_panel.term_bytes;
      visit(k, Step::slot(own_term, row), m_panel.data + offset, static_cast<int>(l));
    }
  }

  const Panel& m_panel;
  int m_rank;
  int m_first_row;
};

}  // namespace weft::blas::detail

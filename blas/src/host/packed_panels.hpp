#pragma once

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/exec/teams.hpp>
#include <weft/detail/host/transpose.hpp>

#include "blas/src/host/micro_kernel.hpp"

namespace weft::blas::detail {

/// A, or the transpose of B, in panels of a few rows with each term's rows side by side. The arithmetic is real: a
/// complex row counts as two, its real parts and its imaginary parts.
template <class T>
class PackedPanels {
 public:
  using Real = typename RealOf<T>::type;
  static constexpr int parts = is_complex<T> ? 2 : 1;
  static constexpr int panel_rows = MicroKernel<Real>::length;
  static constexpr int height = panel_rows / parts;  ///< of a panel, in elements
  /// A tile's panels, for this block of k and the next, stay in the L2 cache.
  static constexpr index_t k_block = 128;
  static constexpr int max_panels_in_tile = host_vector_bytes == 64 && sizeof(Real) == 4 ? 4 : 8;

  static index_t panels(index_t rows) { return ceil_div(parts * rows, panel_rows); }
  static index_t elements(index_t rows, index_t terms) {
    return round_up(panels(rows) * panel_rows * terms / parts, Lease::alignment);
  }

  /// With no buffer, only its parts can be packed.
  PackedPanels(const Operand<T>& rows, T* packed)
      : sign(rows.conjugated ? -1 : 1),
        m_source{rows.stored, rows.structure},
        m_packed(reinterpret_cast<Real*>(packed)) {}

  index_t terms() const { return m_source.stored.cols; }
  index_t packing_steps() const { return has_buffer() ? ceil_div(terms(), k_block) * steps_down() : 0; }

  /// One block of k of a few panels.
  void pack(index_t step) const {
    pack(part_of(panels(m_source.stored.rows), max_panels_in_tile, step % steps_down()),
         part_of(terms(), k_block, step / steps_down()));
  }

  /// The factor that holds only those panels of one block of k, at `buffer`.
  PackedPanels packed_part(Span own_panels, index_t first_term, Real* buffer) const {
    PackedPanels part = *this;
    part.m_packed = buffer;
    part.m_skipped = offset(first_term, own_panels.first);
    part.pack(own_panels.within({0, panels(m_source.stored.rows)}), part_of(terms(), k_block, first_term / k_block));
    return part;
  }

  bool has_buffer() const { return m_packed != nullptr; }

  Real* at(index_t first_term, index_t panel) const { return m_packed + (offset(first_term, panel) - m_skipped); }

  Real sign;  ///< of the imaginary parts

 private:
  index_t offset(index_t first_term, index_t panel) const {
    return (first_term * panels(m_source.stored.rows) + panel * min(k_block, terms() - first_term)) * panel_rows;
  }

  void pack(Span own_panels, Span own_terms) const {
    const Matrix<const T>& a = m_source.stored;
    if (!m_source.is_symmetric()) return copy(a, own_panels, own_terms, false);
    const auto copy_side = [&](bool is_under, Span some_panels, Span some_terms) {
      const bool is_stored = is_under == (a.below > 0);
      copy(is_stored ? a : a.transposed(), some_panels, some_terms, !is_stored && m_source.mirror_is_conjugated());
    };
    const bool is_under = own_terms.end <= own_panels.first * height;
    if (is_under || own_terms.first >= own_panels.end * height) return copy_side(is_under, own_panels, own_terms);
    for (index_t panel = own_panels.first; panel < own_panels.end; ++panel) {
      const Span rows = part_of(a.rows, height, panel);
      copy_side(true, {panel, panel + 1}, own_terms.within({0, rows.first}));
      copy_side(false, {panel, panel + 1}, own_terms.within({rows.end, terms()}));
      copy_across_diagonal(panel, rows, own_terms.within(rows));
    }
  }

  void copy_across_diagonal(index_t panel, Span rows, Span some_terms) const {
    const bool is_lower = m_source.stored.below > 0;
    const Matrix<const T> lower = is_lower ? m_source.stored : m_source.stored.transposed();
    const bool conjugates = m_source.mirror_is_conjugated();
    for (index_t l = some_terms.first; l < some_terms.end; ++l) {
      T* to = target(panel, l);
      for (index_t i = rows.first; i < l; ++i) *to++ = conjugate_if(conjugates && is_lower, lower(l, i));
      *to++ = m_source.diagonal(l);
      for (index_t i = l + 1; i < rows.end; ++i) *to++ = conjugate_if(conjugates && !is_lower, lower(i, l));
      std::fill_n(to, height - rows.size(), T(to[-1]));
    }
  }

  T* target(index_t panel, index_t term) const {
    return reinterpret_cast<T*>(at(term / k_block * k_block, panel)) + term % k_block * height;
  }

  /// Padding repeats a row, since a zero would meet an infinity in a product that nobody asked for.
  index_t row_of(index_t panel, index_t i) const { return min(panel * height + i, m_source.stored.rows - 1); }

  /// Within one block of k, in the order of memory.
  void copy(const Matrix<const T> a, Span some_panels, Span some_terms, bool conjugates) const {
    if (some_terms.size() <= 0) return;
    for (index_t l = some_terms.first; l < some_terms.end && a.runs_down_columns(); ++l) {
      const T* column = &a(0, l);
      for (index_t panel = some_panels.first; panel < some_panels.end; ++panel) {
        T* to = target(panel, l);
        const bool is_whole = (panel + 1) * height <= a.rows && a.row.step == 1;
        if (is_whole) {
          std::memcpy(static_cast<void*>(to), column + panel * height, sizeof(T) * height);
          continue;
        }
        const Span rows = part_of(a.rows, height, panel);
        std::fill_n(to, height, column[(rows.end - 1) * a.row.step]);
        for (index_t i = rows.first; i < rows.end; ++i) to[i - rows.first] = column[i * a.row.step];
      }
    }
    for (index_t panel = some_panels.first; panel < some_panels.end; ++panel) {
      T* to = target(panel, some_terms.first);
      if (!a.runs_down_columns()) {
        const std::byte* starts[height + 2 * transpose_side];
        for (index_t i = 0; i < std::ssize(starts); ++i) starts[i] = bytes_at(&a(row_of(panel, i), some_terms.first));
        transpose_block<T>([&](index_t i) { return starts[i]; }, bytes_of<T>(a.col.step), height, some_terms.size(),
                           bytes_at(to), constant<sizeof(T)>, bytes_of<T>(height));
      }
      if (is_complex<T> && conjugates) {
        for (index_t k = 0; k < some_terms.size() * height; ++k) to[k] = conjugate_if(true, to[k]);
      }
    }
  }

  index_t steps_down() const { return ceil_div(panels(m_source.stored.rows), max_panels_in_tile); }

  Operand<T> m_source;  // not conjugated
  Real* m_packed;
  index_t m_skipped = 0;  // the numbers before those that a part holds
};

}  // namespace weft::blas::detail

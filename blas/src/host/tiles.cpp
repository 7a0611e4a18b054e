#include "host/tiles.hpp"

#include <weft/blas/detail/instantiate.hpp>
#include <weft/detail/exec/teams.hpp>
#include <weft/detail/host/transpose.hpp>

#include "host/register_block.hpp"
#include "host/store.hpp"

namespace weft::blas::detail {
namespace {

/// A, or the transpose of B, in panels of a few rows with each term's rows side by side. The arithmetic is real: a
/// complex row counts as two, its real parts and its imaginary parts.
template <class T>
class Factor {
 public:
  using Real = typename RealOf<T>::type;
  static constexpr int parts = is_complex<T> ? 2 : 1;
  static constexpr int panel_rows = RegisterBlock<Real>::length;
  static constexpr int height = panel_rows / parts;  ///< of a panel, in elements
  /// A tile's panels, for this stretch of terms and the next, stay in the L2 cache.
  static constexpr index_t stretch = 128;
  static constexpr int most_panels_in_tile = host_vector_bytes == 64 && sizeof(Real) == 4 ? 4 : 8;

  static index_t panels(index_t rows) { return ceil_div(parts * rows, panel_rows); }
  static index_t elements(index_t rows, index_t terms) {
    return round_up(panels(rows) * panel_rows * terms / parts, Lease::alignment);
  }

  Factor(const Operand<T>& rows, T* packed)
      : sign(rows.conjugated ? -1 : 1),
        m_source{rows.stored, rows.structure},
        m_packed(reinterpret_cast<Real*>(packed)) {}

  index_t terms() const { return m_source.stored.cols; }
  index_t packing_steps() const { return ceil_div(terms(), stretch) * steps_down(); }

  /// One stretch of a few panels.
  void pack(index_t step) const {
    const Matrix<const T>& a = m_source.stored;
    const Span own_terms = part_of(terms(), stretch, step / steps_down());
    const Span own_panels = part_of(panels(a.rows), most_panels_in_tile, step % steps_down());
    if (!m_source.is_mirrored()) return copy(a, own_panels, own_terms, false);
    const auto copy_side = [&](bool is_under, Span some_panels, Span some_terms) {
      const bool is_held = is_under == (a.below > 0);
      copy(is_held ? a : a.transposed(), some_panels, some_terms, !is_held && m_source.mirror_is_conjugated());
    };
    const bool is_under = own_terms.end <= own_panels.first * height;
    if (is_under || own_terms.first >= own_panels.end * height) return copy_side(is_under, own_panels, own_terms);
    for (index_t panel = own_panels.first; panel < own_panels.end; ++panel) {
      const Span rows = part_of(a.rows, height, panel);
      copy_side(true, {panel, panel + 1}, own_terms.within({0, rows.first}));
      copy_side(false, {panel, panel + 1}, own_terms.within({rows.end, terms()}));
      for (index_t l = own_terms.within(rows).first; l < own_terms.within(rows).end; ++l) {
        T* to = target(panel, l);
        for (int i = 0; i < height; ++i) to[i] = m_source(row_of(panel, i), l);
      }
    }
  }

  Real* at(index_t first_term, index_t panel) const {
    return m_packed +
           (first_term * panels(m_source.stored.rows) + panel * least(stretch, terms() - first_term)) * panel_rows;
  }

  Real sign;  ///< of the imaginary parts

 private:
  T* target(index_t panel, index_t term) const {
    return reinterpret_cast<T*>(at(term / stretch * stretch, panel)) + term % stretch * height;
  }

  /// Padding repeats a row, since a zero would meet an infinity in a product that nobody asked for.
  index_t row_of(index_t panel, index_t i) const { return least(panel * height + i, m_source.stored.rows - 1); }

  /// Within one stretch, in the order of memory.
  void copy(const Matrix<const T> a, Span some_panels, Span some_terms, bool conjugates) const {
    if (some_terms.size() <= 0) return;
    for (index_t l = some_terms.first; l < some_terms.end && a.runs_down_columns(); ++l) {
      const T* column = &a(0, l);
      for (index_t panel = some_panels.first; panel < some_panels.end; ++panel) {
        T* to = target(panel, l);
        const bool is_whole = (panel + 1) * height <= a.rows && a.row.step == 1;
        if (is_whole) std::memcpy(static_cast<void*>(to), column + panel * height, sizeof(T) * height);
        for (int i = 0; i < height && !is_whole; ++i) to[i] = column[row_of(panel, i) * a.row.step];
      }
    }
    for (index_t panel = some_panels.first; panel < some_panels.end; ++panel) {
      T* to = target(panel, some_terms.first);
      if (!a.runs_down_columns()) {
        const std::byte* starts[height + 2 * turn_side];
        for (index_t i = 0; i < std::ssize(starts); ++i) starts[i] = bytes_at(&a(row_of(panel, i), some_terms.first));
        turn<T>([&](index_t i) { return starts[i]; }, bytes_of<T>(a.col.step), height, some_terms.size(), bytes_at(to),
                constant<sizeof(T)>, bytes_of<T>(height));
      }
      if (is_complex<T> && conjugates) {
        for (index_t k = 0; k < some_terms.size() * height; ++k) to[k] = conjugate_if(true, to[k]);
      }
    }
  }

  index_t steps_down() const { return ceil_div(panels(m_source.stored.rows), most_panels_in_tile); }

  Operand<T> m_source;  // not conjugated
  Real* m_packed;
};

/// C = alpha R Q^T + beta C for two factors, in square tiles or in strips. Memory runs down C's columns.
template <class T>
class Tiles {
  using Real = typename RealOf<T>::type;
  using Registers = RegisterBlock<Real>;
  using Block = typename Registers::Sums;
  using Vectors = HostVector<Real>;
  using Lanes = typename Vectors::type;
  static constexpr int parts = Factor<T>::parts;
  static constexpr int panel_rows = Registers::length;
  static constexpr int group_cols = Registers::count;
  static constexpr int block_rows = panel_rows / parts;
  static constexpr int block_cols = group_cols / parts;
  static constexpr int most_panels = Factor<T>::most_panels_in_tile;
  static constexpr index_t stretch = Factor<T>::stretch;
  static constexpr index_t most_terms_in_strips = stretch / 2;
  /// At this pace the blocks of a whole tile ask for all of the next stretch, for its rows and for its columns.
  static constexpr int prefetched_per_term = 2 * group_cols / most_panels;

 public:
  struct Sums {
    Block at[most_panels * panel_rows / group_cols][most_panels];
  };

  static index_t along(index_t extent, index_t tile_panels) { return ceil_div(Factor<T>::panels(extent), tile_panels); }

  Tiles(const Factor<T>& rows, const Factor<T>& cols, const Output<T>& result, index_t tile_panels)
      : m_rows(rows), m_cols(cols), m_result(result), m_tile_panels(tile_panels) {
    if (result.c.runs_down_columns()) return;
    m_result.c = result.c.transposed();
    std::swap(m_rows, m_cols);
  }

  index_t count() const { return along(m_result.c.rows, m_tile_panels) * along(m_result.c.cols, m_tile_panels); }

  /// Those outside a triangle take no time. Two products may share the sums, if one begins them and the other ends
  /// them.
  void multiply(index_t tile, Sums& sums, bool begins, bool ends) const {
    const index_t top = tile % along(m_result.c.rows, m_tile_panels) * side();
    const index_t left = tile / along(m_result.c.rows, m_tile_panels) * side();
    if (!m_result.c.holds(top / parts, left / parts)) return;
    for (index_t term = 0; term < m_rows.terms(); term += stretch)
      multiply_stretch(top, left, term, sums, begins && term == 0, ends && term + stretch >= m_rows.terms());
  }

  /// With few terms the time goes to C, whose memory the CPU prefetches only along long pieces of a column.
  bool goes_by_strips() const { return m_rows.terms() <= most_terms_in_strips; }
  index_t strips() const { return along(m_result.c.rows, strip_height()) * strips_across(); }

  /// A `second` product has the same C, and may end the sums of this one.
  void multiply_strip(index_t strip, const Tiles* second, bool is_one_sum, Block& block) const {
    const index_t top = strip / strips_across() * strip_height() * panel_rows;
    const index_t left = strip % strips_across() * strip_width() * panel_rows;
    for (index_t j = left; j < least(left + strip_width() * panel_rows, parts * m_result.c.cols); j += group_cols) {
      const Span rows = held_rows(j).within({top, top + strip_height() * panel_rows});
      for (index_t i = rows.first; i < rows.end; i += panel_rows) {
        for (const Tiles* product : {this, second}) {
          if (product == nullptr) break;
          Registers::template multiply<panel_rows>(product->m_rows.at(0, i / panel_rows),
                                                   product->m_cols.at(0, j / panel_rows) + j % panel_rows,
                                                   m_rows.terms(), is_one_sum && product == second, block);
          if (!is_one_sum || product == second) product->store_block(i / parts, j / parts, block);
        }
      }
    }
  }

 private:
  /// In panels, which stay in the L2 cache.
  index_t strip_height() const { return m_tile_panels * (4 * stretch / greatest(8, m_rows.terms())); }
  /// Where C has few rows, a strip still has a tile's work.
  index_t strip_width() const {
    return least(m_tile_panels, ceil_div(m_tile_panels * m_tile_panels, along(m_result.c.rows, 1)));
  }
  index_t strips_across() const { return along(m_result.c.cols, strip_width()); }

  /// Of the group of columns from j on, from the start of a panel.
  Span held_rows(index_t j) const {
    return {parts * m_result.c.first_row(j / parts) / panel_rows * panel_rows,
            parts * m_result.c.end_row((j + group_cols - 1) / parts)};
  }

  index_t side() const { return m_tile_panels * panel_rows; }

  /// Each block prefetches a piece of the next stretch, which would else come from memory while the arithmetic waits.
  void multiply_stretch(index_t top, index_t left, index_t term, Sums& sums, bool is_first, bool is_last) const {
    const Matrix<T>& c = m_result.c;
    const index_t terms = least(stretch, m_rows.terms() - term);
    const index_t next = term + stretch < m_rows.terms() ? term + stretch : term;
    const index_t for_rows = terms * side();
    index_t asked = 0;
    for (index_t j = left; j < least(left + side(), parts * c.cols); j += group_cols) {
      const Span rows = held_rows(j).within({top, top + side()});
      for (index_t i = rows.first; i < rows.end; i += panel_rows, asked += terms * prefetched_per_term) {
        const Real* upcoming = asked < for_rows ? m_rows.at(next, top / panel_rows) + asked
                                                : m_cols.at(next, left / panel_rows) + asked - for_rows;
        Block& block = is_first && is_last ? sums.at[0][0] : sums.at[(j - left) / group_cols][(i - top) / panel_rows];
        if (is_last) prefetch_result(i / parts, (j + group_cols) / parts);
        Registers::template multiply<panel_rows, prefetched_per_term>(m_rows.at(term, i / panel_rows),
                                                                      m_cols.at(term, j / panel_rows) + j % panel_rows,
                                                                      terms, !is_first, block, upcoming);
        if (is_last) store_block(i / parts, j / parts, block);
      }
    }
  }

  void prefetch_result(index_t i, index_t j) const {
    for (index_t at = j; at < least(m_result.c.cols, j + group_cols / parts); ++at)
      prefetch_lines(&m_result.c(i, at), bytes_of<Real>(panel_rows));
  }

  /// That vector of a column of results, which for complex numbers two columns of sums give.
  [[gnu::always_inline]] Lanes joined(const Block& block, int col, int row) const {
    const auto own = load_unaligned<Lanes>(&block[parts * col][row]);
    if constexpr (!is_complex<T>) return own;
    const auto other = load_unaligned<Lanes>(&block[parts * col + parts - 1][row]);
    return own * Vectors::pairs_of(1, m_rows.sign) +
           Vectors::exchanged(other) * Vectors::pairs_of(-m_rows.sign * m_cols.sign, m_cols.sign);
  }

  [[gnu::always_inline]] void store_block(index_t i, index_t j, const Block& block) const {
    const Matrix<T>& c = m_result.c;
    const auto [alpha, beta] = m_result.scaling;
    const index_t last_row = i + block_rows - 1, last_col = j + block_cols - 1;
    // Away from the edges of what C holds, and so from a triangle's diagonal.
    const bool is_inside = last_row < c.rows && last_col < c.cols && last_row - j < c.below && last_col - i < c.above;
    if (!is_inside || c.row.step != 1 || Kokkos::imag(alpha) != 0 || Kokkos::imag(beta) != 0)
      return store_by_columns(i, j, block);
    Lanes results[block_cols][Registers::vectors];
    Real* targets[block_cols];
    for (int col = 0; col < block_cols; ++col) {
      targets[col] = reinterpret_cast<Real*>(c.data + i + c.col(j + col));
      for (int v = 0; v < Registers::vectors; ++v) {
        results[col][v] = Kokkos::real(alpha) * joined(block, col, v * Vectors::lanes);
        if (Kokkos::real(beta) != 0)
          results[col][v] += Kokkos::real(beta) * load_unaligned<Lanes>(targets[col] + v * Vectors::lanes);
      }
    }
    for (int col = 0; col < block_cols; ++col) {
      for (int v = 0; v < Registers::vectors; ++v) store_unaligned(targets[col] + v * Vectors::lanes, results[col][v]);
    }
  }

  [[gnu::noinline]] void store_by_columns(index_t i, index_t j, const Block& block) const {
    const Output<T> result = m_result;  // which no store can alias
    for (int col = 0; col < least(block_cols, result.c.cols - j); ++col) {
      alignas(cache_line) Real reals[panel_rows];
      for (int row = 0; row < panel_rows; row += Vectors::lanes) store_unaligned(reals + row, joined(block, col, row));
      const T* column = reinterpret_cast<const T*>(reals);
      const index_t at = j + col;
      const Span rows = Span{i, i + block_rows}.within({result.c.first_row(at), result.c.end_row(at)});
      if (rows.size() == block_rows && result.c.row.step == 1 && !(is_complex<T> && rows.holds(at))) {
        store_run(result.scaling, &result.c(i, at), column, block_rows);
      } else {
        for (index_t row = rows.first; row < rows.end; ++row) result.store(row, at, column[row - i]);
      }
    }
  }

  Factor<T> m_rows;
  Factor<T> m_cols;
  Output<T> m_result;
  index_t m_tile_panels;
};

template <class T>
constexpr index_t sums_elements = sizeof(typename Tiles<T>::Sums) / sizeof(T);

}  // namespace

template <class Exec, class T>
TileBlock<Exec, T>::TileBlock(const Exec& exec, const Matmul<T>& matmul)
    : m_matmul(matmul), m_tile_panels(Factor<T>::most_panels_in_tile) {
  /// A thread adds about this many terms in the time that it moves an element.
  constexpr index_t terms_per_element = 16;
  /// So that the last thread ends soon after the first.
  constexpr index_t tiles_per_thread = 4;
  const index_t halves = matmul.has_triangle() ? 2 : 1;
  const index_t passes = least(host_grain, 1 + matmul.k() / terms_per_element);
  const auto tiles = [&] {
    return ceil_div(Tiles<T>::along(matmul.m(), m_tile_panels) * Tiles<T>::along(matmul.n(), m_tile_panels), halves);
  };
  m_threads =
      least(host_threads(exec, matmul.m() * matmul.n() / halves * passes), workspace_room<T>.c / sums_elements<T>);
  while (m_threads > 1 && m_tile_panels > 1 && tiles() < tiles_per_thread * m_threads) m_tile_panels /= 2;
  m_threads = least(m_threads, tiles());
}

template <class Exec, class T>
PerOperand<index_t> TileBlock<Exec, T>::workspace() const {
  const Matmul<T>& p = m_matmul;
  return {Factor<T>::elements(p.m(), p.k()), p.is_gram ? 0 : Factor<T>::elements(p.n(), p.k()),
          m_threads * sums_elements<T>};
}

template <class Exec, class T>
void TileBlock<Exec, T>::run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const {
  const Matmul<T>& p = m_matmul;
  const Region region(exec, routine, "tiles");
  const Factor<T> a(p.a, buffer.a);
  const Factor<T> b(p.b.transposed(), p.is_gram ? buffer.a : buffer.b);
  const index_t steps = a.packing_steps() + (p.is_gram ? 0 : b.packing_steps());
  host_task_queue("weft::blas::tiles::pack", exec, least(steps, host_threads(exec, (p.m() + p.n()) * p.k())), steps,
                  [&](index_t step, index_t /*thread*/) {
                    step < a.packing_steps() ? a.pack(step) : b.pack(step - a.packing_steps());
                  });

  const Tiles<T> tiles(a, b, p.output(), m_tile_panels);
  const Matmul<T> adjoint = p.adjoint();
  const bool is_one_sum = p.adds_adjoint && adjoint.alpha == p.alpha;
  const Tiles<T> of_adjoint({adjoint.a, buffer.b}, {adjoint.b.transposed(), buffer.a},
                            (is_one_sum ? p : adjoint).output(), m_tile_panels);
  auto* sums = reinterpret_cast<typename Tiles<T>::Sums*>(buffer.c);
  if (tiles.goes_by_strips()) {
    return host_task_queue("weft::blas::strips", exec, least(m_threads, tiles.strips()), tiles.strips(),
                           [&](index_t strip, index_t thread) {
                             tiles.multiply_strip(strip, p.adds_adjoint ? &of_adjoint : nullptr, is_one_sum,
                                                  sums[thread].at[0][0]);
                           });
  }
  host_task_queue("weft::blas::tiles", exec, m_threads, tiles.count(), [&](index_t tile, index_t thread) {
    tiles.multiply(tile, sums[thread], true, !is_one_sum);
    if (p.adds_adjoint) of_adjoint.multiply(tile, sums[thread], !is_one_sum, true);
  });
}

#define WEFT_INSTANTIATE(Exec, T) template class TileBlock<Exec, T>;
WEFT_FOR_EACH_SCALAR(WEFT_FOR_EACH_HOST_SPACE, WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

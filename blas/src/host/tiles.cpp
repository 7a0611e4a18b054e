#include "blas/src/host/tiles.hpp"

#include "blas/src/generic/instantiate.hpp"

#include "blas/src/host/packed_panels.hpp"
#include "blas/src/host/sharing.hpp"
#include "blas/src/host/store.hpp"

namespace weft::blas::detail {
namespace {

/// C = alpha R Q^T + beta C for two factors, in square tiles or in strips.
template <class T>
class Tiles {
  using Real = typename RealOf<T>::type;
  using Kernel = MicroKernel<Real>;
  using Block = typename Kernel::Sums;
  using Vectors = HostVector<Real>;
  using Lanes = typename Vectors::type;
  static constexpr int parts = PackedPanels<T>::parts;
  static constexpr int panel_rows = Kernel::length;
  static constexpr int group_cols = Kernel::count;
  static constexpr int block_rows = panel_rows / parts;
  static constexpr int block_cols = group_cols / parts;
  static constexpr int max_panels = PackedPanels<T>::max_panels_in_tile;
  static constexpr index_t k_block = PackedPanels<T>::k_block;
  static constexpr index_t max_terms_in_strips = k_block / 2;
  /// At this pace the blocks of a whole tile ask for all of the next block of k, for its rows and for its columns.
  static constexpr int prefetched_per_term = 2 * group_cols / max_panels;

 public:
  struct Sums {
    Block at[max_panels * panel_rows / group_cols][max_panels];
    /// For the factor that has no buffer, if there is one.
    Real panels[max_panels * panel_rows * k_block];
  };

  static index_t along(index_t extent, index_t tile_panels) {
    return ceil_div(PackedPanels<T>::panels(extent), tile_panels);
  }

  Tiles(const PackedPanels<T>& rows, const PackedPanels<T>& cols, const Output<T>& result, index_t tile_panels)
      : m_rows(rows), m_cols(cols), m_result(result), m_tile_panels(tile_panels) {
    // Transposed, a thin C would fill few of a panel's rows, which costs more than strided stores after long sums.
    const bool is_thin = result.c.cols < min(result.c.rows, 2 * block_rows) && rows.terms() > k_block;
    if (result.c.runs_down_columns() || is_thin) return;
    m_result.c = result.c.transposed();
    std::swap(m_rows, m_cols);
  }

  index_t count() const { return along(m_result.c.rows, m_tile_panels) * along(m_result.c.cols, m_tile_panels); }

  /// Those outside a triangle take no time. Two products may share the sums, if one begins them and the other ends
  /// them.
  void multiply(index_t tile, Sums& sums, bool begins, bool ends) const {
    const index_t top = tile % along(m_result.c.rows, m_tile_panels) * side();
    const index_t left = tile / along(m_result.c.rows, m_tile_panels) * side();
    if (!m_result.c.stores(top / parts, left / parts)) return;
    Tiles ready = *this;
    for (index_t term = 0; term < m_rows.terms(); term += k_block) {
      const auto packed = [&](const PackedPanels<T>& factor, index_t first) {
        const Span panels{first / panel_rows, first / panel_rows + m_tile_panels};
        return factor.has_buffer() ? factor : factor.packed_part(panels, term, sums.panels);
      };
      ready.m_rows = packed(m_rows, top);
      ready.m_cols = packed(m_cols, left);
      ready.multiply_k_block(top, left, term, sums, begins && term == 0, ends && term + k_block >= m_rows.terms());
    }
  }

  /// With few terms the time goes to C, whose memory the CPU prefetches only along long pieces of a column.
  bool goes_by_strips() const { return m_rows.terms() <= max_terms_in_strips; }
  index_t strips() const { return along(m_result.c.rows, strip_height()) * strips_across(); }

  /// A `second` product has the same C, and may end the sums of this one.
  void multiply_strip(index_t strip, const Tiles* second, bool is_one_sum, Block& block) const {
    const index_t top = strip / strips_across() * strip_height() * panel_rows;
    const index_t left = strip % strips_across() * strip_width() * panel_rows;
    for (index_t j = left; j < min(left + strip_width() * panel_rows, parts * m_result.c.cols); j += group_cols) {
      const Span rows = stored_rows(j).within({top, top + strip_height() * panel_rows});
      for (index_t i = rows.first; i < rows.end; i += panel_rows) {
        for (const Tiles* product : {this, second}) {
          if (product == nullptr) break;
          Kernel::template multiply<panel_rows>(product->m_rows.at(0, i / panel_rows),
                                                product->m_cols.at(0, j / panel_rows) + j % panel_rows, m_rows.terms(),
                                                is_one_sum && product == second, block);
          if (!is_one_sum || product == second) product->store_block(i / parts, j / parts, block);
        }
      }
    }
  }

 private:
  /// In panels, which stay in the L2 cache.
  index_t strip_height() const { return m_tile_panels * (4 * k_block / max(8, m_rows.terms())); }
  /// Where C has few rows, a strip still has a tile's work.
  index_t strip_width() const {
    return min(m_tile_panels, ceil_div(m_tile_panels * m_tile_panels, along(m_result.c.rows, 1)));
  }
  index_t strips_across() const { return along(m_result.c.cols, strip_width()); }

  /// Of the group of columns from j on, from the start of a panel.
  Span stored_rows(index_t j) const {
    return {parts * m_result.c.first_row(j / parts) / panel_rows * panel_rows,
            parts * m_result.c.end_row((j + group_cols - 1) / parts)};
  }

  index_t side() const { return m_tile_panels * panel_rows; }

  /// Each block prefetches a piece of the next block of k, which would else come from memory while the arithmetic
  /// waits.
  void multiply_k_block(index_t top, index_t left, index_t term, Sums& sums, bool is_first, bool is_last) const {
    const Matrix<T>& c = m_result.c;
    const index_t terms = min(k_block, m_rows.terms() - term);
    const index_t next = term + k_block < m_rows.terms() ? term + k_block : term;
    const index_t for_rows = terms * side();
    index_t asked = 0;
    for (index_t j = left; j < min(left + side(), parts * c.cols); j += group_cols) {
      const Span rows = stored_rows(j).within({top, top + side()});
      for (index_t i = rows.first; i < rows.end; i += panel_rows, asked += terms * prefetched_per_term) {
        const Real* upcoming = asked < for_rows ? m_rows.at(next, top / panel_rows) + asked
                                                : m_cols.at(next, left / panel_rows) + asked - for_rows;
        Block& block = is_first && is_last ? sums.at[0][0] : sums.at[(j - left) / group_cols][(i - top) / panel_rows];
        if (is_last) prefetch_result(i / parts, (j + group_cols) / parts);
        Kernel::template multiply<panel_rows, prefetched_per_term>(m_rows.at(term, i / panel_rows),
                                                                   m_cols.at(term, j / panel_rows) + j % panel_rows,
                                                                   terms, !is_first, block, upcoming);
        if (is_last) store_block(i / parts, j / parts, block);
      }
    }
  }

  void prefetch_result(index_t i, index_t j) const {
    for (index_t at = j; at < min(m_result.c.cols, j + group_cols / parts); ++at)
      prefetch_lines(&m_result.c(i, at), bytes_of<Real>(panel_rows));
  }

  /// That vector of a column of results, which for complex numbers two columns of sums give.
  [[gnu::always_inline]] Lanes results_of(const Block& block, int col, int row) const {
    const auto own = load_unaligned<Lanes>(&block[parts * col][row]);
    if constexpr (!is_complex<T>) return own;
    const auto other = load_unaligned<Lanes>(&block[parts * col + parts - 1][row]);
    return joined(own, other, m_rows.sign, m_cols.sign);
  }

  [[gnu::always_inline]] void store_block(index_t i, index_t j, const Block& block) const {
    const Matrix<T>& c = m_result.c;
    const auto [alpha, beta] = m_result.scaling;
    const index_t last_row = i + block_rows - 1, last_col = j + block_cols - 1;
    // Away from the edges of what C holds, and so from a triangle's diagonal.
    const bool is_inside = last_row < c.rows && last_col < c.cols && last_row - j < c.below && last_col - i < c.above;
    if (!is_inside || c.row.step != 1 || Kokkos::imag(alpha) != 0 || Kokkos::imag(beta) != 0)
      return store_by_columns(i, j, block);
    Lanes results[block_cols][Kernel::vectors];
    Real* targets[block_cols];
    for (int col = 0; col < block_cols; ++col) {
      targets[col] = reinterpret_cast<Real*>(c.data + i + c.col(j + col));
      for (int v = 0; v < Kernel::vectors; ++v) {
        results[col][v] = Kokkos::real(alpha) * results_of(block, col, v * Vectors::lanes);
        if (Kokkos::real(beta) != 0)
          results[col][v] += Kokkos::real(beta) * load_unaligned<Lanes>(targets[col] + v * Vectors::lanes);
      }
    }
    for (int col = 0; col < block_cols; ++col) {
      for (int v = 0; v < Kernel::vectors; ++v) store_unaligned(targets[col] + v * Vectors::lanes, results[col][v]);
    }
  }

  [[gnu::noinline]] void store_by_columns(index_t i, index_t j, const Block& block) const {
    const Matrix<T>& c = m_result.c;
    for (int col = 0; col < min(block_cols, c.cols - j); ++col) {
      alignas(cache_line) Real reals[panel_rows];
      for (int row = 0; row < panel_rows; row += Vectors::lanes)
        store_unaligned(reals + row, results_of(block, col, row));
      const Span rows = Span{i, i + block_rows}.within({c.first_row(j + col), c.end_row(j + col)});
      if (rows.size() > 0) store_column(m_result, rows, j + col, reinterpret_cast<const T*>(reals) + (rows.first - i));
    }
  }

  PackedPanels<T> m_rows;
  PackedPanels<T> m_cols;
  Output<T> m_result;
  index_t m_tile_panels;
};

/// Where few tiles read each part of A, they pack it for themselves, so that no copy of it goes through memory.
template <class T>
bool packs_in_tiles(const Matmul<T>& p, index_t tile_panels) {
  constexpr index_t max_readers = 2;
  return !p.has_triangle() && p.k() > PackedPanels<T>::k_block && Tiles<T>::along(p.n(), tile_panels) <= max_readers;
}

template <class T>
constexpr index_t sums_elements = sizeof(typename Tiles<T>::Sums) / sizeof(T);

}  // namespace

template <class T>
PerOperand<index_t> OneTile<T>::workspace(const Matmul<T>& matmul) {
  return {PackedPanels<T>::elements(matmul.m(), PackedPanels<T>::k_block),
          matmul.is_gram ? 0 : PackedPanels<T>::elements(matmul.n(), PackedPanels<T>::k_block), sums_elements<T>};
}

template <class T>
void OneTile<T>::multiply(const Matmul<T>& matmul, const Matrix<T>& sums, const PerOperand<T*>& buffer) {
  for (index_t term = 0; term < matmul.k(); term += PackedPanels<T>::k_block) {
    const Matmul<T> p =
        matmul.part(0, matmul.m(), 0, matmul.n(), term, min(PackedPanels<T>::k_block, matmul.k() - term));
    const PackedPanels<T> a(p.a, buffer.a);
    const PackedPanels<T> b(p.b.transposed(), p.is_gram ? buffer.a : buffer.b);
    a.pack(0);
    if (!p.is_gram) b.pack(0);
    Tiles<T>(a, b, {{p.alpha, T(0)}, sums}, PackedPanels<T>::max_panels_in_tile)
        .multiply(0, *reinterpret_cast<typename Tiles<T>::Sums*>(buffer.c), term == 0, term + p.k() == matmul.k());
  }
}

template <class Exec, class T>
TileBlock<Exec, T>::TileBlock(const Exec& exec, const Matmul<T>& matmul)
    : m_matmul(matmul), m_tile_panels(PackedPanels<T>::max_panels_in_tile) {
  /// A thread adds about this many terms in the time that it moves an element.
  constexpr index_t terms_per_element = 16;
  /// So that the last thread ends soon after the first.
  constexpr index_t tiles_per_thread = 4;
  const index_t halves = matmul.has_triangle() ? 2 : 1;
  const index_t passes = min(host_grain, 1 + matmul.k() / terms_per_element);
  const auto tiles = [&] {
    return ceil_div(Tiles<T>::along(matmul.m(), m_tile_panels) * Tiles<T>::along(matmul.n(), m_tile_panels), halves);
  };
  m_threads = min(host_threads(exec, work_to_share<T>(matmul.m() * matmul.n() / halves * passes)),
                  workspace_room<T>.c / sums_elements<T>);
  while (m_threads > 1 && m_tile_panels > 1 && tiles() < tiles_per_thread * m_threads) m_tile_panels /= 2;
  m_threads = min(m_threads, tiles());
}

template <class Exec, class T>
PerOperand<index_t> TileBlock<Exec, T>::workspace() const {
  const Matmul<T>& p = m_matmul;
  return {packs_in_tiles(p, m_tile_panels) ? 0 : PackedPanels<T>::elements(p.m(), p.k()),
          p.is_gram ? 0 : PackedPanels<T>::elements(p.n(), p.k()), m_threads * sums_elements<T>};
}

template <class Exec, class T>
void TileBlock<Exec, T>::run(const char* /*routine*/, const Exec& exec, const Buffers<T>& buffer) const {
  const Matmul<T>& p = m_matmul;
  const PackedPanels<T> a(p.a, buffer.a);
  const PackedPanels<T> b(p.b.transposed(), p.is_gram ? buffer.a : buffer.b);
  const index_t steps = a.packing_steps() + (p.is_gram ? 0 : b.packing_steps());
  host_task_queue("weft::blas::tiles::pack", exec,
                  min(steps, host_threads(exec, work_to_share<T>((p.m() + p.n()) * p.k()))), steps,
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
    return host_task_queue(
        "weft::blas::strips", exec, min(m_threads, tiles.strips()), tiles.strips(), [&](index_t strip, index_t thread) {
          tiles.multiply_strip(strip, p.adds_adjoint ? &of_adjoint : nullptr, is_one_sum, sums[thread].at[0][0]);
        });
  }
  host_task_queue("weft::blas::tiles", exec, m_threads, tiles.count(), [&](index_t tile, index_t thread) {
    tiles.multiply(tile, sums[thread], true, !is_one_sum);
    if (p.adds_adjoint) of_adjoint.multiply(tile, sums[thread], !is_one_sum, true);
  });
}

template struct OneTile<float>;
template struct OneTile<double>;
template struct OneTile<Kokkos::complex<float>>;
template struct OneTile<Kokkos::complex<double>>;

#define WEFT_INSTANTIATE(Exec, T) template class TileBlock<Exec, T>;
WEFT_FOR_EACH_SCALAR(WEFT_FOR_EACH_HOST_SPACE, WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

#include "host/rank_k.hpp"

#include <utility>
#include <weft/detail/host/writer.hpp>

#include "generic/instantiate.hpp"

namespace weft::blas::detail {
namespace {

/// The arithmetic is real: a complex row counts as two, its real parts and its imaginary parts. A is packed once, in
/// panels of a few rows with each term's rows side by side, and serves as both factors.
template <class T>
class HostTiles {
  using Real = typename RealOf<T>::type;
  using Vector = typename HostVector<Real>::type;
  static constexpr int parts = is_complex<T> ? 2 : 1;
  /// The sums of a panel times a group of columns fill three quarters of the vector registers.
  static constexpr int vectors = 3;
  static constexpr int panel_rows = vectors * HostVector<Real>::lanes;
  static constexpr int group_cols = host_vector_bytes == 64 ? 8 : 4;
  /// A tile's panels, for this stretch of terms and the next, stay in the L2 cache.
  static constexpr index_t stretch = 128;
  static constexpr int tile_panels = host_vector_bytes == 64 && sizeof(Real) == 4 ? 4 : 8;
  static constexpr int tile_side = tile_panels * panel_rows;
  /// At this pace a tile's blocks ask for all of the next stretch, for its rows and for its columns.
  static constexpr int prefetched_per_term = 2 * group_cols / tile_panels;

 public:
  struct Sums {
    Real at[tile_side / group_cols][tile_panels][group_cols][panel_rows];
  };

  static index_t panels(index_t n) { return ceil_div(parts * n, panel_rows); }
  static index_t packed_elements(index_t n, index_t k) {
    return round_up(panels(n) * panel_rows * k / parts, Lease::alignment);
  }
  static index_t tiles_across(index_t n) { return ceil_div(parts * n, tile_side); }

  HostTiles(const Matmul<T>& p, T* packed)
      : m_a(p.a.stored),
        m_packed(reinterpret_cast<Real*>(packed)),
        m_result(p.output()),
        m_sign_a(p.a.conjugated ? -1 : 1),
        m_sign_b(p.b.conjugated ? -1 : 1) {
    if (p.c.runs_down_columns()) return;
    m_result.c = p.c.transposed();
    std::swap(m_sign_a, m_sign_b);
  }

  index_t packing_steps() const { return ceil_div(m_a.cols, stretch) * tiles_across(m_a.rows); }

  /// One stretch of one tile's panels, read in the order of memory.
  void pack(index_t step) const {
    constexpr int rows = panel_rows / parts;
    const index_t first_term = step / tiles_across(m_a.rows) * stretch;
    const index_t terms = least(stretch, m_a.cols - first_term);
    const index_t first_panel = step % tiles_across(m_a.rows) * tile_panels;
    const index_t count = least(tile_panels, panels(m_a.rows) - first_panel);
    const auto copy = [&](index_t panel, index_t l) {
      T* to = reinterpret_cast<T*>(panel_at(first_term, panel)) + l * rows;
      const T* from = &m_a(panel * rows, first_term + l);
      const index_t held = m_a.rows - panel * rows;
      // Padding repeats a row, since a zero would meet an infinity in a product that nobody asked for.
      for (int i = 0; i < rows; ++i) to[i] = from[i < held ? i * m_a.row.step : 0];
    };
    if (m_a.runs_down_columns()) {
      for (index_t l = 0; l < terms; ++l) {
        for (index_t panel = first_panel; panel < first_panel + count; ++panel) copy(panel, l);
      }
    } else {
      for (index_t panel = first_panel; panel < first_panel + count; ++panel) {
        for (index_t l = 0; l < terms; ++l) copy(panel, l);
      }
    }
  }

  /// Any tile of the square; those outside the triangle take no time.
  void multiply(index_t tile, Sums& sums) const {
    const index_t top = tile % tiles_across(m_a.rows) * tile_side;
    const index_t left = tile / tiles_across(m_a.rows) * tile_side;
    if (!m_result.c.holds(top / parts, left / parts)) return;
    for (index_t term = 0; term < m_a.cols; term += stretch) multiply_stretch(top, left, term, sums);
    for_each_block(top, left, [&](index_t i, index_t j) {
      store_block(i / parts, j / parts, sums.at[(j - left) / group_cols][(i - top) / panel_rows]);
    });
  }

 private:
  using Block = Real[group_cols][panel_rows];

  index_t panel_offset(index_t first_term, index_t panel) const {
    return (first_term * panels(m_a.rows) + panel * least(stretch, m_a.cols - first_term)) * panel_rows;
  }

  Real* panel_at(index_t first_term, index_t panel) const { return m_packed + panel_offset(first_term, panel); }

  template <class Visit>
  void for_each_block(index_t top, index_t left, const Visit& visit) const {
    const Matrix<T>& c = m_result.c;
    for (index_t j = left; j < least(left + tile_side, parts * c.cols); j += group_cols) {
      const index_t first = greatest(top, parts * c.first_row(j / parts) / panel_rows * panel_rows);
      const index_t end = least(top + tile_side, parts * c.end_row((j + group_cols - 1) / parts));
      for (index_t i = first; i < end; i += panel_rows) visit(i, j);
    }
  }

  /// Each block prefetches a piece of the next stretch, which would else come from memory while the arithmetic waits.
  void multiply_stretch(index_t top, index_t left, index_t term, Sums& sums) const {
    const index_t terms = least(stretch, m_a.cols - term);
    const index_t next = term + stretch < m_a.cols ? term + stretch : term;
    const index_t piece = terms * prefetched_per_term;
    const index_t last_piece = panel_offset(m_a.cols, 0) - piece;
    const index_t for_rows = terms * tile_side;
    index_t asked = 0;
    for_each_block(top, left, [&](index_t i, index_t j) {
      const index_t upcoming = asked < for_rows ? panel_offset(next, top / panel_rows) + asked
                                                : panel_offset(next, left / panel_rows) + asked - for_rows;
      asked += piece;
      multiply_block(panel_at(term, i / panel_rows), panel_at(term, j / panel_rows) + j % panel_rows, terms, term > 0,
                     sums.at[(j - left) / group_cols][(i - top) / panel_rows], m_packed + least(upcoming, last_piece));
    });
  }

  [[gnu::noinline]] static void multiply_block(const Real* a, const Real* b, index_t terms, bool adds, Block& block,
                                               const Real* upcoming) {
    // Two loops, since GCC unrolls no more than 16 steps, and only unrolled sums stay in registers.
    const auto for_each_sum = [](const auto& visit) {
      for (int col = 0; col < group_cols; ++col) {
        for (int v = 0; v < vectors; ++v) visit(col, v);
      }
    };
    const auto stored = [&](int col, int v) -> Vector& { return reinterpret_cast<Vector*>(block[col])[v]; };
    Vector sums[group_cols][vectors];
    for_each_sum([&](int col, int v) { sums[col][v] = adds ? stored(col, v) : Vector{}; });
    for (const Real* end = a + terms * panel_rows; a != end; a += panel_rows, b += panel_rows) {
      prefetch_lines(std::exchange(upcoming, upcoming + prefetched_per_term));
      Vector rows[vectors];
      for (int v = 0; v < vectors; ++v) {
        Vector loaded = reinterpret_cast<const Vector*>(a)[v];
#ifdef __AVX2__
        asm("" : "+v"(loaded));  // tuned for AMD, GCC would load it again for each column
#endif
        rows[v] = loaded;
      }
      for_each_sum([&](int col, int v) { sums[col][v] += rows[v] * b[col]; });
    }
    for_each_sum([&](int col, int v) { stored(col, v) = sums[col][v]; });
  }

  void store_block(index_t i, index_t j, const Block& block) const {
    const Output<T> result = m_result;  // which no store can alias
    for (int col = 0; col < group_cols; col += parts) {
      T column[panel_rows / parts];
      for (int row = 0; row < panel_rows; row += parts) {
        if constexpr (is_complex<T>) {
          column[row / 2] = T(block[col][row] - m_sign_a * m_sign_b * block[col + 1][row + 1],
                              m_sign_b * block[col + 1][row] + m_sign_a * block[col][row + 1]);
        } else {
          column[row] = block[col][row];
        }
      }
      const index_t at = j + col / parts;
      const index_t end = at < result.c.cols ? least(i + panel_rows / parts, result.c.end_row(at)) : 0;
      T* target = result.c.data + at * result.c.col.step;
      for (index_t row = greatest(i, result.c.first_row(at)); row < end; ++row) {
        result.scaling.store(target[row * result.c.row.step], column[row - i], result.real_diagonal && row == at);
      }
    }
  }

  Matrix<const T> m_a;
  Real* m_packed;
  Output<T> m_result;
  Real m_sign_a;  // of the imaginary parts
  Real m_sign_b;
};

template <class T>
constexpr index_t sums_elements = sizeof(typename HostTiles<T>::Sums) / sizeof(T);

}  // namespace

template <class Exec, class T>
RankKBlock<Exec, T>::RankKBlock(const Exec& exec, const Matmul<T>& matmul)
    : m_matmul(matmul),
      m_threads(std::min({index_t{exec.concurrency()}, triangle_number(HostTiles<T>::tiles_across(matmul.m())),
                          workspace_room<T>.c / sums_elements<T>})) {}

template <class Exec, class T>
PerOperand<index_t> RankKBlock<Exec, T>::workspace() const {
  return {HostTiles<T>::packed_elements(m_matmul.m(), m_matmul.k()), 0, m_threads * sums_elements<T>};
}

template <class Exec, class T>
void RankKBlock<Exec, T>::run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const {
  const Region region(exec, routine, "tiles");
  const HostTiles<T> tiles(m_matmul, buffer.a);
  host_ranges("weft::blas::pack_panels", exec, tiles.packing_steps(), host_grain, [&](index_t first, index_t last) {
    for (index_t step = first; step < last; ++step) tiles.pack(step);
  });
  const index_t across = HostTiles<T>::tiles_across(m_matmul.m());
  auto* sums = reinterpret_cast<typename HostTiles<T>::Sums*>(buffer.c);
  host_task_queue("weft::blas::host_tiles", exec, m_threads, across * across,
                  [&](index_t tile, index_t thread) { tiles.multiply(tile, sums[thread]); });
}

#define WEFT_INSTANTIATE(Exec, T) template class RankKBlock<Exec, T>;
WEFT_FOR_EACH_SCALAR(WEFT_FOR_EACH_HOST_SPACE, WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

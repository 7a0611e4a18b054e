#pragma once

// A split product goes tile by tile of C. A tile's lines are split into panels of pieces, narrow GEMMs multiply those,
// and each element is rebuilt from its sums. A *format* says how: `Residues`, `HalfPieces` or the guard's `Magnitudes`.
//
// A format has one or more *planes*, which are separate products. It may also cut k into *chunks*, whose products add
// up. A chunk takes each q-th patch of terms, so that terms which matter only in one stretch of k spread over all.

#include <vector>
#include <weft/detail/exec/lease.hpp>

#include "blas/src/generic/split/guard.hpp"
#include "blas/src/generic/split/narrow_gemm.hpp"

namespace weft::blas::detail {

/// A product by its lines: C(i, j) is the sum of a(i, l) b(j, l).
template <class T>
struct SplitOperands {
  Operand<T> a;
  Operand<T> b;
  Output<T> out;
  bool is_gram;
  const Line* lines_of_a = nullptr;
  const Line* lines_of_b = nullptr;
};

struct Chunks {
  index_t patches;  // of a whole line
  index_t count;

  KOKKOS_FUNCTION index_t terms_in(index_t chunk) const {
    return (static_cast<int>(patches - chunk + count - 1) / static_cast<int>(count)) * index_t{Patch::terms};
  }
};

/// Some lines' pieces: by chunk, then by plane, then by line.
template <class Piece>
struct PiecePanel {
  Piece* data;
  index_t leading;
  index_t plane_step;
  index_t chunk_step;

  PiecePanel from(index_t line) const { return {data + line * leading, leading, plane_step, chunk_step}; }
};

/// A call splits a run of terms. The patches of one line are neighbours.
template <class T, class Format>
struct SplitLines {
  Format format;
  Operand<T> factor;
  const Line* lines;
  Role role;
  index_t first_line;
  Chunks chunks;
  index_t first_chunk;
  Divisor chunks_here;
  Divisor patches_here;
  PiecePanel<typename Format::Piece> panel;

  KOKKOS_FUNCTION void operator()(index_t call) const {
    using RunOfPieces = AlignedVector<typename Format::Piece, Patch::run>;
    const Patch patch = Patch::of(call);
    const index_t own_line = index_t{patches_here.quotient(patch.number)} * Patch::lines + patch.line;
    const index_t own_chunk = chunks_here.remainder(patches_here.remainder(patch.number));
    const index_t place = chunks_here.quotient(patches_here.remainder(patch.number));
    const index_t source = place * chunks.count + first_chunk + own_chunk;
    if (source >= chunks.patches) return;

    const index_t line = first_line + own_line;
    const index_t section_step = Format::pieces_of_term == 1 ? 0 : chunks.terms_in(first_chunk + own_chunk);
    auto* start = panel.data + own_chunk * panel.chunk_step + place * Patch::terms + patch.term +
                  own_line * (role.is_of_b ? Format::sums_of_element : 1) * panel.leading;
    const Line described = lines[min(line, factor.stored.rows - 1)];
    format.split(load_run(factor, line, source * Patch::terms + patch.term), described, role,
                 [&](int plane, int sum, int section, const RunOfPieces& pieces) {
                   *reinterpret_cast<RunOfPieces*>(start + plane * panel.plane_step + sum * panel.leading +
                                                   section * section_step) = pieces;
                 });
  }
};

/// Some elements (i, j + k), with their lines.
template <class Value, int Count>
struct RebuiltElements {
  index_t i;
  index_t j;
  int first_stored;
  int end_stored;
  Line a;
  Line b[Count];
  Value values[Count];

  KOKKOS_FORCEINLINE_FUNCTION bool is_stored(int k) const { return k >= first_stored && k < end_stored; }
};

/// A call rebuilds a few elements of one row of a tile, and gives them to `finish`.
template <class T, class Format, class Sum, int Interleaved, class Finish>
struct RebuildTile {
  static constexpr int sums_in_call = std::max(Format::sums_in_call, Interleaved);
  static constexpr int count = sums_in_call / Format::sums_of_element;
  using Sums = AlignedVector<Sum, Interleaved>;
  Format format;
  Finish finish;
  Matrix<T> c;
  const Line* lines_of_a;
  const Line* lines_of_b;
  const Sums* sums;
  int plane_step;
  index_t top;
  index_t left;
  Divisor height;

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const auto row = static_cast<int>(height.remainder(static_cast<std::uint32_t>(call)));
    const auto group = static_cast<int>(height.quotient(static_cast<std::uint32_t>(call)));
    RebuiltElements<typename Finish::Value, count> own;
    own.i = top + row;
    own.j = left + group * count;
    own.first_stored = static_cast<int>(c.first_col(own.i) - own.j);
    own.end_stored = static_cast<int>(c.end_col(own.i) - own.j);
    if (own.i >= c.rows || own.first_stored >= count || own.end_stored <= 0) return;

    const auto apart = static_cast<int>(height.value());
    Sums loaded[Format::planes][sums_in_call / Interleaved];
    WEFT_UNROLL
    for (int k = 0; k < Format::planes * sums_in_call / Interleaved; ++k) {
      const int plane = k % Format::planes;
      const int column = group * (sums_in_call / Interleaved) + k / Format::planes;
      loaded[plane][k / Format::planes] = sums[index_t{plane} * plane_step + (column * apart + row)];
    }
    own.a = lines_of_a[own.i];
    WEFT_UNROLL
    for (int k = 0; k < count; ++k) {
      const auto sum = [&](int plane, int part) -> typename Format::Sum {
        const int column = k * Format::sums_of_element + part;
        return loaded[plane][column / Interleaved].at[column % Interleaved];
      };
      own.b[k] = lines_of_b[own.j + Kokkos::min(k, own.end_stored - 1)];
      own.values[k] = format.rebuild(sum, own.a, own.b[k]);
    }
    finish(c, own);
  }
};

template <class T>
struct StoreElements {
  using Value = T;
  Scaling<T> scaling;
  bool real_diagonal;

  /// All loads go before the first store, so they overlap.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Matrix<T>& c, const RebuiltElements<T, Count>& own) const {
    T* at[Count];
    T old[Count];
    Spacing::Walk walk = c.col.walk(own.j, 1);
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k) {
      at[k] = k == 0 ? &c(own.i, own.j) : at[k - 1] + walk.next();
      old[k] = own.is_stored(k) ? scaling.old(*at[k]) : T(0);
    }
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k) {
      if (own.is_stored(k)) *at[k] = scaling(own.values[k], old[k], real_diagonal && own.i == own.j + k);
    }
  }
};

struct CheckCosines {
  using Value = float;
  Guard guard;

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const auto& /*c*/, const RebuiltElements<float, Count>& own) const {
    bool fails = false;
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k)
      fails = fails || (own.is_stored(k) && !guard.accepts(own.values[k], own.a, own.b[k]));
    if (fails) guard.verdict->fail(guard.counts);
  }
};

/// The tiles of one format. Where sums are integers their shape follows the room. Where they are rounded, each GEMM has
/// one shape in any room, and with too little room the panels hold one chunk at a time.
template <class Exec, class T, class Format, class Multiplier>
class SplitTiles {
  using Piece = typename Format::Piece;
  using Sum = typename Multiplier::template Sum<Format>;
  static constexpr int interleaved = Multiplier::template interleaved<Format>;
  /// Panels are padded with zeros to a multiple of this many lines, and for integers of this many terms. A vendor's
  /// GEMM loses a third otherwise.
  static constexpr index_t unit = is_host<Exec> ? Patch::lines : 128;
  static constexpr bool is_compact = Multiplier::takes_compact && Format::pieces_of_term > 1;
  /// Larger tiles make GEMM no faster.
  static constexpr index_t max_rows = 64 * unit;
  static constexpr index_t max_cols = (sizeof(Sum) == 1 ? 64 : 32) * unit / Format::sums_of_element;

 public:
  using Gemm = NarrowGemm<Piece, Sum>;

  /// The tiles that suit `room` bytes, or else the smallest.
  SplitTiles(const SplitOperands<T>& operands, index_t room) : m_operands(operands) {
    const Matrix<T>& c = operands.out.c;
    const index_t terms = operands.a.stored.cols;
    m_chunks = {std::is_integral_v<Sum> ? round_up(terms, 128) / Patch::terms : ceil_div(terms, Patch::terms),
                Format::chunks(terms)};
    m_chunks_at_once = m_chunks.count;
    // A tile on the diagonal wastes half of a square of its width.
    const index_t widest =
        c.is_dense() || Multiplier::skips_tiles ? max_cols : std::clamp(c.cols / 6, max_cols / 4, max_cols);
    m_rows = even_part(c.rows, max_rows);
    m_cols = even_part(c.cols, widest);
    if constexpr (std::is_integral_v<Sum>) {
      // Each panel of rows splits all of B again, but a narrow tile slows GEMM.
      while (bytes() > room && max(m_rows, m_cols) > unit) {
        const bool narrows = m_cols > unit && (Multiplier::skips_tiles ? 8 : 4) * m_cols > m_rows;
        narrows ? m_cols = even_part(c.cols, m_cols - unit) : m_rows = even_part(c.rows, m_rows - unit);
        if (!narrows) m_cols = even_part(c.cols, widest);
      }
    } else if (bytes() > room) {
      m_chunks_at_once = 1;
    }
  }

  index_t bytes() const { return panel_bytes(m_rows) + panel_bytes(Format::sums_of_element * m_cols) + sums_bytes(); }

  template <class Finish>
  void run(const Exec& exec, const Format& format, std::byte* workspace, const Multiplier& multiply,
           const Finish& finish) const {
    const Matrix<T>& c = m_operands.out.c;
    auto* sums = reinterpret_cast<Sum*>(workspace);
    const PiecePanel<Piece> of_a = panel_at(workspace + sums_bytes(), m_rows);
    const PiecePanel<Piece> of_b =
        panel_at(workspace + sums_bytes() + panel_bytes(m_rows), Format::sums_of_element * m_cols);
    const bool keeps_a = m_chunks_at_once == m_chunks.count;
    const bool lines_are_alike = m_operands.is_gram && !is_complex<T> && (is_compact || Format::pieces_of_term == 1);
    for (index_t top = 0; top < c.rows; top += m_rows) {
      const Span panel_rows{top, min(top + m_rows, round_up(c.rows, unit))};
      if (keeps_a) split(exec, format, false, panel_rows, 0, of_a);
      for (index_t left = 0; left < c.cols; left += m_cols) {
        const Span cols{left, min(left + m_cols, round_up(c.cols, unit))};
        const Span rows = panel_rows.within({c.first_row(left), round_up(c.end_row(min(cols.end, c.cols) - 1), unit)});
        if (rows.size() <= 0) continue;
        const PiecePanel<Piece> own_a = of_a.from(rows.first - top);
        const bool b_is_in_a = keeps_a && lines_are_alike && cols.within(panel_rows).size() == cols.size();
        for (index_t chunk = 0; chunk < m_chunks.count; chunk += m_chunks_at_once) {
          if (!keeps_a) split(exec, format, false, rows, chunk, own_a);
          if (!b_is_in_a) split(exec, format, true, cols, chunk, of_b);
          multiply(format, gemms(rows, cols, chunk, own_a, b_is_in_a ? of_a.from(cols.first - top) : of_b, sums));
        }
        using Rebuild = RebuildTile<T, Format, Sum, interleaved, Finish>;
        const index_t elements = rows.size() * cols.size();
        for_each_index("weft::blas::rebuild", exec, elements / Rebuild::count,
                       Rebuild{format, finish, c, m_operands.lines_of_a, m_operands.lines_of_b,
                               reinterpret_cast<const typename Rebuild::Sums*>(sums),
                               static_cast<int>(Format::sums_of_element * elements / interleaved), rows.first,
                               cols.first, Divisor(rows.size())},
                       Format::planes * Rebuild::count);
      }
    }
  }

 private:
  /// The size of the fewest equal parts of at most `most`. A multiplier's own tiles are two units wide.
  static index_t even_part(index_t extent, index_t most) {
    const index_t step = most < 2 * unit || extent <= most ? unit : 2 * unit;
    return round_up(ceil_div(extent, ceil_div(extent, max(unit, most / step * step))), step);
  }

  index_t leading() const { return Format::pieces_of_term * m_chunks.terms_in(0) * (is_compact ? 2 : 3) / 3; }
  index_t panel_bytes(index_t lines) const {
    return bytes_of<Piece>(m_chunks_at_once * Format::planes * lines * leading());
  }
  index_t sums_bytes() const { return bytes_of<Sum>(Format::planes * Format::sums_of_element * m_rows * m_cols); }

  PiecePanel<Piece> panel_at(std::byte* start, index_t lines) const {
    return {reinterpret_cast<Piece*>(start), leading(), lines * leading(), Format::planes * lines * leading()};
  }

  void split(const Exec& exec, const Format& format, bool is_of_b, Span lines, index_t first_chunk,
             const PiecePanel<Piece>& panel) const {
    const index_t patches = m_chunks_at_once * m_chunks.terms_in(0) / Patch::terms;
    for_each_index("weft::blas::split", exec, lines.size() * patches * Patch::runs,
                   SplitLines<T, Format>{format,
                                         is_of_b ? m_operands.b : m_operands.a,
                                         is_of_b ? m_operands.lines_of_b : m_operands.lines_of_a,
                                         {is_of_b, is_compact},
                                         lines.first,
                                         m_chunks,
                                         first_chunk,
                                         Divisor(m_chunks_at_once),
                                         Divisor(patches),
                                         panel},
                   Patch::run * Format::planes);
  }

  std::vector<Gemm> gemms(Span rows, Span cols, index_t first_chunk, const PiecePanel<Piece>& a,
                          const PiecePanel<Piece>& b, Sum* sums) const {
    const index_t n = Format::sums_of_element * cols.size();
    const Matrix<T>& c = m_operands.out.c;
    const index_t offset = rows.first - cols.first;
    std::vector<Gemm> list;
    for (index_t chunk = 0; chunk < m_chunks_at_once; ++chunk) {
      const index_t depth = Format::pieces_of_term * m_chunks.terms_in(first_chunk + chunk);
      if (depth == 0) break;
      list.push_back({rows.size(),
                      n,
                      depth,
                      Format::planes,
                      {a.data + chunk * a.chunk_step, a.leading, a.plane_step},
                      {b.data + chunk * b.chunk_step, b.leading, b.plane_step},
                      {sums, rows.size(), rows.size() * n},
                      first_chunk + chunk > 0,
                      c.below - offset,
                      c.above + offset,
                      Format::sums_of_element});
    }
    return list;
  }

  const SplitOperands<T>& m_operands;
  Chunks m_chunks{};
  index_t m_chunks_at_once = 0;
  index_t m_rows = 0;
  index_t m_cols = 0;
};

}  // namespace weft::blas::detail

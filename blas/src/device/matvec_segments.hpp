#pragma once

// A product on a device with a band whose memory runs down short columns. Lanes that walked those would each touch a
// cache line of their own, so a team first copies its segment of the band to scratch, in the order of memory.

#include "blas/src/device/halos.hpp"

namespace weft::blas::detail {

/// How a segment lies in scratch: the inputs, and then the columns.
template <class T>
struct BandSegment {
  static constexpr index_t capacity = device_scratch_bytes / sizeof(T);

  Matrix<const T> band;  // with a symmetric diagonal, unlike the matvec's
  index_t reach;         // of the inputs, past the team's outputs
  index_t before;        // the same for the columns, on each side
  index_t after;

  explicit BandSegment(const Matvec<T>& p)
      : band(p.a),
        reach(max(p.a.below, p.a.above)),
        before(p.by_rows ? max(0, p.a.below) : 0),
        after(p.by_rows ? max(0, p.a.above) : 0) {
    if (p.whole.is_symmetric()) (band.below < 0 ? band.below : band.above) = 0;
  }

  /// Odd, so that neighbouring columns start in different banks.
  index_t pitch() const { return band.diagonals() | 1; }

  /// As many as fit and give each thread, or else each warp, the same work.
  index_t max_outputs() const {
    const index_t room = max(0, capacity - (before + after) * pitch() - 2 * reach) / (pitch() + 1);
    return room - room % (room >= team_size ? team_size : warp_size);
  }
};

template <class T>
class MatvecSegments {
 public:
  struct Scratch {
    T at[BandSegment<T>::capacity];
  };

  MatvecSegments(const Matvec<T>& matvec, const BandSegment<T>& segment, int outputs, const Halos<T>& halos)
      : m_matvec(matvec),
        m_structure(matvec.whole.structure),
        m_band(segment.band),
        m_height(segment.band.diagonals()),
        m_pitch(static_cast<int>(segment.pitch())),
        m_reach(static_cast<int>(segment.reach)),
        m_columns{static_cast<int>(-segment.before), outputs + static_cast<int>(segment.after)},
        m_outputs(outputs),
        m_halos(halos) {
    if (matvec.whole.is_symmetric()) m_matvec.whole.structure = Structure::General;  // its diagonal comes from scratch
  }

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    const Matvec<T>& p = m_matvec;
    T* const x = team.scratch<Scratch>().at + m_reach;
    T* const columns = x + m_outputs + m_reach - m_columns.first * m_pitch;
    const index_t first = index_t{team.league_rank()} * m_outputs;
    const int rank = team.team_rank();
    const Run own{0, m_outputs};
    copy_run(&p.x(first, 0), p.x.stride(0), x, 1, own, own.within(0, p.x.extent(0) - first), rank, team_size);
    copy_columns(rank, first, columns);
    m_halos.load(p, team, m_outputs, m_reach, x);
    finish_copies();
    team.team_barrier();

    const auto below = static_cast<int>(p.a.below);
    const auto above = static_cast<int>(p.a.above);
    const int count = own.within(0, p.outputs() - first).end;
    WEFT_UNROLL_BY(1)
    for (int i = rank; i < count; i += team_size) {
      const auto rest = p.load_rest(first + i);
      const T* diagonal = columns + i * m_pitch + static_cast<int>(m_band.above);
      T sum(0);
      const auto add_line = [&](const T* a, int step, bool conjugate, const T* input) {
        WEFT_UNROLL_BY(4)
        for (int k = 0; k <= below + above; ++k) add_product(sum, conjugate_if(conjugate, a[k * step]), input[k]);
      };
      if (m_structure == Structure::Hermitian) sum = real_part(*diagonal) * x[i];
      if (m_structure == Structure::Symmetric) sum = conjugate_if(p.whole.conjugated, *diagonal) * x[i];
      if (p.by_rows) add_line(diagonal - below * (m_pitch - 1), m_pitch - 1, p.conjugate_by_rows, x + i - below);
      if (p.by_columns) add_line(diagonal - above, 1, p.conjugate_by_columns, x + i - above);
      p.store(first + i, 0, sum, rest);
    }
  }

 private:
  /// Indices that count from the team's first output.
  struct Run {
    int first;
    int end;

    KOKKOS_FORCEINLINE_FUNCTION Run within(index_t from, index_t to) const {
      return {static_cast<int>(min(end, max(first, from))), static_cast<int>(min(end, max(first, to)))};
    }
  };

  /// Each thread keeps to one diagonal.
  KOKKOS_FORCEINLINE_FUNCTION void copy_columns(int rank, index_t first, T* columns) const {
    const auto together = static_cast<int>(m_height.quotient(team_size));
    const auto column = static_cast<int>(m_height.quotient(rank));
    if (column >= together) return;
    const auto place = static_cast<int>(m_height.remainder(rank));
    const index_t down = place - m_band.above;
    const index_t step = m_band.row.step + m_band.col.step;
    const Run held = m_columns.within(max(0, -down) - first, min(m_band.cols, m_band.rows - down) - first);
    copy_run(m_band.data + first * step + down * m_band.row.step, step, columns + place, m_pitch, m_columns, held,
             column, together);
  }

  /// The part of thread `own` of `together`. What is `wanted` but not `stored` becomes zeros.
  KOKKOS_FORCEINLINE_FUNCTION static void copy_run(const T* from, index_t from_step, T* to, int to_step, Run wanted,
                                                   Run held, int own, int together) {
    constexpr int batch = 4;
    int j = wanted.first + own;
    WEFT_UNROLL_BY(1)
    for (; j < held.first; j += together) to[j * to_step] = T(0);
    Cursor<const T> cursor(from + j * from_step);
    const auto copy_next = [&] {
      start_copy<T>(to + j * to_step, cursor.at(0));
      cursor.advance(bytes_of<T>(together * from_step));
      j += together;
    };
    WEFT_UNROLL_BY(1)
    while (j + (batch - 1) * together < held.end) {
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) copy_next();
    }
    WEFT_UNROLL_BY(1)
    while (j < held.end) copy_next();
    WEFT_UNROLL_BY(1)
    for (; j < wanted.end; j += together) to[j * to_step] = T(0);
  }

  Matvec<T> m_matvec;
  Structure m_structure;
  Matrix<const T> m_band;
  Divisor m_height;
  int m_pitch;
  int m_reach;
  Run m_columns;
  int m_outputs;  // of a team
  Halos<T> m_halos;
};

template <class Exec, class T>
void multiply_by_segments(const Exec& exec, const Matvec<T>& matvec) {
  constexpr int occupancy = 4;
  const BandSegment<T> segment(matvec);
  const index_t teams = limits_of(exec).teams_at_once(occupancy, team_size, device_scratch_bytes);
  const auto outputs =
      static_cast<int>(min(segment.max_outputs(), round_up(ceil_div(matvec.outputs(), teams), team_size)));
  const SavedHalos<T> saved(exec, matvec, outputs);
  launch_teams<occupancy>("weft::blas::matvec::segments", exec, ceil_div(matvec.outputs(), outputs),
                          MatvecSegments<T>(matvec, segment, outputs, saved.get()));
}

}  // namespace weft::blas::detail

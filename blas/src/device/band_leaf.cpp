// A narrow band and many columns: a thread runs down one column, with the last few values in its registers. Those are
// inputs in a product, and results in a solve. A symmetric band's result lags behind the input by its width.

#include "blas/src/device/band_leaf.hpp"

#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/exec/device_teams.hpp>

#include "blas/src/device/pivot.hpp"
#include "blas/src/generic/instantiate.hpp"
#include "blas/src/generic/reversed.hpp"

namespace weft::blas::detail {

inline constexpr int min_taps = 4;

/// What all threads need of one row of A.
template <class T, int Taps>
struct alignas(vector_access_bytes) BandRow {
  T earlier[Taps];  // the nearest first
  Pivot<T> newest;
};

/// Steps before the first row. With them the lag is whole sectors, and so are the stores of a tile.
template <class T>
index_t lead_of(const Operand<T>& a) {
  constexpr index_t in_sector = 32 / sizeof(T);
  return round_up(lag_of(a), in_sector) - lag_of(a);
}

/// An element past the matrix meets a zero of the window, and their product of -0 changes no sum.
template <class T, int Taps>
struct MakeBandRows {
  BandRow<T, Taps>* rows;
  Operand<T> a;  // lower, or symmetric
  int lead;
  int lag;
  int taps;
  bool solves;

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const index_t step = call / (Taps + 1);
    const auto back = static_cast<int>(call % (Taps + 1));
    const index_t i = step - lead - lag;
    const index_t j = step - lead - back;
    const bool exists = back <= taps && min(i, j) >= 0 && max(i, j) < a.stored.rows;
    const T element = !exists ? -T(0) : i == j ? a.diagonal(i) : solves ? -a(i, j) : a(i, j);
    if (back != 0) {
      rows[step].earlier[back - 1] = element;
    } else {
      rows[step].newest = Pivot<T>(solves && !exists ? T(1) : element);
    }
  }
};

/// A thread's share of a tile of B or C, for which threads lie along whichever way memory runs.
template <class Element, int Rows, int Threads>
class BandTileShare {
 public:
  static constexpr int pitch = Rows + 1;

  KOKKOS_FORCEINLINE_FUNCTION BandTileShare(const Matrix<Element>& matrix, index_t first_column, int rank)
      : m_matrix(matrix),
        m_down(matrix.runs_down_columns()),
        m_row(m_down ? rank % Rows : 0),
        m_column(m_down ? rank / Rows : rank),
        m_columns_left(static_cast<int>(min(Threads, matrix.cols - first_column)) - m_column),
        m_first(&matrix(m_row, first_column + m_column)) {}

  KOKKOS_FORCEINLINE_FUNCTION int slot(int k) const {
    return m_column * pitch + m_row + k * (m_down ? apart * pitch : 1);
  }

  /// Calls `visit(k, exists, address)` for each of its elements in the tile from row `top` on.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(index_t top, const Visit& visit) const {
    const auto first_row = static_cast<int>(max(0, -top));
    const auto end_row = static_cast<int>(max(0, min(Rows, m_matrix.rows - top)));
    const bool has_any = m_columns_left > 0 && (!m_down || (m_row >= first_row && m_row < end_row));
    const int first = m_down ? 0 : first_row;
    const unsigned count = !has_any ? 0
                           : m_down ? (m_columns_left + apart - 1) / apart
                                    : Kokkos::max(0, end_row - first);
    const index_t bytes = bytes_of<Element>(m_down ? apart * m_matrix.col.step : m_matrix.row.step);
    Cursor<Element> cursor(m_first + top * m_matrix.row.step);
    const auto visit_all = [&](const auto& exists) {
      WEFT_UNROLL
      for (int k = 0; k < Rows; ++k, cursor.advance(bytes)) visit(k, exists(k), cursor.at(0));
    };
    if (count == Rows) return visit_all([](int /*k*/) { return true; });
    visit_all([&](int k) { return static_cast<unsigned>(k - first) < count; });
  }

 private:
  static constexpr int apart = Threads / Rows;
  const Matrix<Element>& m_matrix;
  bool m_down;
  int m_row;
  int m_column;
  int m_columns_left;
  Element* m_first;
};

template <class T, int Taps, Action Does>
struct BandColumns {
  /// Small, so that a few thousand columns reach each multiprocessor.
  static constexpr int threads = 64;
  /// The next tile is in flight in a quarter of the registers.
  static constexpr int tile_rows = sizeof(T) == 16 ? 16 : 32;
  static constexpr int occupancy = sizeof(T) == 4 ? 8 : 4;
  /// A band with fewer gets another kernel. No load starts before the test of a further tap.
  static constexpr int sure_taps = Taps > min_taps ? Taps / 2 + 1 : 0;
  using Row = BandRow<T, Taps>;
  static constexpr int row_vectors = tile_rows * sizeof(Row) / vector_access_bytes;
  static constexpr int vectors_for_thread = ceil_div(row_vectors, threads);
  struct Scratch {
    Row rows[tile_rows];
    T tile[threads * (tile_rows + 1)];
  };

  const Row* rows;
  Matrix<const T> b;
  Output<T> out;
  T alpha;  // of a solve, which scales its input
  int lead;
  int lag;
  int taps;
  bool is_unit;

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    const BandTileShare<const T, tile_rows, threads> of_b(b, index_t{team.league_rank()} * threads, rank);
    const BandTileShare<T, tile_rows, threads> of_c(out.c, index_t{team.league_rank()} * threads, rank);
    T next[tile_rows];
    Words next_rows[vectors_for_thread];
    const auto for_each_vector = [&](const auto& visit) {
      WEFT_UNROLL
      for (int k = 0; k < vectors_for_thread; ++k) {
        if (k * threads + rank < row_vectors) visit(next_rows[k], k * threads + rank);
      }
    };
    const auto start_loads = [&](index_t top) {
      of_b.for_each(top - lead, [&](int k, bool exists, const T* at) { next[k] = exists ? *at : T(0); });
      for_each_vector([&](Words& access, int k) { access = reinterpret_cast<const Words*>(rows + top)[k]; });
    };

    T window[Taps] = {};
    const index_t steps = lead + b.rows + lag;
    start_loads(0);
    WEFT_UNROLL_BY(1)
    for (index_t top = 0; top < steps; top += tile_rows) {
      WEFT_UNROLL
      for (int k = 0; k < tile_rows; ++k) scratch.tile[of_b.slot(k)] = next[k];
      for_each_vector([&](const Words& access, int k) { reinterpret_cast<Words*>(scratch.rows)[k] = access; });
      team.team_barrier();
      if (top + tile_rows < steps) start_loads(top + tile_rows);
      WEFT_UNROLL_BY(1)
      for (int r = 0; r < tile_rows; r += Taps)
        advance(scratch.rows + r, scratch.tile + rank * (tile_rows + 1) + r, window);
      team.team_barrier();
      store(of_c, top - lead - lag, scratch.tile);
      team.team_barrier();
    }
  }

 private:
  /// Replaces the next `Taps` inputs by results. The window has the latest value last.
  KOKKOS_FORCEINLINE_FUNCTION void advance(const Row* row, T* column, T (&window)[Taps]) const {
    T latest[Taps];
    const auto add_earlier = [&]<int Count>(T(&sums)[Count], int first) {
      WEFT_UNROLL
      for (int back = Taps; back > 0; --back) {
        if (back > sure_taps && back > taps) continue;
        WEFT_UNROLL
        for (int r = first; r < first + Count; ++r) {
          add_product(sums[r - first], row[r].earlier[back - 1],
                      back <= r ? latest[r - back] : window[Taps + r - back]);
        }
      }
    };
    if constexpr (Does == Action::Solve) {
      const auto substitute = [&](auto divides) {
        bool finite = true;
        WEFT_UNROLL
        for (int r = 0; r < Taps; ++r) {
          T rest[] = {scaled(alpha, column[r])};
          add_earlier(rest, r);
          latest[r] = row[r].newest.template quotient<decltype(divides)::value>(rest[0]);
          finite &= is_finite(latest[r]);
          compute_here(Kokkos::real(latest[r]));
          compute_here(Kokkos::imag(latest[r]));
        }
        return finite;
      };
      if (!substitute(std::false_type{})) substitute(std::true_type{});
    }
    // A product's rows take turns, since each addition waits for its row's last.
    constexpr int together = min(Taps, sizeof(T) == 16 ? 4 : 8);
    WEFT_UNROLL
    for (int first = 0; first < Taps; first += together) {
      T results[together];
      WEFT_UNROLL
      for (int r = first; r < first + together; ++r) {
        if constexpr (Does == Action::Multiply) latest[r] = column[r];
        results[r - first] = select(Does == Action::Solve || is_unit, latest[r], row[r].newest.divisor() * latest[r]);
      }
      if constexpr (Does == Action::Multiply) add_earlier(results, first);
      WEFT_UNROLL
      for (int r = first; r < first + together; ++r) column[r] = results[r - first];
    }
    WEFT_UNROLL
    for (int r = 0; r < Taps; ++r) window[r] = latest[r];
  }

  template <class Share>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Share& of_c, index_t top, const T* tile) const {
    if (Does == Action::Multiply && out.scaling.reads_old()) {
      T old[tile_rows];
      of_c.for_each(top, [&](int k, bool exists, const T* at) { old[k] = exists ? *at : T(0); });
      return of_c.for_each(top, [&](int k, bool exists, T* at) {
        if (exists) *at = out.scaling(tile[of_c.slot(k)], old[k]);
      });
    }
    of_c.for_each(top, [&](int k, bool exists, T* at) {
      const T result = tile[of_c.slot(k)];
      if (exists) *at = Does == Action::Solve ? result : scaled(out.scaling.alpha, result);
    });
  }
};

/// A tap takes its time even where the band has none, so a narrower band gets a kernel with fewer.
template <Action Does, int Taps = max_taps, class Exec, class T>
void apply_band(const Exec& exec, Matmul<T> p, T* workspace) {
  if constexpr (Taps > min_taps) {
    if (taps_of(p.a) <= Taps / 2) return apply_band<Does, Taps / 2>(exec, p, workspace);
  }
  using Kernel = BandColumns<T, Taps, Does>;
  if (!p.a.is_symmetric() && p.a.stored.above > 0)
    std::tie(p.a.stored, p.b.stored, p.c) =
        std::tuple(reversed(p.a.stored), with_rows_reversed(p.b.stored), with_rows_reversed(p.c));
  auto* rows = reinterpret_cast<BandRow<T, Taps>*>(workspace);
  const auto lead = static_cast<int>(lead_of(p.a));
  const auto lag = static_cast<int>(lag_of(p.a));
  const auto taps = static_cast<int>(taps_of(p.a));
  for_each_index("weft::blas::leaf::band_rows", exec, round_up(lead + p.m() + lag, Kernel::tile_rows) * (Taps + 1),
                 MakeBandRows<T, Taps>{rows, p.a, lead, lag, taps, Does == Action::Solve});
  launch_teams<Kernel::occupancy, Kernel::threads>(
      "weft::blas::leaf::band", exec, ceil_div(p.n(), Kernel::threads),
      Kernel{rows, p.b.stored, p.output(), p.alpha, lead, lag, taps, p.a.structure == Structure::UnitDiagonal});
}

template <class T>
PerOperand<index_t> BandLeaf<T>::workspace() const {
  constexpr index_t longest_tile = 32;
  return {.b = round_up(lead_of(p.a) + p.m() + lag_of(p.a), longest_tile) *
               index_t{sizeof(BandRow<T, max_taps>) / sizeof(T)}};
}

template <class T>
void BandLeaf<T>::run(const char* /*routine*/, const Device& exec, const Buffers<T>& buffer) const {
  action == Action::Solve ? apply_band<Action::Solve>(exec, p, buffer.b)
                          : apply_band<Action::Multiply>(exec, p, buffer.b);
}

#define WEFT_INSTANTIATE(T) template struct BandLeaf<T>;
WEFT_FOR_EACH_SCALAR(WEFT_ON_NO_SPACE, WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

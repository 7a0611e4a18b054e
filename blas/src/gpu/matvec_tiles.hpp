#pragma once

// A product on the GPU that reads each element once: a team sums one tile along its rows, its columns or both, and a
// second kernel adds the tiles' partial sums in a fixed order. For large triangles and wide bands.

#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/gpu/cache_hints.hpp>

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>
#include "blas/src/generic/partial_sums.hpp"
#include "blas/src/generic/stored_matvec.hpp"

namespace weft::blas::detail {

/// `XCols` is the most columns of x that one pass takes. A lane keeps `RowsPerLane` rows' sums and inputs in registers,
/// and a warp loads `Batch` columns at once. `Occupancy` teams must fit on an SM.
template <int XCols, int RowsPerLane, int Batch, int Occupancy, int Widest>
struct TileShape {
  static constexpr int x_cols = XCols;
  static constexpr int rows_per_lane = RowsPerLane;
  static constexpr int batch = Batch;
  static constexpr int occupancy = Occupancy;
  static constexpr int warps = team_size / warp_size;
  static constexpr int height = rows_per_lane * warp_size;
  static constexpr int narrowest = warps * batch;
  /// Wider strips need fewer partial sums, but leave the device idle for longer at the end.
  static constexpr int widest = Widest;
};

/// 128 bytes in flight for each lane.
template <class T>
using OneWayTiles = TileShape<1, sizeof(T) == 16 ? 4 : 8, sizeof(T) == 4 ? 4 : 2, 3, 128>;
/// Both directions take twice the registers for each row, and twice the partial sums.
template <class T>
using TwoWayTiles = TileShape<1, OneWayTiles<T>::rows_per_lane, OneWayTiles<T>::batch, 2, 256>;
/// As many rows as 128 registers and a team's scratch allow.
template <class T, int XCols>
using FewColumnTiles =
    TileShape<XCols, sizeof(T) == 16 ? 4 / XCols : 32 / sizeof(T), sizeof(T) == 16 ? 4 : 8 / XCols, 2, 256>;

/// Sums N values over the warp in little more than N shuffles. A lane returns the sum of value `lane * N / 32`.
template <int Lanes = warp_size, class T, int N>
KOKKOS_FORCEINLINE_FUNCTION T sum_each_over_warp(const T (&values)[N], SubGroup sub_group) {
  if constexpr (N == 1) {
    return sub_group.sum(values[0], Lanes);
  } else {
    // Half of the lanes keep the lower values and send the upper; the others do the reverse.
    const bool keeps_upper = (sub_group.lane() & Lanes / 2) != 0;
    T kept[N / 2];
    WEFT_UNROLL
    for (int k = 0; k < N / 2; ++k) {
      const T sent = select(keeps_upper, values[k], values[k + N / 2]);
      kept[k] =
          select(keeps_upper, values[k + N / 2], values[k]) + sub_group.shuffle(sent, sub_group.lane() ^ Lanes / 2);
    }
    return sum_each_over_warp<Lanes / 2>(kept, sub_group);
  }
}

template <class T, class Shape, bool ByRows, bool ByColumns>
struct SumTiles {
  static constexpr int x_cols = Shape::x_cols;
  static constexpr int rows_per_lane = Shape::rows_per_lane;
  static constexpr int batch = Shape::batch;
  /// The part of a column in this tile, worked out once for all lanes.
  struct alignas(vector_access_bytes) Column {
    const T* top;
    int first_stored;
    unsigned held;
  };
  struct Scratch {
    Column columns[Shape::widest];
    T x[Shape::widest][x_cols];
    T row_sums[ByRows ? Shape::warps : 1][x_cols][ByRows ? Shape::height : 1];
  };

  Matvec<T> matvec;
  PartialSums<T, x_cols> sums;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const Matrix<const T>& a = matvec.a;
    const Strips::Tile tile = sums.strips.tile(a, team.league_rank());
    if (tile.is_empty) return;
    Scratch& scratch = team.scratch<Scratch>();
    const int lane = team.team_rank() % warp_size;
    const int warp = team.team_rank() / warp_size;
    const int width = static_cast<int>(min(sums.strips.width, a.cols - tile.col));

    // Conjugating x, and then the sum, spares conjugating each element.
    T x_of_row[rows_per_lane][x_cols];
    T row_sum[rows_per_lane][x_cols];
    bool finite = true;
    WEFT_UNROLL
    for (int r = 0; r < rows_per_lane; ++r) {
      WEFT_UNROLL
      for (int w = 0; w < x_cols; ++w) {
        x_of_row[r][w] = ByColumns ? input(tile.row + (r * warp_size + lane), w, matvec.conjugate_by_columns) : T(0);
        row_sum[r][w] = T(0);
        finite = finite && is_finite(x_of_row[r][w]);
      }
    }
    if (const int c = team.team_rank(); c < sums.strips.width) {
      scratch.columns[c] = column_in_tile(tile.col + c, tile.row);
      WEFT_UNROLL
      for (int w = 0; w < x_cols && ByRows; ++w) {
        const T value = input(tile.col + c, w, matvec.conjugate_by_rows);
        scratch.x[c][w] = value;
        finite = finite && is_finite(value);
      }
    }
    // Elements that are not stored count as zeros, unless an input that is not finite would turn that into NaN.
    const bool must_skip = team.any(!finite);

    WEFT_UNROLL_BY(1)
    for (int first = warp * batch; first < width; first += Shape::narrowest) {
      T element[batch][rows_per_lane];
      StoredRows held[batch];
      WEFT_UNROLL
      for (int c = 0; c < batch; ++c) {
        const Column column = scratch.columns[first + c];
        held[c] = {column.first_stored - lane, column.held};
        Cursor<const T> cursor(column.top + lane * a.row.step);
        WEFT_UNROLL
        for (int r = 0; r < rows_per_lane; ++r) {
          element[c][r] = held[c](r) ? *cursor.at(0) : T(0);
          cursor.advance(bytes_of<T>(warp_size) * a.row.step);
        }
      }
      if constexpr (x_cols > 1) prefetch_batch(scratch, first + Shape::narrowest, lane);
      T column_sum[batch * x_cols];
      const auto add_products = [&](auto skip) {
        WEFT_UNROLL
        for (int k = 0; k < batch * x_cols; ++k) {
          const int c = k / x_cols;
          const int w = k % x_cols;
          const T x_of_column = ByRows ? scratch.x[first + c][w] : T(0);
          column_sum[k] = T(0);
          WEFT_UNROLL
          for (int r = 0; r < rows_per_lane; ++r) {
            if (decltype(skip)::value && !held[c](r)) continue;
            if (ByRows) add_product(row_sum[r][w], element[c][r], x_of_column);
            if (ByColumns) add_product(column_sum[k], element[c][r], x_of_row[r][w]);
          }
        }
      };
      must_skip ? add_products(std::true_type{}) : add_products(std::false_type{});
      if constexpr (ByColumns) {
        constexpr int lanes_per_sum = warp_size / (batch * x_cols);
        const T total = sum_each_over_warp(column_sum, team.sub_group());
        const int k = lane / lanes_per_sum;
        if (lane % lanes_per_sum == 0 && first + k / x_cols < width) {
          sums.of_column(tile.place_in_strip, tile.col + first + k / x_cols, k % x_cols) =
              conjugate_if(matvec.conjugate_by_columns, total);
        }
      }
    }
    if constexpr (ByRows) store_row_sums(team, scratch, row_sum);
  }

 private:
  /// The stored rows of one column, counted from a lane's first.
  struct StoredRows {
    int first;
    unsigned count;
    KOKKOS_FORCEINLINE_FUNCTION bool operator()(int r) const {
      return static_cast<unsigned>(r * warp_size - first) < count;
    }
  };

  /// With several columns of x, a warp computes for so long between loads that too few bytes would be in flight.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_batch(const Scratch& scratch, int first, int lane) const {
    constexpr int lanes_per_column = warp_size / batch;
    if (first >= sums.strips.width) return;
    const Column column = scratch.columns[first + lane / lanes_per_column];
    const int row = lane % lanes_per_column * (Shape::height / lanes_per_column);
    if (static_cast<unsigned>(row - column.first_stored) < column.held) prefetch(column.top + row * matvec.a.row.step);
  }

  KOKKOS_FORCEINLINE_FUNCTION Column column_in_tile(index_t j, index_t top) const {
    const index_t first = max(0, matvec.a.first_row(j) - top);
    const index_t end = min(Shape::height, matvec.a.end_row(j) - top);
    const index_t held = j < matvec.a.cols ? max(0, end - first) : 0;
    return {&matvec.a(top, j), static_cast<int>(first), static_cast<unsigned>(held)};
  }

  KOKKOS_FORCEINLINE_FUNCTION T input(index_t i, int w, bool conjugate) const {
    return i < matvec.x.extent(0) && (x_cols == 1 || w < matvec.x.extent(1)) ? conjugate_if(conjugate, matvec.x(i, w))
                                                                             : T(0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_row_sums(const GpuTeam& team, Scratch& scratch,
                                                  const T (&row_sum)[rows_per_lane][x_cols]) const {
    const int rank = team.team_rank();
    WEFT_UNROLL
    for (int r = 0; r < rows_per_lane; ++r) {
      WEFT_UNROLL
      for (int w = 0; w < x_cols; ++w)
        scratch.row_sums[rank / warp_size][w][r * warp_size + rank % warp_size] = row_sum[r][w];
    }
    team.team_barrier();
    T* stored = sums.of_rows + index_t{team.league_rank()} * (Shape::height * x_cols);
    for (int k = rank; k < Shape::height * x_cols; k += team_size) {
      T total(0);
      WEFT_UNROLL
      for (int warp = 0; warp < Shape::warps; ++warp) total += scratch.row_sums[warp][k % x_cols][k / x_cols];
      stored[k] = conjugate_if(matvec.conjugate_by_rows, total);
    }
  }
};

/// A few lanes for each element of y. With `AddTileSums` in its place a small product takes a tenth longer.
template <class T, int XCols>
struct AddPartialSums {
  Matvec<T> matvec;
  PartialSums<T, XCols> sums;
  int lane_bits;
  int width_bits;  // of the tiles
  int height_bits;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const Matrix<const T>& a = matvec.a;
    const int lanes = 1 << lane_bits;
    const int lane = team.team_rank() & (lanes - 1);
    const index_t slot = (index_t{team.league_rank()} * team_size + team.team_rank()) >> lane_bits;
    const index_t i = slot / XCols;
    const int w = static_cast<int>(slot % XCols);
    const bool active = i < matvec.outputs() && w < matvec.y.extent(1);
    const bool writes = active && lane == 0;
    const auto rest = writes ? matvec.load_rest(i, w) : typename Matvec<T>::Rest{};
    T sum(0);

    if (active && matvec.by_rows && a.first_col(i) < a.end_col(i)) {
      sum += add_up((a.first_col(i) >> width_bits) + lane, ((a.end_col(i) - 1) >> width_bits) + 1, lanes,
                    [&](index_t strip) { return sums.of_row(strip, i - sums.strips.top(a, strip), w); });
    }
    if (active && matvec.by_columns) {
      const index_t rows = sums.strips.bottom(a, i >> width_bits) - sums.strips.top(a, i >> width_bits);
      sum += add_up(lane, static_cast<index_t>(rows + sums.strips.height - 1) >> height_bits, lanes,
                    [&](index_t place) { return sums.of_column(place, i, w); });
    }
    sum = team.sub_group().sum(sum, lanes);
    if (writes) matvec.store(i, w, sum, rest);
  }

 private:
  template <class Term>
  KOKKOS_FORCEINLINE_FUNCTION static T add_up(index_t first, index_t end, int step, const Term& term) {
    constexpr int in_flight = 4;
    T sum(0);
    for (; first < end; first += index_t{in_flight} * step) {
      T terms[in_flight];
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) terms[k] = first + k * step < end ? term(first + k * step) : T(0);
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) sum += terms[k];
    }
    return sum;
  }
};

template <class T, class Shape>
class TiledMatvec {
  static constexpr int x_cols = Shape::x_cols;
  using Sums = PartialSums<T, x_cols>;

 public:
  /// Narrows the strips until they fill the device, while their partial sums stay small.
  template <class Exec>
  TiledMatvec(const Exec& exec, const Matvec<T>& matvec)
      : m_matvec(matvec), m_strips(matvec.a, Shape::widest, Shape::height) {
    /// The manual promises a few MiB beyond a share of the matrix, and 1 MiB, less the pool's eighth, for a triangle.
    constexpr index_t small_for_symmetric = index_t{4} << 20;
    constexpr index_t small_for_triangular = (index_t{1} << 20) / 8 * 7;
    const index_t small_bytes = matvec.by_rows && matvec.by_columns ? small_for_symmetric : small_for_triangular;
    while (m_strips.width > Shape::narrowest && m_strips.tiles() * team_size < exec.concurrency() &&
           2 * bytes_of<T>(Sums::row_count(matvec, m_strips)) <= small_bytes * x_cols) {
      m_strips = Strips(matvec.a, m_strips.width / 2, Shape::height);
    }
  }

  index_t workspace_bytes() const { return bytes_of<T>(Sums::count(m_matvec, m_strips)); }

  template <bool ByRows, bool ByColumns, class Exec>
  void run(const Exec& exec) const {
    const Lease lease(exec, workspace_bytes());
    const Sums sums = Sums::at(lease.as<T>(), m_matvec, m_strips);
    launch_teams<Shape::occupancy>("weft::blas::matvec::tiles", exec, m_strips.tiles(),
                                   SumTiles<T, Shape, ByRows, ByColumns>{m_matvec, sums});

    const index_t terms = m_matvec.longest_line() / m_strips.width;
    const index_t slots = m_matvec.outputs() * x_cols;
    /// More lanes for an output would split the sectors of its partial sums.
    constexpr int max_bits = 3;
    int lane_bits = 0;
    while (lane_bits < max_bits && terms >> lane_bits > 2 && slots << lane_bits < exec.concurrency()) ++lane_bits;
    launch_teams(
        "weft::blas::matvec::add_partial_sums", exec, ceil_div(slots << lane_bits, team_size),
        AddPartialSums<T, x_cols>{m_matvec, sums, lane_bits, std::countr_zero(static_cast<unsigned>(m_strips.width)),
                                  std::countr_zero(unsigned{Shape::height})});
  }

 private:
  Matvec<T> m_matvec;
  Strips m_strips;
};

}  // namespace weft::blas::detail

#pragma once

#include <weft/blas/detail/generic/matvec.hpp>
#include <weft/detail/exec/lease.hpp>

#include "blas/src/generic/partial_sums.hpp"
#include "blas/src/generic/tile_sums.hpp"

namespace weft::blas::detail {

template <class T>
struct ScaleVector {
  Scaling<T> scaling;
  Vector<T> y;
  KOKKOS_FUNCTION void operator()(index_t i) const { scaling.store(y(i), T(0)); }
};

/// y = beta y, where there is nothing to add.
template <class Exec, class T>
void scale_vector(const char* routine, const Exec& exec, T beta, const Vector<T>& y) {
  const Region region(exec, routine, "generic");
  if (beta != T(1)) for_each_index("weft::blas::scale", exec, y.extent(0), ScaleVector<T>{{T(1), beta}, y});
}

/// A usual size of a team, in lanes.
inline constexpr int matvec_team_lanes = 128;

template <class T>
struct MultiplyRows {
  Operand<T> a;
  Span rows;
  Span cols;
  Vector<const T> x;
  Scaling<T> scaling;
  Vector<T> y;
  index_t rows_in_block;

  template <class Where>
  KOKKOS_FUNCTION void operator()(const Where& where, index_t block) const {
    const index_t first = rows.first + block * rows_in_block;
    multiply_block(where, a, rows.within({first, first + rows_in_block}), cols, x,
                   [&](index_t i, const T& sum) { scaling.store(y(i), sum); });
  }
};

/// y(rows) = alpha A(rows, cols) x(cols) + beta y(rows), with a team for each few rows.
template <class Exec, class T>
void multiply_rows(const Exec& exec, const Operand<T>& a, Span rows, Span cols, const Vector<const T>& x,
                   const Scaling<T>& scaling, const Vector<T>& y) {
  /// Lanes lie along a row and threads down a column, so the way that memory runs gets more of them.
  constexpr int max_lanes_along_memory = 32;
  constexpr int max_lanes_across_memory = 8;
  const index_t length = min(a.stored.diagonals(), cols.size());
  const bool along_rows = !a.stored.runs_down_columns() && !a.stored.runs_along_diagonals();
  const int max_lanes = along_rows ? max_lanes_along_memory : max_lanes_across_memory;
  int lanes = 1;
  while (lanes < max_lanes && lanes * terms_in_flight < length) lanes *= 2;
  const TeamWish team{matvec_team_lanes / lanes, lanes};
  for_each_block("weft::blas::matvec::rows", exec, ceil_div(rows.size(), team.threads), team.threads * length, team,
                 MultiplyRows<T>{a, rows, cols, x, scaling, y, team.threads});
}

/// A thread reads one tile once, for its rows, its columns or both. A second kernel adds the partial sums in a fixed
/// order.
template <class T>
struct MultiplyTiles {
  /// The partial sums of a triangle are then under 2% of it in each direction.
  static constexpr int side = 128;
  static constexpr TeamWish team{matvec_team_lanes / tile_lanes, tile_lanes};

  Matvec<T> matvec;
  PartialSums<T, 1> sums;

  template <class Where>
  KOKKOS_FUNCTION void operator()(const Where& where, index_t block) const {
    const Matrix<const T>& a = matvec.a;
    for_each_thread(where, part_of(sums.strips.tiles(), team.threads, block), [&](index_t number) {
      const Strips::Tile tile = sums.strips.tile(a, static_cast<std::uint32_t>(number));
      if (tile.is_empty) return;
      const TileSums<T> to{matvec.by_rows ? sums.of_rows + number * sums.strips.height : nullptr,
                           matvec.by_columns ? &sums.of_column(tile.place_in_strip, tile.col, 0) : nullptr,
                           matvec.conjugate_by_rows, matvec.conjugate_by_columns};
      sum_tile(where, a, {tile.row, min(a.rows, tile.row + sums.strips.height)},
               {tile.col, min(a.cols, tile.col + side)},
               Vector<const T>{matvec.x.data(), {matvec.x.extent(0)}, {matvec.x.stride(0)}}, to);
    });
  }
};

/// A few lanes share each output's partial sums, since the outputs alone are too few for a device.
template <class T>
struct AddTileSums {
  static constexpr int side = MultiplyTiles<T>::side;
  static constexpr int lanes = 8;
  static constexpr TeamWish team{matvec_team_lanes / lanes, lanes};

  Matvec<T> matvec;
  PartialSums<T, 1> sums;

  template <class Where>
  KOKKOS_FUNCTION void operator()(const Where& where, index_t block) const {
    const Matrix<const T>& a = matvec.a;
    const Strips& strips = sums.strips;
    for_each_thread(where, part_of(matvec.outputs(), team.threads, block), [&](index_t i) {
      const index_t first_strip = a.first_col(i) / side;
      const bool has_row = matvec.by_rows && a.first_col(i) < a.end_col(i);
      const index_t of_row = has_row ? ceil_div(a.end_col(i), side) - first_strip : 0;
      const index_t height = matvec.by_columns ? max(0, strips.bottom(a, i / side) - strips.top(a, i / side)) : 0;
      const index_t count = of_row + ceil_div(height, side);
      const auto partial = [&](index_t k) {
        return k < of_row ? &sums.of_row(first_strip + k, i - strips.top(a, first_strip + k), 0)
                          : &sums.of_column(k - of_row, i, 0);
      };
      const index_t apart = ceil_div(count, terms_in_flight);
      const T sum = lane_sum<T>(where, apart, [&](index_t k, T& own) {
        T term[terms_in_flight];
        WEFT_UNROLL
        for (int t = 0; t < terms_in_flight; ++t) term[t] = k + t * apart < count ? *partial(k + t * apart) : T(0);
        WEFT_UNROLL
        for (const T& value : term) own += value;
      });
      on_one_lane(where, [&] { matvec.store(i, 0, sum, matvec.load_rest(i)); });
    });
  }
};

template <class Exec, class T>
void multiply_by_generic_tiles(const Exec& exec, const Matvec<T>& matvec) {
  using Tiles = MultiplyTiles<T>;
  using Add = AddTileSums<T>;
  // With no sums of columns, low tiles cost nothing and give a device more threads.
  const Strips strips(matvec.a, Tiles::side, matvec.by_columns || is_host<Exec> ? Tiles::side : Tiles::side / 2);
  const Lease lease(exec, bytes_of<T>(PartialSums<T, 1>::count(matvec, strips)));
  const Tiles tiles{matvec, PartialSums<T, 1>::at(lease.as<T>(), matvec, strips)};
  for_each_block("weft::blas::matvec::tiles", exec, ceil_div(strips.tiles(), Tiles::team.threads),
                 Tiles::team.threads * strips.width * strips.height, Tiles::team, tiles);
  for_each_block("weft::blas::matvec::add_partial_sums", exec, ceil_div(matvec.outputs(), Add::team.threads),
                 Add::team.threads * index_t{strips.tiles_in_strip.value()}, Add::team, Add{matvec, tiles.sums});
}

template <class Exec, class T>
void multiply_by_generic_rows(const Exec& exec, Matvec<T> matvec) {
  const index_t inputs = matvec.x.extent(0);
  const Lease lease(exec, matvec.is_in_place() ? bytes_of<T>(inputs) : 0);
  if (matvec.is_in_place()) copy_input(exec, matvec, lease.as<T>());
  multiply_rows(exec, matvec.whole, {0, matvec.outputs()}, {0, inputs}, first_column(matvec.x), matvec.scaling,
                first_column(matvec.y));
}

}  // namespace weft::blas::detail

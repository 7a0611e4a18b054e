#pragma once

#include <weft/blas/detail/generic/matvec.hpp>
#include <weft/detail/exec/lease.hpp>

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
  const Region region(routine, "generic");
  if (beta != T(1)) for_each_index("weft::blas::scale", exec, y.extent(0), ScaleVector<T>{{T(1), beta}, y});
}

template <class T>
struct CopyVector {
  Vector<const T> from;
  T* to;
  KOKKOS_FUNCTION void operator()(index_t i) const { to[i] = from(i); }
};

template <class Exec, class T>
Vector<const T> copied(const Exec& exec, const Vector<const T>& x, T* buffer) {
  for_each_index("weft::blas::copy_input", exec, x.extent(0), CopyVector<T>{x, buffer});
  return {buffer, x.extents, {1}};
}

/// A usual size of a team, in lanes.
inline constexpr int matvec_team_lanes = 256;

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
  constexpr int most_lanes_along_memory = 32;
  constexpr int most_lanes_across_memory = 8;
  const index_t length = least(a.stored.diagonals(), cols.size());
  const bool along_rows = !a.stored.runs_down_columns() && !a.stored.runs_along_diagonals();
  const int most_lanes = along_rows ? most_lanes_along_memory : most_lanes_across_memory;
  int lanes = 1;
  while (lanes < most_lanes && lanes * terms_in_flight < length) lanes *= 2;
  const TeamWish team{matvec_team_lanes / lanes, lanes};
  for_each_block("weft::blas::matvec::rows", exec, ceil_div(rows.size(), team.threads), team.threads * length, team,
                 MultiplyRows<T>{a, rows, cols, x, scaling, y, team.threads});
}

/// For a mirrored matrix: a team takes a tile and then its mirror image, which is still in the cache. Each tile gives
/// partial sums, and a second kernel adds those in a fixed order.
template <class T>
struct TilePairs {
  /// The tiles of all running teams should fit in the cache, and the partial sums are 2 / side of a triangle.
  static constexpr index_t side = 64;

  Operand<T> a;
  Vector<const T> x;
  Scaling<T> scaling;
  Vector<T> y;
  index_t tiles = ceil_div(a.stored.rows, side);
  index_t reach = least(tiles - 1, ceil_div(a.stored.diagonals() - 1, side));  // in tiles from the diagonal
  T* partial = nullptr;

  index_t partial_count() const { return least(tiles, 2 * reach + 1) * y.extent(0); }

  template <class Where>
  KOKKOS_FUNCTION void operator()(const Where& where, index_t pair) const {
    const index_t left = pair / (reach + 1);
    const index_t top = left + pair % (reach + 1);
    if (top >= tiles) return;
    WEFT_UNROLL_BY(1)
    for (int image = 0; image < (top == left ? 1 : 2); ++image) {
      const index_t row = image == 0 ? top : left;
      const index_t col = image == 0 ? left : top;
      T* sums = partial + (col - greatest(0, row - reach)) * y.extent(0);
      multiply_block(where, a, part_of(y.extent(0), side, row), part_of(y.extent(0), side, col), x,
                     [&](index_t i, const T& sum) { sums[i] = sum; });
    }
  }

  KOKKOS_FUNCTION void operator()(index_t i) const {
    const index_t count = least(tiles, i / side + reach + 1) - greatest(0, i / side - reach);
    T sum(0);
    WEFT_UNROLL_BY(terms_in_flight)
    for (index_t k = 0; k < count; ++k) sum += partial[k * y.extent(0) + i];
    scaling.store(y(i), sum);
  }
};

template <class Exec, class T>
void run_matvec(Generic /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& a,
                const Vector<const T>& x, const Scaling<T>& scaling, const Vector<T>& y) {
  constexpr index_t side = TilePairs<T>::side;
  /// The mirror image of a narrower band is in the cache anyway.
  constexpr index_t narrowest_for_pairs = 8 * side;
  const Region region(routine, "generic");
  if (a.is_mirrored() && a.stored.diagonals() >= narrowest_for_pairs) {
    TilePairs<T> pairs{a, x, scaling, y};
    const Lease lease(exec, bytes_of<T>(pairs.partial_count()));
    pairs.partial = lease.as<T>();
    constexpr int lanes = side / terms_in_flight;
    for_each_block("weft::blas::matvec::pairs", exec, pairs.tiles * (pairs.reach + 1), side * side,
                   {matvec_team_lanes / lanes, lanes}, pairs);
    return for_each_index("weft::blas::matvec::add_partial_sums", exec, y.extent(0), pairs, pairs.reach + 1);
  }
  const bool in_place = x.data() == y.data();
  const Lease lease(exec, in_place ? bytes_of<T>(x.extent(0)) : 0);
  multiply_rows(exec, a, {0, y.extent(0)}, {0, x.extent(0)}, in_place ? copied(exec, x, lease.as<T>()) : x, scaling, y);
}

}  // namespace weft::blas::detail

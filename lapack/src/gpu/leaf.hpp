#pragma once

// Factors a triangle, a band or a tall panel in one kernel. A team holds one tile in its registers, subtracts the
// products of the tiles to its left, and then factors it or solves with the diagonal tile above it. Tiles pass from
// team to team in strips of a few columns, so that the three steps from one diagonal tile to the next overlap.

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>

#include "lapack/src/device/pivot_root.hpp"
#include "lapack/src/generic/leaf.hpp"
#include "lapack/src/gpu/hopper/tensor_update.hpp"

namespace weft::lapack::detail {

inline constexpr int tile_order = 64;
inline constexpr int strip_columns = 16;
inline constexpr int strips_in_tile = tile_order / strip_columns;

/// A thread's share of a tile: one row, and of that each fourth column. The threads of a row are in one warp. Those of
/// a part are neighbours, which halves the time of their loads from scratch.
template <class T>
class TileShare {
 public:
  static constexpr int parts = team_size / tile_order;
  static constexpr int per_thread = tile_order / parts;
  static constexpr int in_strip = strip_columns / parts;
  static constexpr int rows_in_warp = warp_size / parts;
  using Strip = Kokkos::Array<T, in_strip>;

  /// A column of a tile in scratch. Each part loads its elements in vectors, and from other banks than the others.
  struct alignas(vector_access_bytes) Column {
    T of[parts][per_thread + vector_access_bytes / sizeof(T)];

    KOKKOS_FORCEINLINE_FUNCTION T& operator[](unsigned i) { return of[i % parts][i / parts]; }
  };

  SubGroup sub_group;
  int row;
  int part;
  T element[per_thread];  // of column k parts + part

  /// Of zeros.
  KOKKOS_FORCEINLINE_FUNCTION explicit TileShare(const GpuTeam& team)
      : sub_group(team.sub_group()),
        row(team.team_rank() / warp_size * rows_in_warp + team.team_rank() % rows_in_warp),
        part(sub_group.lane() / rows_in_warp),
        element{} {}

  /// This thread's elements. What A does not hold becomes 0.
  KOKKOS_FORCEINLINE_FUNCTION Strip load(const Matrix<T>& strip) const {
    Strip values;
    for_each_element(strip, [&](int k, bool held, const T* at) { values[k] = held ? *at : T(0); });
    return values;
  }

  /// The tile's strip of that number.
  KOKKOS_FORCEINLINE_FUNCTION void store(const Matrix<T>& strip, int number) const {
    for_each_element(strip, [&](int k, bool held, T* at) {
      if (held) *at = element[number * in_strip + k];
    });
  }

  /// The `value` of the thread that has part `owner` of this row.
  KOKKOS_FORCEINLINE_FUNCTION T from_part(const T& value, int owner) const {
    return sub_group.shuffle(value, owner * rows_in_warp + row % rows_in_warp);
  }

  /// Subtracts `factor` times the adjoint of `column`, from the columns after k parts + owner.
  KOKKOS_FORCEINLINE_FUNCTION void subtract(const T& factor, const Column& column, int k = 0, int owner = -1) {
    const auto* multiple = static_cast<const T*>(__builtin_assume_aligned(column.of[part], vector_access_bytes));
    WEFT_UNROLL
    for (int later = k; later < per_thread; ++later) {
      const T other = conjugate_if(true, multiple[later]);
      if (later > k || part > owner) add_product<T>(element[later], -factor, other);
    }
  }

  /// Shares a strip in scratch, and calls `visit(k, owner, column)` for each of its columns in order.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_column(const GpuTeam& team, const Strip& strip, Column* columns,
                                                   const Visit& visit) const {
    team.team_barrier();
    WEFT_UNROLL
    for (int k = 0; k < in_strip; ++k) columns[k * parts + part][row] = strip[k];
    team.team_barrier();
    WEFT_UNROLL
    for (int k = 0; k < in_strip; ++k) {
      WEFT_UNROLL_BY(1)
      for (int owner = 0; owner < parts; ++owner) visit(k, owner, columns[k * parts + owner]);
    }
  }

 private:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_element(const Matrix<T>& strip, const Visit& visit) const {
    const auto first = static_cast<int>(min(strip_columns, strip.first_col(row)));
    const int count = row < strip.rows ? Kokkos::max(0, static_cast<int>(strip.end_col(row)) - first) : 0;
    T* address = &strip(row, part);
    Spacing::Walk walk = strip.col.walk(part, parts);
    WEFT_UNROLL
    for (int k = 0; k < in_strip; ++k, address += walk.next())
      visit(k, static_cast<unsigned>(k * parts + part - first) < static_cast<unsigned>(count), address);
  }
};

/// Teams take the tiles column by column, by their tickets.
struct TileProgress {
  int* started;
  int* finished;  // the strips of each row of tiles
  index_t* info;  // to clear, or null

  KOKKOS_FUNCTION void operator()(index_t row) const {
    finished[row] = 0;
    if (row == 0) *started = 0;
    if (row == 0 && info != nullptr) *info = 0;
  }

  /// A whole team waits for that strip of rows i and j. Returns how many strips both have finished.
  KOKKOS_FORCEINLINE_FUNCTION int await(const GpuTeam& team, int i, int j, int strip, int& shared) const {
    if (const int rank = team.team_rank(); rank < warp_size) {
      int count = 0;
      while (team.sub_group().any(count <= strip)) count = load_published(finished + (rank == 0 ? i : j));
      count = Kokkos::min(count, team.sub_group().shuffle(count, 1));
      Kokkos::memory_fence();
      if (rank == 0) shared = count;
    }
    team.team_barrier();
    return shared;
  }

  KOKKOS_FORCEINLINE_FUNCTION void announce(const GpuTeam& team, int i, int strip) const {
    team.team_barrier();
    if (team.team_rank() != 0) return;
    Kokkos::memory_fence();
    publish(finished + i, strip + 1);
  }
};

/// In the place of `TensorUpdate`, on a card without it.
struct NoUpdate {
  struct Scratch {};
  static bool takes(const auto& /*a*/) { return false; }
  explicit NoUpdate(const auto& /*a*/) {}
};

template <class Exec, class T>
using UpdateOf = std::conditional_t<has_tensor_cores<Exec, T>, TensorUpdate<T, tile_order>, NoUpdate>;

template <class T, class Update>
struct FactorTiles {
  using Real = typename RealOf<T>::type;
  using Share = TileShare<T>;
  using Column = typename Share::Column;
  using Strip = typename Share::Strip;
  static constexpr int parts = Share::parts;
  static constexpr int in_strip = Share::in_strip;
  /// A row of tiles so far under the diagonal has the time to catch up.
  static constexpr int far = 8;
  struct Scratch {
    union {
      typename Update::Scratch of_update;
      Column columns[strip_columns];
    };
    PivotRoot<Real> roots[strip_columns];
    Real next_pivot[2];  // before the column in front is taken from it
    int number;
    int finished;
  };

  FactorLeaf<T> leaf;
  TileProgress progress;
  Divisor height;  // of a column of tiles, from the diagonal down
  Update update;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int ticket = team.take_ticket(progress.started, scratch.number);
    const auto j = static_cast<int>(height.quotient(ticket));
    const auto i = static_cast<int>(j + height.remainder(ticket));
    if (index_t{i} * tile_order >= leaf.a.rows) return;

    int first = Kokkos::max(0, i + 1 - static_cast<int>(height.value()));
    if constexpr (!std::is_same_v<Update, NoUpdate>) {
      // Near the diagonal the chain waits for the last tile's products, which are taken strip by strip.
      if (const int end = i - j >= far ? j : j - 1; update.is_on() && end > 0) {
        update.subtract(team, i, j, end * tile_order, [&](int column) {
          const int last_of_tile = column / strip_columns + strips_in_tile - 1;
          return progress.await(team, i, j, last_of_tile, scratch.finished) / strips_in_tile * tile_order;
        });
        first = end;
      }
    }

    // Small products would be lost if each were taken from a large element.
    Share own(team);
    Strip given[strips_in_tile];
    WEFT_UNROLL
    for (int s = 0; s < strips_in_tile; ++s) given[s] = own.load(strip(i, j * strips_in_tile + s));
    subtract_earlier(team, own, i, j, first);
    WEFT_UNROLL
    for (int k = 0; k < Share::per_thread; ++k) own.element[k] += given[k / in_strip][k % in_strip];
    i == j ? factor(team, own, j) : solve(team, own, i, j);
  }

 private:
  /// Of row i of the tiles.
  KOKKOS_FORCEINLINE_FUNCTION Matrix<T> strip(int i, int number) const {
    const Span rows = part_of(leaf.a.rows, tile_order, i);
    const Span cols = part_of(leaf.a.cols, strip_columns, number);
    return leaf.a.block(rows.first, cols.first, rows.size(), cols.size());
  }

  /// Strip s of tile (i, j).
  KOKKOS_FORCEINLINE_FUNCTION void pass_on(const GpuTeam& team, const Share& own, int i, int j, int s) const {
    own.store(strip(i, j * strips_in_tile + s), s);
    progress.announce(team, i, j * strips_in_tile + s);
  }

  KOKKOS_FORCEINLINE_FUNCTION void subtract_earlier(const GpuTeam& team, Share& own, int i, int j, int first) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int end = j * strips_in_tile;
    WEFT_UNROLL_BY(1)
    for (int s = first * strips_in_tile; s < end;) {
      const int finished = progress.await(team, i, j, s, scratch.finished);
      Strip next_left = own.load(strip(i, s));
      Strip next_above = own.load(strip(j, s));
      WEFT_UNROLL_BY(1)
      while (s < finished) {
        const Strip left = next_left;
        const Strip above = next_above;
        if (++s < finished) next_left = own.load(strip(i, s)), next_above = own.load(strip(j, s));
        own.for_each_column(team, above, scratch.columns, [&](int k, int owner, const Column& column) {
          own.subtract(own.from_part(left[k], owner), column);
        });
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve(const GpuTeam& team, Share& own, int i, int j) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    int finished = 0;
    WEFT_UNROLL
    for (int s = 0; s < strips_in_tile; ++s) {
      const int number = j * strips_in_tile + s;
      if (finished <= number) finished = progress.await(team, j, j, number, scratch.finished);
      const Strip above = own.load(strip(j, number));
      if (rank < strip_columns) {
        const index_t at = index_t{number} * strip_columns + rank;
        const Real root = Kokkos::real(leaf.a(at, at));
        scratch.roots[rank] = {root, 1 / root};
      }
      own.for_each_column(team, above, scratch.columns, [&](int in_this, int owner, const Column& column) {
        const int k = s * in_strip + in_this;
        const T solved = scratch.roots[in_this * parts + owner].under(own.from_part(own.element[k], owner));
        own.element[k] = select(own.part == owner, solved, own.element[k]);
        own.subtract(solved, column, k, owner);
      });
      pass_on(team, own, i, j, s);
    }
  }

  /// With one barrier for each column. After a pivot that is not positive, the rest is NaN.
  KOKKOS_FORCEINLINE_FUNCTION void factor(const GpuTeam& team, Share& own, int j) const {
    Scratch& scratch = team.scratch<Scratch>();
    if (team.team_rank() == 0) scratch.next_pivot[1] = Kokkos::real(own.element[0]);
    team.team_barrier();
    const auto order = static_cast<int>(part_of(leaf.a.rows, tile_order, j).size());
    Real pivot = scratch.next_pivot[1];
    auto root = PivotRoot<Real>::of(pivot);
    int failed = 0;
    WEFT_UNROLL
    for (int k = 0; k < Share::per_thread; ++k) {
      WEFT_UNROLL_BY(1)
      for (int owner = 0; owner < parts && k * parts + owner < order; ++owner) {
        const int at = k * parts + owner;
        Column& column = scratch.columns[at % 2];
        if (failed == 0 && !(pivot > 0)) failed = at + 1;
        if (own.row == at + 1 && own.part == own.row % parts) {
          scratch.next_pivot[at % 2] =
              Kokkos::real(select(own.part != 0, own.element[k], own.element[(k + 1) % Share::per_thread]));
        }
        const T solved = select(own.row == at, T(root.root), root.under(own.element[k]));
        if (own.part == owner) column[own.row] = own.element[k] = solved;
        team.team_barrier();

        const T under_pivot = column[(at + 1) % tile_order];
        T rest(scratch.next_pivot[at % 2]);
        add_product(rest, -under_pivot, conjugate_if(true, under_pivot));
        pivot = Kokkos::real(rest);
        own.subtract(column[own.row], column, k, owner);
        root = PivotRoot<Real>::of(pivot);
      }
      if (k == Share::per_thread - 1 && team.team_rank() == 0 && failed != 0 && load_published(leaf.info) == 0)
        *leaf.info = leaf.first + index_t{j} * tile_order + failed;
      if ((k + 1) % in_strip == 0) pass_on(team, own, j, j, k / in_strip);
    }
  }
};

inline index_t chain_workspace_bytes(index_t order) { return bytes_of<int>(2 + order / tile_order); }

template <class Exec, class T>
void factor_by_chain(const Exec& exec, const FactorLeaf<T>& leaf, const Lease& workspace) {
  const index_t blocks = max(1, ceil_div(leaf.a.rows, tile_order));
  // Even without a second diagonal each tile follows the one before, so that the first failure is the one reported.
  const index_t height = min(blocks, 1 + ceil_div(max(1, leaf.a.below), tile_order));
  const TileProgress progress{workspace.as<int>(), workspace.as<int>() + 1, leaf.first == 0 ? leaf.info : nullptr};
  for_each_index("weft::lapack::factor::clear", exec, blocks, progress);
  using Update = UpdateOf<Exec, T>;
  const FactorTiles<T, Update> kernel{leaf, progress, Divisor(height), Update(leaf.a)};
  const index_t teams = max(1, ceil_div(leaf.a.cols, tile_order)) * height;
  if constexpr (has_tensor_cores<Exec, T> && !is_complex<T>) {
    /// A second team on each multiprocessor slows the chain, and hides the waits of the products.
    constexpr index_t min_bound_by_products = 88;
    if (height >= min_bound_by_products) return launch_teams<2>("weft::lapack::factor", exec, teams, kernel);
  }
  launch_teams<1>("weft::lapack::factor", exec, teams, kernel);
}

}  // namespace weft::lapack::detail

#pragma once

// The sizes at which the choosers of weft::blas and weft::lapack change from one path to another. A comment starts with
// its chooser. Tile sizes and other constants that shape one kernel stand beside that kernel.

#include <limits>
#include <weft/index.hpp>

namespace weft::blas::detail {

/// For each machine, and for the generic schedules.
struct Thresholds {
  /// matvec: a shorter line leaves too much of its first and last generic tile empty.
  static constexpr index_t min_for_generic_tiles = 512;
  /// product and triangle: level 2 reads A once for each column, which costs little if A has no more diagonals.
  static constexpr index_t max_diagonals_by_columns = 32;
  /// The same: it also shares a column among threads, which pays for up to 4 columns of this many rows. A product takes
  /// one more column for each such length.
  static constexpr index_t rows_for_each_column = 256;
  static constexpr index_t few_columns = 4;
  /// leaf and cholesky: one thread adds this many terms for each row.
  static constexpr index_t max_generic_diagonals = 32;
  /// leaf and cholesky: a block of this order is never halved.
  static constexpr index_t smallest_block = 16;

  /// batch: a register tile of fewer rows or columns would be mostly waste.
  static constexpr index_t min_tiled_columns = 3;
  /// grain: fewer members interleave too little to matter.
  static constexpr index_t min_interleaved_members = 8;
  /// grain: a narrower band is mostly structural zeros in a blocked algorithm's tiles.
  static constexpr index_t max_unblocked_diagonals = 64;
  /// grain: the slabs of a wider band would be too long to be many.
  static constexpr index_t max_diagonals_in_parts = 65;
  /// grain: the rows in which a substitution with k dominated diagonals forgets one bit.
  static constexpr double rows_for_bit(index_t k) { return 0.8 + 0.2 * static_cast<double>(k); }
};

struct HostThresholds : Thresholds {
  /// matvec: a shorter column is too short for a vector loop.
  static constexpr index_t min_vector_diagonals = 12;

  /// solve: a column's vectors wait for the last column's stores, which they straddle, and a row's must be summed up.
  /// So shorter ones go term by term. These are for real and for complex numbers.
  static constexpr index_t min_in_vector_column[] = {22, 13};
  static constexpr index_t min_in_vector_row[] = {32, 13};
  /// solve: up to here a row's terms take no longer than its division.
  static constexpr index_t max_in_strided_row = 6;
  /// solve: threads share what lies beside the diagonal blocks if a line is so long.
  static constexpr index_t min_shared_line_bytes = 16384;

  /// product: mirroring A costs about as much as reading it for so many columns.
  static constexpr index_t max_symmetric_columns = 4;
  /// matmul: a factor of up to this size is read as it lies, from the L1 cache; or from the L2 cache, by so few columns
  /// that packing could not pay. The last is for one that must be copied anyway.
  static constexpr index_t max_unpacked_bytes[] = {40 << 10, 512 << 10};
  static constexpr index_t max_thin_extent = 16;
  static constexpr index_t max_copied_bytes = 20 << 10;
  /// matmul: a smaller triangle has too few tiles for the threads, which matters only if k is larger than this.
  static constexpr index_t min_tiled_rows = 96;
  static constexpr index_t max_k_of_small_tiles = 256;
  /// matmul: with a shorter k, adding the threads' sums costs more than splitting it gains.
  static constexpr index_t min_split_k_per_row = 10;

  /// arithmetic: a host never gains by splitting. It can be forced to on a block that its plain loop ends soon.
  static constexpr index_t max_split_multiplications = 1 << 26;

  /// leaf: a thread's columns then stay in the L1 cache, and A in the L2 cache.
  static constexpr index_t usual_leaf_order = 256;
  /// leaf: where each thread has columns, a larger one spares them barriers. Its columns stay in the L2 cache.
  static constexpr index_t largest_leaf_order = 1024;
  static constexpr index_t leaf_order_per_column = 4;

  /// batch: fewer members leave most of a staged vector's lanes idle.
  static constexpr index_t min_staged_members = 8;
  /// batch: staging copies A, which pays up to so many elements for each column of the output.
  static constexpr index_t max_staged_general = 144;
  static constexpr index_t max_staged_symmetric = 400;
  static constexpr index_t max_staged_solve = 1400;
  /// batch: a shorter run of interleaved members is under half of a cache line.
  static constexpr index_t min_run_bytes = 32;
  /// batch: under this order, a pass down the columns takes longer to start than to run.
  static constexpr index_t min_rows_by_columns = 6;

  /// grain: staged members beat blocks while a group of them takes no more than this. The second for products is with a
  /// symmetric A or a triangle of C.
  static constexpr index_t max_staged_product_bytes[] = {32 << 10, 46 << 10};
  static constexpr index_t max_staged_triangle_bytes = 160 << 10;
  static constexpr index_t max_staged_factor_bytes = 512 << 10;
  /// grain: up to this order a general A is not packed, and so two columns repay a block.
  static constexpr index_t max_unpacked_order = 128;
  /// grain: past these sizes a member's blocks repay their packing. Of each pair, the second is for members that
  /// interleave, which are copied first.
  static constexpr index_t min_blocked_columns[] = {4, 32};
  static constexpr index_t min_blocked_terms = std::numeric_limits<index_t>::max();  // with fewer columns
  static constexpr index_t max_tiled_order = 4;
  static constexpr index_t max_tiled_bytes[] = {32, 192};  // of a column, where that is more
  static constexpr index_t max_tiled_terms[] = {0, 4};
  static constexpr index_t max_unblocked_triangle[] = {6, 64};
  static constexpr index_t large_triangle = 128;  // whose copy pays as soon as its blocks do
  static constexpr index_t min_blocked_unknowns = 48;
  static constexpr index_t max_unblocked_factor[] = {32, 32};
  static constexpr index_t max_unblocked_inverse[] = {20, 24};
  /// grain: the order of a blocked factor's leaves in a batch.
  static constexpr index_t factor_leaf = 16;
  /// grain: the order of a blocked inverse's leaves, in a batch and alone. A leaf does three times the needed work.
  static constexpr index_t inverse_leaf[] = {32, 64};
  /// grain: one member keeps a thread busy for each such amount of work.
  static constexpr double multiplications_for_thread = 4e6;
  /// grain: level 2 shares a member of this size among the threads.
  static constexpr index_t min_looped_bytes = 1 << 20;
  /// grain: parts do several times the work of a chain, and each thread must get some.
  static constexpr index_t threads_for_chain = 6;
  static constexpr index_t min_rows_in_parts = 16384;
  static constexpr index_t min_slabs = 8;
  /// tridiagonal: the same for its partition.
  static constexpr index_t threads_for_tridiagonal[] = {6, 6};
  static constexpr index_t min_partitioned_rows = 16384;
};

struct GpuThresholds : Thresholds {
  /// matvec: up to here a product takes little more than the time of a launch.
  static constexpr index_t max_small_elements = 1 << 20;
  /// matvec: a shorter line would leave most of a tile's lanes idle.
  static constexpr index_t min_in_tiled_line = 192;
  /// matvec: tiles need a second kernel. So do lines in place, which are the faster only up to here.
  static constexpr index_t max_lines_in_place = 512;
  /// matvec: with more, a warp's load of a column-major band's diagonal touches too many cache lines.
  static constexpr index_t max_strided_diagonals = 6;
  /// matvec: with a longer step along a diagonal, a team's part of the band leaves the L1 cache before its next pass.
  /// These are for floats and for wider scalars.
  static constexpr index_t max_diagonal_step_bytes[] = {24, 16};
  /// matvec: no threads share an output of the diagonals, so many diagonals need this much for each of the device's.
  static constexpr index_t output_bytes_per_thread = 8;

  /// arithmetic: with a shorter extent, splitting and rebuilding outweigh the gain on any card.
  static constexpr index_t min_split_extent = 256;
  /// arithmetic: the guard passes or fails a block of up to this many rows and columns as a whole.
  static constexpr index_t max_split_extent = 16384;
  /// arithmetic: what splitting costs with weft's own narrow kernel, and with the vendor's.
  struct SplitCosts {
    double seconds_to_start;  // the guard's launches, and the vendor's graphs
    double width;             // of the tiles on a triangle's diagonal, which are half waste
    double share_of_width;    // the same by the order, where that is more
    double bytes_of_sum;      // the traffic that is not hidden behind the products
    double max_share;         // of the native time, which leaves a margin for this model's errors
  };
  static constexpr SplitCosts split_costs[] = {{90e-6, 256, 0, 1, 0.95}, {600e-6, 1024, 1.0 / 6, 4, 0.8}};
  /// arithmetic: what data that fails the guard may lose.
  static constexpr double max_share_of_guard = 0.14;

  /// product: up to here the time is that of the launches, and the tensor cores need one where tiles need two.
  static constexpr index_t max_small_symmetric_order = 256;
  /// matmul: up to this order the time is that of one team, and the tensor cores' teams end sooner. Past this k they
  /// are the faster on real numbers at any order.
  static constexpr index_t max_small_triangle_order = 512;
  static constexpr index_t max_small_real_k = 6;
  /// matmul: GEMM wastes nothing in a rank-2k update, and from here is the faster if real memory runs along k.
  static constexpr index_t min_gemm_k = 1000;
  static constexpr index_t min_gemm_rows = 256;
  /// matmul: with more columns and more work, GEMM's higher rate repays staging A. A matrix gets one column for so many
  /// rows, within two limits. These are for doubles and for the other scalars.
  struct Columns {
    index_t rows_for_each, fewest, most;
  };
  static constexpr Columns tensor_columns[] = {{2, 384, 1536}, {12, 128, 384}};
  static constexpr index_t max_tensor_multiplications = index_t{5} << 26;
  /// matmul: the tiles of a batched GEMM are mostly empty with so few columns.
  static constexpr index_t max_thin_columns = 16;

  /// generic triangle: level 2 reads this much in the time that a window takes for one row.
  static constexpr index_t bytes_in_a_window_row = 512 << 10;
  /// generic leaf: with more columns, their teams would take turns, and each read all of A.
  static constexpr index_t tall_windows_per_multiprocessor = 2;
  /// generic leaf: fewer rows leave a window so empty that a thread for each column is faster.
  static constexpr index_t min_window_rows = 12;
  /// leaf: with more groups of columns for each multiprocessor, a team's start costs more than halving's launches.
  static constexpr index_t groups_per_multiprocessor = 3;
  /// leaf: with more products of blocks for each, GEMM repays its launch.
  static constexpr index_t products_per_multiprocessor = 64;
  /// cholesky: with more, the products take longer than the chain of the diagonal tiles, and GEMM is faster at them.
  static constexpr index_t max_chain_diagonals = 2048;
  /// panel: the same for a chain with tensor cores: its order in doubles and in the other scalars, whose split products
  /// are faster, and the columns of a tall one.
  static constexpr index_t max_tensor_chain_order[] = {8192, 6144};
  static constexpr index_t max_chain_columns = 2048;

  /// batch: with fewer staged members in a team, too few threads work.
  static constexpr index_t min_staged_products = 40;
  static constexpr index_t min_staged_solves = 32;
  static constexpr index_t min_staged_factorisations = 64;
  static constexpr index_t min_staged_tridiagonals = 24;
  /// batch: a larger inverse fills enough of a warp.
  static constexpr index_t max_staged_inverse = 16;
  /// batch: a staged product of more multiplications is bound by its loads from scratch, where register tiles are not.
  static constexpr index_t max_staged_multiplications = 200;
  /// batch: a thread group's blocks of a narrower band would be mostly empty. With a wider one, a few threads for each
  /// member would leave a small batch's device idle.
  static constexpr index_t min_group_diagonals = 8;
  static constexpr index_t max_group_diagonals = 256;

  /// grain: past these sizes the tiles of a blocked algorithm are full enough. Of each pair, the second is for members
  /// that interleave, which are copied first.
  static constexpr index_t min_blocked_columns[] = {4, 6};
  static constexpr index_t min_blocked_terms = 128;  // with fewer columns
  static constexpr index_t max_tiled_order = 20;
  static constexpr index_t max_tiled_bytes[] = {96, 384};  // of a column, where that is more
  static constexpr index_t max_tiled_terms[] = {2, 24};
  static constexpr index_t max_unblocked_triangle[] = {16, 36};
  static constexpr index_t large_triangle = std::numeric_limits<index_t>::max();
  static constexpr index_t min_blocked_unknowns = 300;
  static constexpr index_t max_unblocked_factor[] = {64, 96};
  static constexpr index_t factor_leaf = 64;
  static constexpr index_t max_unblocked_inverse[] = {18, 28};
  /// grain: the same where the tuned schedule has a warp for each.
  static constexpr index_t max_warp_inverse = 64;
  /// grain: the order of a blocked inverse's leaves, in a batch and alone. A leaf does three times the needed work.
  static constexpr index_t inverse_leaf[] = {64, 512};
  /// grain: level 2 takes longer over a member of this size than to launch.
  static constexpr index_t min_looped_bytes = 16 << 20;
  /// grain: what one kernel's thread does in the time of a member's own launches: terms of level 2 and of level 3, and
  /// rows of a chain.
  static constexpr index_t terms_in_a_launch[] = {64, 512};
  static constexpr index_t rows_in_a_launch = 64;
  /// grain: a member's own call runs down a chain so many times as fast.
  static constexpr index_t min_members_of_chains = 6;
  /// grain: the steps of a blocked batch take as long as so many members' own factorisations.
  static constexpr index_t min_blocked_factors = 3;
  /// grain: with fewer threads for each chain, the device is busy without parts.
  static constexpr index_t threads_for_chain = 256;
  /// grain: parts take a dozen launches, and a slab's rows are slower than those of a member's own call.
  static constexpr index_t min_rows_in_parts = 2048;
  static constexpr index_t min_slabs = 24;
  /// tridiagonal: a thread for each system fills the device if it has so few threads for each. Shorter ones have too
  /// few rows to share.
  static constexpr index_t threads_for_tridiagonal[] = {12, 26};
  static constexpr index_t min_partitioned_rows = 32;
};

}  // namespace weft::blas::detail

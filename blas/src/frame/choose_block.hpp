#pragma once

// Chooses the kernel for one block of level 3: a matmul, which has no structural zeros, or a leaf. Each chooser calls
// `visit(path, block)`, where a block has its `workspace()` and can `run`.

#include "blas/src/device/band_leaf.hpp"
#include "blas/src/device/windows.hpp"
#include "blas/src/frame/gemm_block.hpp"
#include "blas/src/frame/thresholds.hpp"
#include "blas/src/generic/leaf.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "blas/src/host/leaf.hpp"
#include "blas/src/host/split_k.hpp"
#include "blas/src/host/unpacked.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "blas/src/gpu/hopper/tensor_block.hpp"
#include "blas/src/gpu/leaf.hpp"
#include "blas/src/gpu/small_k.hpp"
#endif

// NOLINTBEGIN(misc-no-recursion): `visit` may halve a block, and choose again
namespace weft::blas::detail {

enum class MatmulPath { Generic, VendorGemm, SlowGemm, Unpacked, Tiles, SplitK, SmallK, TensorCores };
constexpr auto labels_of(MatmulPath /*any*/) {
  return std::array{"generic", "vendor gemm", "slow gemm", "unpacked", "tiles", "split k", "small k", "tensor cores"};
}

template <class Exec>
inline constexpr MatmulPath gemm_path = reaches_vendor<Exec> ? MatmulPath::VendorGemm : MatmulPath::SlowGemm;

/// `Halves` is for a matrix that no leaf takes.
enum class LeafPath { Generic, TallWindows, WideWindows, Panels, Band, Columns, Blocks, Halves };
constexpr auto labels_of(LeafPath /*any*/) {
  return std::array{"generic", "tall windows", "wide windows", "panels", "band", "columns", "blocks", "halves"};
}

template <class T>
Candidate<LeafPath> halves_of(const Matmul<T>& p) {
  return {LeafPath::Halves, true, max(p.m(), p.k()) > Thresholds::smallest_block};
}

template <class Exec, class T, class Visit>
void choose_matmul(Generic /*schedule*/, const Exec& /*exec*/, const Matmul<T>& p, bool /*is_conditional*/,
                   const Visit& visit) {
  visit(MatmulPath::Generic, GemmBlock<Exec, T>(p));
}

/// Returns whether a leaf takes the matrix.
template <class Exec, class T, class Visit>
bool choose_leaf(Generic /*schedule*/, [[maybe_unused]] const Exec& exec, const Matmul<T>& p, Action action,
                 const Visit& visit) {
  using Path = LeafPath;
  using Limits = GpuThresholds;
  const Matrix<const T>& a = p.a.stored;
  const Candidate<Path> generic{Path::Generic, a.diagonals() <= Thresholds::max_generic_diagonals};
  Path path = Path::Halves;
  if constexpr (is_host<Exec>) {
    path = choose<Path>("leaf", {generic, halves_of(p)});
  } else {
    const BandLeaf<T> band{p, action};
    const index_t columns = p.members() * p.n();
    const bool has_few_columns = columns <= Limits::tall_windows_per_multiprocessor * limits_of(exec).multiprocessors;
    const bool fills_wide = has_few_columns || a.rows >= Limits::min_window_rows;
    path = choose<Path>(
        "leaf",
        {{Path::Band, a.diagonals() < a.rows && !(has_few_columns && p.is_in_place()), band.is_valid()},
         {Path::TallWindows, has_few_columns && !WideWindows<T>::fits(a), p.is_in_place() && TallWindows<T>::fits(a)},
         {Path::WideWindows, fills_wide, p.is_in_place() && WideWindows<T>::fits(a)},
         generic,
         halves_of(p)});
    if (path == Path::Band) visit(path, band);
    if (path == Path::TallWindows) visit(path, WindowsLeaf<TallWindows<T>, T>{p, action});
    if (path == Path::WideWindows) visit(path, WindowsLeaf<WideWindows<T>, T>{p, action});
  }
  if (path == Path::Generic) visit(path, GenericLeaf<Exec, T>(p, action));
  return path != Path::Halves;
}

#ifdef WEFT_ENABLE_TUNED
template <class Exec, class T>
bool wants_unpacked(const Exec& exec, const Matmul<T>& p, const PerOperand<index_t>& copied) {
  using Limits = HostThresholds;
  const bool is_thin = min(p.m(), p.n()) <= Limits::max_thin_extent;
  const index_t most =
      copied.a + copied.b != 0 ? Limits::max_copied_bytes : Limits::max_unpacked_bytes[is_thin ? 1 : 0];
  return bytes_of<T>(max(p.m(), p.n()) * p.k()) <= most && TileBlock<Exec, T>(exec, p).threads() == 1;
}

template <class Exec, class T, class Visit>
void choose_matmul(OnHost /*schedule*/, const Exec& exec, const Matmul<T>& p, bool /*is_conditional*/,
                   const Visit& visit) {
  using Path = MatmulPath;
  using Limits = HostThresholds;
  const bool fits_one_tile = p.has_triangle() && PackedPanels<T>::panels(p.m()) <= PackedPanels<T>::max_panels_in_tile;
  const index_t work = fits_one_tile && p.k() >= Limits::min_split_k_per_row * p.m() ? work_in_splits(p) : 0;
  // A few rows leave most of a panel empty, which only many threads make up for.
  const bool wants_split = work > 0 && 2 * p.m() * host_threads(exec, work) >= 3 * PackedPanels<T>::height;
  const bool wants_tiles =
      !p.has_triangle() || p.m() >= Limits::min_tiled_rows || p.k() <= Limits::max_k_of_small_tiles;
  const UnpackedBlock<Exec, T> unpacked(p);
  const Path path = choose<Path>(
      "matmul", {{Path::Unpacked, has_host_tiles && wants_unpacked(exec, p, unpacked.workspace()), unpacked.is_valid()},
                 {Path::SplitK, wants_split, has_host_tiles && fits_one_tile},
                 {Path::Tiles, wants_tiles, has_host_tiles},
                 {gemm_path<Exec>}});
  if (path == Path::Unpacked) return visit(path, unpacked);
  if (path == Path::SplitK) return visit(path, SplitKBlock<Exec, T>(exec, p));
  if (path == Path::Tiles) return visit(path, TileBlock<Exec, T>(exec, p));
  visit(path, GemmBlock<Exec, T>(p));
}

template <class Exec, class T, class Visit>
bool choose_leaf(OnHost /*schedule*/, const Exec& exec, const Matmul<T>& p, Action action, const Visit& visit) {
  using Path = LeafPath;
  using Limits = HostThresholds;
  const index_t order = max(p.m(), p.k());
  const bool is_small = order <= max(Limits::usual_leaf_order, Limits::leaf_order_per_column * p.n());
  const Path path = choose<Path>("leaf", {{Path::Panels, is_small, order <= Limits::largest_leaf_order}, halves_of(p)});
  if (path == Path::Panels) visit(path, PanelLeaf<Exec, T>(exec, p, action));
  return path != Path::Halves;
}
#endif

#ifdef WEFT_TUNED_GPU
/// Whether staging an operand for GEMM, or its wasted half of a diagonal block, would cost a good share of the time.
template <class T>
bool wants_tensor_cores(const Matmul<T>& p) {
  using Limits = GpuThresholds;
  const bool runs_along_long_k = !is_complex<T> && !p.a.stored.runs_down_columns() && p.k() >= Limits::min_gemm_k;
  if (p.adds_adjoint && runs_along_long_k && p.m() >= Limits::min_gemm_rows) return false;
  if (p.has_triangle() || p.c.is_packed() || (p.members() > 1 && p.n() <= Limits::max_thin_columns)) return true;
  if (!p.a.is_symmetric() && !p.a.stored.is_packed() && !p.b.stored.is_packed()) return false;
  constexpr auto few = Limits::tensor_columns[std::is_same_v<T, double> ? 0 : 1];
  return p.n() <= std::clamp(p.m() / few.rows_for_each, few.fewest, few.most) ||
         p.members() * p.m() * p.n() <= Limits::max_tensor_multiplications / p.k();
}

template <class Exec, class T, class Visit>
void choose_matmul(OnGpu /*schedule*/, [[maybe_unused]] const Exec& exec, const Matmul<T>& p, bool is_conditional,
                   const Visit& visit) {
  using Path = MatmulPath;
  using Limits = GpuThresholds;
  const bool has_tensors = has_tensor_cores<Exec, T> && fits_tensor_tiles(p);
  const bool tensors_end_sooner =
      p.m() <= Limits::max_small_triangle_order || (!is_complex<T> && p.terms() > Limits::max_small_real_k);
  const bool has_small_k = p.has_triangle() && p.members() == 1 && p.terms() <= SmallKTiles<T>::max_terms;
  // The vendor's GEMM needs a graph to obey a condition. Only on doubles does it gain enough for that.
  const bool avoids_graph = is_conditional && sizeof(typename RealOf<T>::type) == 4;
  const Path path = choose<Path>("matmul", {{Path::SmallK, !has_tensors || !tensors_end_sooner, has_small_k},
                                            {Path::TensorCores, avoids_graph || wants_tensor_cores(p), has_tensors},
                                            {gemm_path<Exec>}});
  if (path == Path::SmallK) return visit(path, SmallKBlock<Exec, T>(p));
  if constexpr (has_tensor_cores<Exec, T>) {
    if (path == Path::TensorCores) return visit(path, TensorBlock<Exec, T>(exec, p));
  }
  visit(path, GemmBlock<Exec, T>(p));
}

template <class Exec, class T, class Visit>
bool choose_leaf(OnGpu /*schedule*/, const Exec& exec, const Matmul<T>& p, Action action, const Visit& visit) {
  using Path = LeafPath;
  const Matrix<const T>& a = p.a.stored;
  const BandLeaf<T> band{p, action};
  const BlocksLeaf<T> blocks{p, action};

  const index_t multiprocessors = limits_of(exec).multiprocessors;
  const index_t groups = ceil_div(p.n(), columns_for_team<T>);
  const bool has_many_columns = p.members() * groups > GpuThresholds::groups_per_multiprocessor * multiprocessors;
  const bool is_one_block = max(a.rows, a.cols) <= block_order;
  const bool is_narrow = a.diagonals() <= block_order;

  const bool is_long_chain = action == Action::Solve && !is_one_block;
  const bool wants_band = has_many_columns || is_long_chain;

  const index_t products =
      ceil_div(a.rows, block_order) * (ceil_div(a.diagonals(), block_order) + 1) / 2 * groups * p.members();
  const bool has_few_products = is_narrow || products <= GpuThresholds::products_per_multiprocessor * multiprocessors;
  const bool gains_nothing_from_halves = is_one_block || groups == 1 || (is_narrow && !p.is_in_place());
  const bool wants_blocks =
      !(band.is_valid() && wants_band) && (gains_nothing_from_halves || (!has_many_columns && has_few_products));

  const Path path = choose<Path>("leaf", {{Path::Band, wants_band, band.is_valid()},
                                          {Path::Columns, has_many_columns, p.is_in_place() && is_one_block},
                                          {Path::Blocks, wants_blocks, blocks.workspace().b <= workspace_room<T>.b},
                                          halves_of(p)});
  if (path == Path::Band) visit(path, band);
  if (path == Path::Columns) visit(path, ColumnsLeaf<T>{p, action});
  if (path == Path::Blocks) visit(path, blocks);
  return path != Path::Halves;
}
#endif

}  // namespace weft::blas::detail
// NOLINTEND(misc-no-recursion)

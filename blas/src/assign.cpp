#include <weft/detail/host_writer.hpp>

#include "scalars.hpp"
#include "strips.hpp"

namespace weft::blas::detail {
namespace {

/// Memory runs down the columns of `dst`. A tile of the source is read along whichever way its own memory runs.
template <class T>
struct AssignTiles {
  static constexpr int side = warp_size;
  static constexpr int warps = team_size / warp_size;
  struct Scratch {
    T tile[side][side + 1];
  };

  Operand<T> src;
  T beta;
  Matrix<T> dst;
  bool real_diagonal;
  Strips strips;

  KOKKOS_FORCEINLINE_FUNCTION bool is_target(index_t i, index_t j) const {
    return i < dst.rows && j < dst.cols && dst.holds(i, j);
  }

  KOKKOS_FORCEINLINE_FUNCTION T load(index_t i, index_t j) const {
    const bool held = src.stored.holds(i, j);
    if (!held && !src.is_mirrored()) return T(0);
    const T value =
        conjugate_if(held ? src.conjugated : src.mirror_is_conjugated(), src.stored(held ? i : j, held ? j : i));
    return i == j && src.structure == Structure::Hermitian ? real_part(value) : value;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(index_t i, index_t j, T value) const {
    const bool real = real_diagonal && i == j;
    T& target = dst(i, j);
    if (beta != T(0)) value += scaled(beta, real ? real_part(target) : target);
    target = real ? real_part(value) : value;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Strips::Tile at = strips.tile(dst, team.league_rank());
    if (at.is_empty) return;
    auto& tile = team_scratch<Scratch>(team).tile;
    const int lane = team.team_rank() % warp_size;
    const int warp = team.team_rank() / warp_size;
    const bool mirrored = src.is_mirrored() && !src.stored.holds(at.row, at.col);
    const bool down_columns = src.stored.runs_down_columns() != mirrored;

    T loaded[side / warps];
    WEFT_UNROLL
    for (int k = 0; k < side / warps; ++k) {
      const index_t i = at.row + (down_columns ? lane : warp + k * warps);
      const index_t j = at.col + (down_columns ? warp + k * warps : lane);
      loaded[k] = is_target(i, j) ? load(i, j) : T(0);
    }
    if (!down_columns) {
      WEFT_UNROLL
      for (int k = 0; k < side / warps; ++k) tile[lane][warp + k * warps] = loaded[k];
      team.team_barrier();
      WEFT_UNROLL
      for (int k = 0; k < side / warps; ++k) loaded[k] = tile[warp + k * warps][lane];
    }
    WEFT_UNROLL
    for (int k = 0; k < side / warps; ++k) {
      const index_t j = at.col + (warp + k * warps);
      if (is_target(at.row + lane, j)) store(at.row + lane, j, loaded[k]);
    }
  }

  /// A whole tile off the diagonal needs no test for each element.
  bool copy_plain_tile(index_t top, index_t left) const {
    const index_t bottom = top + side - 1;
    const index_t right = left + side - 1;
    if (!is_target(bottom, left) || !is_target(top, right) || (top <= right && left <= bottom)) return false;
    const bool held = src.stored.holds(bottom, left) && src.stored.holds(top, right);
    const Matrix<const T> from = held ? src.stored : src.stored.transposed();
    if (!held && !(src.is_mirrored() && from.holds(bottom, left) && from.holds(top, right))) return false;
    const bool conjugate = held ? src.conjugated : src.mirror_is_conjugated();
    // Each cache line is used up at once: with a stride of a power of two, a tile's lines evict each other.
    Scratch scratch;
    const bool down = from.runs_down_columns();
    for (int line = 0; line < side; ++line) {
      const T* in = down ? &from(top, left + line) : &from(top + line, left);
      // A tile's lines are too short for the CPU's own prefetcher: ask for the next source, and for this target.
      prefetch_lines(in + side * from.row.step, bytes_of<T>(side));
      prefetch_lines(&dst(top, left + line), bytes_of<T>(side));
      if (down) {
        for (int k = 0; k < side; ++k) scratch.tile[line][k] = in[k * from.row.step];
      } else {
        for (int k = 0; k < side; ++k) scratch.tile[k][line] = in[k * from.col.step];
      }
    }
    const T factor = beta;
    for (int j = 0; j < side; ++j) {
      T* out = &dst(top, left + j);
      for (int i = 0; i < side; ++i) {
        const T value = conjugate_if(conjugate, scratch.tile[j][i]);
        out[i * dst.row.step] = factor == T(0) ? value : value + scaled(factor, out[i * dst.row.step]);
      }
    }
    return true;
  }

  void on_host(index_t strip) const {
    const index_t end_col = least(dst.cols, (strip + 1) * side);
    for (index_t top = strips.top(dst, strip); top < strips.bottom(dst, strip); top += side) {
      if (copy_plain_tile(top, strip * side)) continue;
      for (index_t j = strip * side; j < end_col; ++j) {
        const index_t end_row = least(top + side, dst.end_row(j));
        for (index_t i = greatest(top, dst.first_row(j)); i < end_row; ++i) store(i, j, load(i, j));
      }
    }
  }
};

}  // namespace

template <class Exec, class T>
void assign(const char* routine, const Exec& exec, const Operand<T>& src, T beta, const Matrix<T>& dst,
            Structure dst_structure) {
  if (dst.rows == 0 || dst.cols == 0) return;
  const Region region(region_label(routine, "assign"));
  using Kernel = AssignTiles<T>;
  const bool as_given = dst.runs_down_columns();
  const Matrix<T> target = as_given ? dst : dst.transposed();
  const Kernel kernel{as_given ? src : src.transposed(), beta, target, dst_structure == Structure::Hermitian,
                      Strips(target, Kernel::side, Kernel::side)};
  if constexpr (is_gpu<Exec>) {
    launch_teams("weft::blas::assign", exec, kernel.strips.tiles(), kernel);
  } else {
    // Strips in turn, which balances a triangle.
    const index_t threads =
        least(kernel.strips.count, host_threads(exec, kernel.strips.tiles() * Kernel::side * Kernel::side));
    host_tasks("weft::blas::assign", exec, threads, [&](index_t thread) {
      const Kernel local = kernel;
      for (index_t strip = thread; strip < local.strips.count; strip += threads) local.on_host(strip);
    });
  }
}

#define WEFT_INSTANTIATE(Exec, T) \
  template void assign(const char*, const Exec&, const Operand<T>&, T, const Matrix<T>&, Structure);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

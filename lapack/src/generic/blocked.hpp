#pragma once

// Cholesky's factor and the inverse that follows from it, in blocks, for full, packed and band storage. The matrix may
// be a stack.

#include <weft/lapack/detail/generic/cholesky.hpp>

#include "blas/src/generic/blocked_batch.hpp"

// NOLINTBEGIN(misc-no-recursion): each halves
namespace weft::lapack::detail {

template <class T, class Visit>
void for_each_matrix(OnMatrix<T>& task, const Visit& visit) {
  visit(task.a, Access::ReadAndWrite);
}

template <class T>
bool is_band(const Matrix<T>& a) {
  return a.diagonals() < a.rows;
}

/// Of the columns that one step takes, if it copies the panel under them.
template <class T>
index_t strip_width(const Matrix<T>& a) {
  /// A wider strip gains GEMM nothing. One of more than half of a band would be too much zeros.
  constexpr index_t widest_in_band = 256;
  constexpr index_t max_panel_bytes = index_t{40} << 20;
  const index_t most = max_panel_bytes / bytes_of<T>(max(1, a.below));
  const index_t wanted = is_band(a) ? min(widest_in_band, half_of(a.below)) : half_of(a.rows);
  return max(1, min(wanted, most < 128 ? most : most / 128 * 128));
}

/// Factors the leading block, solves for the panel under it, and takes that panel from the rest. `first` is the place
/// of `a` in the whole matrix. `leaves` has `takes(a)`, `run(a, first)` and `have_failed()`.
template <class Exec, class T, class Leaves>
void factor_in_blocks(Steps<Exec, T>& steps, Matrix<T> a, index_t first, const Leaves& leaves) {
  while (!leaves.takes(a)) {
    const index_t width = is_band(a) ? strip_width(a) : half_of(a.rows);
    const index_t rest = a.rows - width;
    const index_t height = min(rest, a.below);
    const Matrix<T> leading = a.block(0, 0, width, width);
    factor_in_blocks(steps, leading, first, leaves);
    if (!steps.is_planning() && leaves.have_failed()) return;

    // The corner of a band's panel is not stored. In a copy it holds zeros, which stay zeros.
    const Matrix<T> stored = a.block(width, 0, height, width);
    Matrix<T> panel = stored;
    if (!stored.is_dense()) {
      panel =
          staged_at(steps.temporary(a.stack.members * staged_size<T>(height, width)), height, width, a.stack.members);
      steps.copy(stored, panel);
    }
    steps.apply({Action::Solve, T(1), {leading.as_const(), Structure::General, is_complex<T>}, panel.transposed()});
    if (!stored.is_dense()) steps.copy(panel, stored);
    steps.subtract_gram({panel.as_const()}, a.block(width, width, height, height));

    a = a.block(width, width, rest, rest);
    first += width;
  }
  if (!steps.is_planning()) leaves.run(a, first);
}

/// The same for the first columns of a dense matrix, with all their rows. It needs no solves, and its products are as
/// large as they can be. `leaves` also has `takes_panel(a)`.
template <class Exec, class T, class Leaves>
void factor_in_panels(Steps<Exec, T>& steps, const Matrix<T>& a, index_t first, const Leaves& leaves) {
  if (leaves.takes_panel(a)) return steps.is_planning() ? void() : leaves.run(a, first);
  const index_t width = half_of(a.cols);
  const index_t rest = a.cols - width;
  factor_in_panels(steps, a.block(0, 0, a.rows, width), first, leaves);
  const Operand<T> beside{a.block(width, 0, rest, width).as_const()};
  steps.subtract_gram(beside, a.block(width, width, rest, rest));
  if (const index_t under = a.rows - a.cols; under > 0) {
    steps.multiply({T(-1),
                    {a.block(a.cols, 0, under, width).as_const()},
                    beside.adjoint(),
                    T(1),
                    a.block(a.cols, width, under, rest)});
  }
  factor_in_panels(steps, a.block(width, width, a.rows - width, rest), first + width, leaves);
}

/// A call sets `run` elements of a column.
template <class T>
struct SetIdentity {
  Matrix<T> x;
  index_t run;

  KOKKOS_FUNCTION void operator()(index_t k) const {
    const index_t line = k * run / x.rows;
    const index_t member = line / x.cols;
    const index_t first = k * run - line * x.rows;
    const index_t j = line - member * x.cols;
    for (index_t i = first; i < first + run; ++i) x.member(member)(i, j) = i == j ? 1 : 0;
  }
};

/// Takahashi's recurrence, from the last strip up. With W = L21 inverse(L11), the inverse Z has Z21 = -Z22 W and
/// Z11 = inverse(L11 L11^H) - W^H Z21. Those need only the part of Z22 that lies within the band. `taken` counts the
/// temporary elements that the caller still needs.
template <class Exec, class T>
void invert_in_blocks(Steps<Exec, T>& steps, const Matrix<T>& a, index_t leaf_order, index_t taken = 0) {
  const index_t members = a.stack.members;
  const auto temporary = [&](index_t& end, index_t rows, index_t cols) {
    const index_t start = std::exchange(end, end + members * staged_size<T>(rows, cols));
    return staged_at(steps.temporary(end) + start, rows, cols, members);
  };
  if (a.rows <= leaf_order && !is_band(a)) {
    const Matrix<T> x = temporary(taken, a.rows, a.rows);
    const index_t run = is_host<Exec> ? a.rows : 1;
    if (!steps.is_planning())
      for_each_index("weft::lapack::identity", steps.exec(), members * a.rows * a.rows / run, SetIdentity<T>{x, run},
                     run);
    steps.apply({Action::Solve, T(1), {a.as_const()}, x});
    const Operand<T> inverse{x.as_const()};
    return steps.multiply({T(1), inverse.adjoint(), inverse, T(0), a, Structure::Hermitian, false, true});
  }
  const index_t width = strip_width(a);
  for (index_t strip = ceil_div(a.rows, width) - 1; strip >= 0; --strip) {
    const Span own = part_of(a.rows, width, strip);
    const index_t height = min(a.rows - own.end, a.below);
    const Matrix<T> leading = a.block(own.first, own.first, own.size(), own.size());
    if (height == 0) {
      invert_in_blocks(steps, leading, leaf_order, taken);
      continue;
    }
    index_t end = taken;
    const Matrix<T> stored = a.block(own.end, own.first, height, own.size());
    const Matrix<T> w = temporary(end, height, own.size());
    steps.copy(stored, w);
    steps.apply({Action::Solve, T(1), {leading.as_const().transposed()}, w.transposed()});
    invert_in_blocks(steps, leading, leaf_order, end);
    const Matrix<T> z = stored.is_dense() && !stored.is_packed() ? stored : temporary(end, height, own.size());
    const Operand<T> trailing{a.block(own.end, own.end, height, height).as_const(), Structure::Hermitian};
    steps.multiply({T(-1), trailing, {w.as_const()}, T(0), z});
    if (z.data != stored.data) steps.copy(z, stored);
    steps.multiply({T(-1), Operand<T>{w.as_const()}.adjoint(), {z.as_const()}, T(1), leading, Structure::Hermitian});
  }
}

/// A call for each diagonal element of a stack of factors. A zero becomes a NaN, and the first NaN gives `info`.
template <class T>
struct FindFailure {
  Matrix<T> a;
  BatchPlan plan;

  KOKKOS_FUNCTION void operator()(index_t k) const {
    const index_t member = k / a.rows;
    const index_t i = k - member * a.rows;
    T& element = a.member(member)(i, i);
    const bool fails = !(Kokkos::abs(Kokkos::real(element)) > 0);
    if (fails || Kokkos::imag(element) != 0) element = fails ? not_a_number<T>() : real_part(element);
    if (!fails) return;
    auto* info = moved(static_cast<index_t*>(plan.results), plan.of_results(member));
    for (index_t known = Kokkos::atomic_load(info); known == 0 || known > i + 1;)
      known = Kokkos::atomic_compare_exchange(info, known, i + 1);
  }
};

struct ClearInfo {
  BatchPlan plan;
  KOKKOS_FUNCTION void operator()(index_t member) const { store_result<index_t>(plan, member, 0); }
};

template <class Exec, class T>
void find_failures(const Steps<Exec, T>& steps, const Matrix<T>& a, const BatchPlan& plan) {
  if (steps.is_planning()) return;
  for_each_index("weft::lapack::info::clear", steps.exec(), plan.size, ClearInfo{plan});
  for_each_index("weft::lapack::info", steps.exec(), plan.size * a.rows, FindFailure<T>{a, plan}, 8);
}

}  // namespace weft::lapack::detail
// NOLINTEND(misc-no-recursion)

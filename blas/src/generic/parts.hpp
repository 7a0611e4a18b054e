#pragma once

// A long band in parts. A substitution or a factorisation down a well-conditioned band forgets where it started. So the
// band is copied into overlapping slabs, which are solved as a batch, each as if no row came before it. A slab's first
// rows, its lead, serve only to forget that. Where its last k have not come to agree with the slab before it, longer
// slabs are tried, and at last the whole chain. The operands change only when one of those has succeeded.
//
// Each row then satisfies its equation with its own slab's earlier rows. Replacing those by the ones that are kept adds
// at most `seam_tolerance` to the backward error of substitution, which is (k + 2) u.

#include <Kokkos_BitManipulation.hpp>
#include <optional>
#include <weft/detail/exec/condition.hpp>

#include "blas/src/generic/batch.hpp"

namespace weft::blas::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto seam_tolerance(index_t k) {
  using Real = typename RealOf<T>::type;
  return static_cast<Real>(4 * (k + 2)) * Kokkos::Experimental::epsilon_v<Real>;
}

/// Slab s has the rows from s `own` on. The first one's lead is its own too, and the last ends with an identity.
struct Slabs {
  index_t lead;
  index_t own;
  index_t count;  // for each member

  KOKKOS_FUNCTION index_t order() const { return lead + own; }
};

/// The slabs to try, from the shortest on.
struct Rounds {
  static constexpr int most = 4;
  Slabs of[most];
  int count = 0;

  /// For `chains` bands of order n. Their memory fades by a bit in about `rows_for_bit` rows where they are well
  /// conditioned.
  template <class T, class Exec>
  static Rounds plan(const Exec& exec, index_t n, index_t k, index_t chains, double rows_for_bit) {
    /// A longer lead that fails must cost a small share of the whole chain, whose rows are faster.
    constexpr index_t min_later_slabs = 64;
    constexpr index_t growth = 8;
    const index_t wanted = is_host<Exec> ? growth * exec.concurrency() : exec.concurrency() / 32;
    const index_t even_share = n * chains / wanted;
    const auto digits = std::numeric_limits<typename RealOf<T>::type>::digits;
    index_t lead = round_up(max(2 * k + 1, static_cast<index_t>(rows_for_bit * (digits + 4))), 8);
    // A host has too few threads to hide a second round.
    if (is_host<Exec>) lead = max(lead, even_share / growth);
    index_t own = is_host<Exec> ? growth * lead : std::clamp(round_up(even_share, 8), lead / 2, 4 * lead);
    Rounds rounds;
    do {
      rounds.of[rounds.count++] = {lead, own, max(1, ceil_div(n - lead, own))};
      lead *= growth;
      own = 2 * lead;
    } while (!is_host<Exec> && rounds.count < most && (lead + own) * min_later_slabs <= n);
    return rounds;
  }

  index_t rows() const {
    index_t rows = 0;
    for (int r = 0; r < count; ++r) rows = max(rows, of[r].count * of[r].order());
    return rows;
  }
};

/// A lower band, whose rows depend on those before them, and the columns that it solves for. With none, the result
/// takes the band's place.
template <class T>
struct Chain {
  Operand<T> a;
  Matrix<T> result;
  index_t columns;
  BatchPlan plan;  // of those two
};

/// A round's slabs of all members, in workspace.
template <class T>
struct SlabStack {
  Slabs slabs;
  Matrix<T> a;
  Matrix<T> b;

  KOKKOS_FUNCTION SlabStack(const Chain<T>& chain, const Slabs& shape, T* workspace) : slabs(shape) {
    const index_t k = chain.a.stored.below;
    const index_t order = slabs.order();
    const index_t members = chain.plan.size * slabs.count;
    a = {workspace, order, order, {1}, {k}, k, 0, {members, order * (k + 1)}};
    b = full_matrix(workspace + members * a.stack.step, order, chain.columns, 1, order);
    b.stack = {members, order * chain.columns};
  }
};

/// Calls share a column of a band, so that a device's accesses are whole.
template <class Exec>
index_t calls_for_column(index_t k) {
  return is_host<Exec> ? 1 : static_cast<index_t>(std::bit_floor<std::uint64_t>(min(8, k + 1)));
}

template <class T>
struct CopyToSlabs {
  Chain<T> chain;
  SlabStack<T> stack;
  index_t lanes;

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const index_t column = call >> Kokkos::Experimental::countr_zero_builtin(static_cast<unsigned>(lanes));
    const index_t slab = column / stack.a.cols;
    const index_t own = column - slab * stack.a.cols;
    const index_t member = slab / stack.slabs.count;
    const index_t j = (slab - member * stack.slabs.count) * stack.slabs.own + own;
    const index_t n = chain.a.stored.rows;
    Operand<T> a = chain.a;
    a.stored.data = moved(a.stored.data, chain.plan.of_pointer[0](member));
    for (index_t d = call & (lanes - 1); d <= a.stored.below; d += lanes) {
      T& to = stack.a.data[column * (a.stored.below + 1) + d];
      if (d == 0) to = j < n ? a.diagonal(j) : T(1);
      if (d != 0) to = j + d < n ? conjugate_if(a.conjugated, a.stored(j + d, j)) : T(0);
    }
    for (index_t c = call & (lanes - 1); c < chain.columns; c += lanes)
      stack.b.member(slab)(own, c) = j < n ? *moved(&chain.result(j, c), chain.plan.of_pointer[1](member)) : T(0);
  }
};

/// `Seam::holds(stack, slab, r)` compares the slab with the one before it, for the r-th of k rows.
template <class T, class Seam>
struct CheckSeams {
  SlabStack<T> stack;
  const index_t* infos;  // of the slabs, or null
  int* failed;

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const index_t slab = call / (stack.a.below + 1);
    const index_t r = call - slab * (stack.a.below + 1);
    const bool holds = r == stack.a.below ? infos == nullptr || infos[slab] == 0
                                          : slab % stack.slabs.count == 0 || Seam::holds(stack, slab, r);
    if (!holds) Kokkos::atomic_store(failed, 1);
  }
};

/// Copies the results of the round that has succeeded, if one has.
template <class T>
struct KeepSlabs {
  Chain<T> chain;
  Rounds rounds;
  T* workspace;
  const int* failed;
  index_t lanes;

  KOKKOS_FUNCTION void operator()(index_t call) const {
    int round = 0;
    while (round < rounds.count && failed[round] != 0) ++round;
    if (round == rounds.count) return;
    const SlabStack<T> stack(chain, rounds.of[round], workspace);
    const auto [lead, own, count] = stack.slabs;
    const index_t n = chain.result.rows;
    const index_t column = call >> Kokkos::Experimental::countr_zero_builtin(static_cast<unsigned>(lanes));
    const index_t member = column / n;
    const index_t j = column - member * n;
    const index_t first = max(0, j - lead) / own;
    Matrix<T> result = chain.result;
    result.data = moved(result.data, chain.plan.of_pointer[1](member));
    for (index_t c = call & (lanes - 1); c < chain.columns; c += lanes)
      result(j, c) = stack.b.member(member * count + first)(j - first * own, c);
    if (chain.columns != 0) return;
    for (index_t i = j + (call & (lanes - 1)); i < result.end_row(j); i += lanes) {
      const index_t slab = i < (first + 1) * own + lead ? first : first + 1;
      result(i, j) = stack.a.member(member * count + slab)(i - slab * own, j - slab * own);
    }
    if (j == 0) store_result<index_t>(chain.plan, member, 0);
  }
};

struct ClearFlag {
  int* flags;
  KOKKOS_FUNCTION void operator()(index_t k) const { flags[k] = 0; }
};

/// `solve(stack, plan)` solves the slabs in place, and `serially()` the chain itself. Both launch only weft's kernels.
template <class Seam, class Exec, class T, class Solve, class Serially>
void run_in_parts(const Exec& exec, const Chain<T>& chain, const Rounds& rounds, const Solve& solve,
                  const Serially& serially) {
  const index_t k = chain.a.stored.below;
  const index_t members = chain.plan.size;
  const index_t slab_bytes = round_up(bytes_of<T>(members * rounds.rows() * (k + 1 + chain.columns)), Lease::alignment);
  std::optional<Lease> lease;
  try {
    lease.emplace(exec, Lease::alignment + slab_bytes + bytes_of<index_t>(members * rounds.of[0].count));
  } catch (const OutOfMemory&) {
    return serially();  // which needs no copy
  }
  int* failed = lease->as<int>();
  T* workspace = lease->as<T>(Lease::alignment);
  index_t* infos = chain.columns == 0 ? lease->as<index_t>(Lease::alignment + slab_bytes) : nullptr;
  const index_t lanes = calls_for_column<Exec>(k);
  const index_t weight = 8 + k + chain.columns;

  const auto run_round = [&](int round) {
    const SlabStack<T> stack(chain, rounds.of[round], workspace);
    const index_t slabs = stack.a.stack.members;
    for_each_index("weft::blas::parts::copy", exec, slabs * stack.a.cols * lanes, CopyToSlabs<T>{chain, stack, lanes},
                   weight);
    solve(stack, BatchPlan{slabs,
                           {{bytes_of<T>(stack.a.stack.step)}, {bytes_of<T>(stack.b.stack.step)}},
                           false,
                           infos,
                           {sizeof(index_t)}});
    for_each_index("weft::blas::parts::check", exec, slabs * (k + 1), CheckSeams<T, Seam>{stack, infos, failed + round},
                   weight);
  };
  for_each_index("weft::blas::parts::clear", exec, rounds.count, ClearFlag{failed});
  run_round(0);
  for (int round = 1; round < rounds.count; ++round) launch_if(exec, failed + round - 1, [&] { run_round(round); });
  launch_if(exec, failed + rounds.count - 1, serially);
  const index_t keeping = chain.columns == 0 ? lanes : 1;
  for_each_index("weft::blas::parts::keep", exec, members * chain.result.rows * keeping,
                 KeepSlabs<T>{chain, rounds, workspace, failed, keeping}, weight);
}

}  // namespace weft::blas::detail

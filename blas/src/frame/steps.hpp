#pragma once

// Cuts a product or a triangle into blocks, each for GEMM or for a kernel of weft's own.

#include "blas/src/frame/choose_block.hpp"
#include "blas/src/frame/split.hpp"

namespace weft::blas::detail {

/// C = beta C, as the reference BLAS does it when there is no product to add.
template <class Exec, class T>
void scale(const char* routine, const Exec& exec, T beta, const Matrix<T>& c,
           Structure structure = Structure::General) {
  const Operand<T> nothing{{nullptr, c.rows, c.cols, {1}, {1}, -1, -1}};
  if (beta != T(1)) assign(routine, exec, nothing, beta, c, structure);
}

template <class Exec, class T>
void Steps<Exec, T>::acquire(std::optional<Lease>& lease, std::optional<Lease>& of_verdict) {
  m_vendor_bytes = min(m_vendor_wish, (max_workspace_bytes - m_own_bytes) / vendor_alignment * vendor_alignment);
  const index_t others = m_vendor_bytes + m_temporary_bytes;
  const index_t least = others + m_own_bytes;
  index_t bytes = least;
  if (m_split_wish > m_own_bytes)
    bytes = max(least, min(others + m_split_wish, Lease::largest_within(workspace_limit(m_exec))));
  while (!lease) {
    try {
      lease.emplace(m_exec, bytes);
    } catch (const OutOfMemory&) {
      if (bytes == least) throw;
      bytes = max(least, Lease::largest_within(bytes / 2));
    }
  }
  m_own_bytes = bytes - others;
  m_workspace = lease->as<std::byte>();
  // Apart, since it outlasts the native steps of a block, which may take all of the rest.
  if (m_split_wish != 0) m_verdict = of_verdict.emplace(m_exec, sizeof(Verdict)).template as<Verdict>();
}

template <class Exec, class T>
template <class Block>
void Steps<Exec, T>::take(const char* path, const Block& block, index_t members) {
  const auto [a, b, c] = block.workspace();
  if (m_is_planning) {
    if constexpr (std::is_same_v<Block, GemmBlock<Exec, T>>) {
      if (m_vendor_wish == 0) m_vendor_wish = Block::prepare(m_routine, m_exec);
    }
    m_own_bytes = max(m_own_bytes, round_up(bytes_of<T>(members * (a + b + c)), Lease::alignment));
    return;
  }
  const auto at = [&](index_t offset, index_t size) {
    return size == 0 ? nullptr : reinterpret_cast<T*>(m_workspace + m_vendor_bytes) + members * offset;
  };
  const Region region(m_exec, m_routine, path);
  block.run(m_routine, m_exec,
            {{at(0, a), at(a, b), at(a + b, c)}, {m_workspace, static_cast<std::size_t>(m_vendor_bytes)}});
}

template <class Exec, class T>
void Steps<Exec, T>::run_product(const char* routine, const Exec& exec, const Matmul<T>& matmul) {
  Steps steps(routine, exec);
  steps.m_only_product = &matmul;
  steps.multiply(matmul);
  if (steps.is_planning()) steps.run_planned([&](Steps& planned) { planned.multiply(matmul); });
}

// NOLINTBEGIN(misc-no-recursion): each halves
/// If the members need too much workspace together, calls `visit(half)` for each half of them and returns true.
template <class T, class Visit>
bool halves_members(const Matmul<T>& p, const PerOperand<index_t>& needed, const Visit& visit) {
  if (p.members() == 1 || bytes_of<T>(p.members() * (needed.a + needed.b + needed.c)) <= max_workspace_bytes / 2)
    return false;
  visit(p.member(0, p.members() / 2));
  visit(p.member(p.members() / 2, p.members() - p.members() / 2));
  return true;
}

template <class Exec, class T>
void Steps<Exec, T>::multiply(const Matmul<T>& matmul) {
  if (matmul.a.has_structural_zeros()) return multiply_around_zeros(matmul);
  // Not each vendor's GEMM can obey a condition. These products are the corners of narrow bands.
  if (LaunchCondition::current() != nullptr)
    return take("generic", GenericLeaf<Exec, T>(matmul, Action::Multiply), matmul.members());
  const ArithmeticPath path = m_may_split ? choose_arithmetic(m_exec, matmul) : ArithmeticPath::Native;
  path == ArithmeticPath::Native ? multiply_natively(matmul, false) : multiply_split(label_of(path), matmul);
}

template <class Exec, class T>
void Steps<Exec, T>::multiply_split(const char* path, const Matmul<T>& matmul) {
  if (matmul.members() > 1) {
    for (index_t member = 0; member < matmul.members(); ++member) multiply_split(path, matmul.member(member, 1));
    return;
  }
  if (const Halving halve = halving_to_split(matmul); halve.any())
    return for_each_half(matmul, halve, [&](const Matmul<T>& part) { multiply(part); });
  Matmul<T> p = matmul;
  p.adds_adjoint = false;
  const SplitBlock<Exec, T> block(m_exec, p);
  if (m_is_planning) {
    m_own_bytes = max(m_own_bytes, round_up(block.workspace_bytes(0), vendor_alignment));
    m_split_wish =
        max(m_split_wish, round_up(block.workspace_bytes(std::numeric_limits<index_t>::max()), vendor_alignment));
    multiply_natively(p, true);
  } else {
    const Region region(m_exec, m_routine, path);
    block.run({m_workspace + m_vendor_bytes, static_cast<std::size_t>(m_own_bytes)}, m_verdict);
    launch_if(m_exec, &m_verdict->falls_back, [&] { multiply_natively(p, true); });
  }
  if (matmul.adds_adjoint) multiply_split(path, matmul.adjoint());
}

template <class Exec, class T>
void Steps<Exec, T>::multiply_natively(const Matmul<T>& matmul, bool is_conditional) {
  choose_matmul(Schedule<Exec>{}, m_exec, matmul, is_conditional, [&](MatmulPath path, const auto& block) {
    const PerOperand<index_t> needed = block.workspace();
    const Halving halve = halving_to_fit(matmul, needed, block.largest_triangle());
    const auto multiply_part = [&](const Matmul<T>& part) { multiply_natively(part, is_conditional); };
    if (halve.any()) return for_each_half(matmul, halve, multiply_part);
    if (halves_members(matmul, needed, multiply_part)) return;
    take(label_of(path), block, matmul.members());
    if (&matmul == m_only_product) run_planned([&](Steps& planned) { planned.take(label_of(path), block, 1); });
  });
}

template <class Exec, class T>
bool Steps<Exec, T>::take_leaf(const Matmul<T>& matmul, Action action) {
  return choose_leaf(Schedule<Exec>{}, m_exec, matmul, action, [&](LeafPath path, const auto& leaf) {
    // Only a leaf that works in place needs workspace.
    const auto take_half = [&](const Matmul<T>& part) { apply({action, part.alpha, part.a, part.c}); };
    if (!halves_members(matmul, leaf.workspace(), take_half)) take(label_of(path), leaf, matmul.members());
  });
}

/// A is a symmetric band, or else a corner of a band, and then beta is 1.
template <class Exec, class T>
void Steps<Exec, T>::multiply_around_zeros(const Matmul<T>& p) {
  const auto part = [&p](Span rows, Span terms, T beta) {
    Matmul<T> of_p = p.part(rows.first, rows.size(), 0, p.n(), terms.first, terms.size());
    of_p.beta = beta;
    return of_p;
  };
  const Matrix<const T>& a = p.a.stored;
  const Span rows{a.first_row(0), a.end_row(p.k() - 1)};
  const Span terms{a.first_col(0), a.end_col(p.m() - 1)};
  if (rows.size() <= 0 || terms.size() <= 0) return;
  if (rows.size() < p.m() || terms.size() < p.k()) return multiply(part(rows, terms, p.beta));

  if (take_leaf(p, Action::Multiply)) return;
  const Span halves_of_rows[] = {{0, half_of(p.m())}, {half_of(p.m()), p.m()}};
  const Span halves_of_terms[] = {{0, half_of(p.k())}, {half_of(p.k()), p.k()}};
  for (const int other : {0, 1}) {
    for (const int half : {0, 1}) {
      if (halves_of_rows[half].size() > 0 && halves_of_terms[half ^ other].size() > 0)
        multiply(part(halves_of_rows[half], halves_of_terms[half ^ other], other == 0 ? p.beta : T(1)));
    }
  }
}

/// The rows that come later in a substitution depend on the earlier ones, through one product.
template <class Exec, class T>
void Steps<Exec, T>::apply(const Triangular<T>& t) {
  if (take_leaf({t.alpha, t.a, {t.b.as_const()}, T(0), t.b}, t.action)) return;
  const bool solves = t.action == Action::Solve;
  if (solves && !is_planning()) scale(m_routine, m_exec, t.alpha, t.b);
  Span earlier{0, half_of(t.b.rows)};
  Span later{earlier.end, t.b.rows};
  if (!runs_forward(t.a)) std::swap(earlier, later);
  const auto of_a = [&](Span rows, Span cols, Structure structure) {
    return Operand<T>{t.a.stored.block(rows.first, cols.first, rows.size(), cols.size()), structure, t.a.conjugated};
  };
  const auto of_b = [&](Span rows) { return t.b.block(rows.first, 0, rows.size(), t.b.cols); };
  const auto apply_to = [&](Span rows) {
    apply({t.action, solves ? T(1) : t.alpha, of_a(rows, rows, t.a.structure), of_b(rows)});
  };
  apply_to(solves ? earlier : later);
  multiply({solves ? T(-1) : t.alpha,
            of_a(later, earlier, Structure::General),
            {of_b(earlier).as_const()},
            T(1),
            of_b(later)});
  apply_to(solves ? later : earlier);
}
// NOLINTEND(misc-no-recursion)

template <class Exec, class T>
void Steps<Exec, T>::subtract_gram(const Operand<T>& a, const Matrix<T>& c) {
  multiply({T(-1), a, a.adjoint(), T(1), c, Structure::Hermitian, false, true});
}

}  // namespace weft::blas::detail

#pragma once

// The host's leaf. A thread takes a few columns of B at a time, and each lies in a lane of its vectors.

#include "generic/leaf.hpp"

namespace weft::blas::detail {

template <class Exec, class T>
class Leaf<OnHost, Exec, T> {
 public:
  Leaf(const Exec& exec, const Matmul<T>& matmul, Action action);

  bool suits() const {
    /// A thread's columns then stay in the L1 cache, and A in the L2 cache.
    constexpr index_t usual_order = 256;
    /// Where each thread has columns, a larger leaf spares them barriers. Its columns stay in the L2 cache.
    constexpr index_t largest_order = 1024;
    constexpr index_t order_per_column = 4;
    return greatest(m_matmul.m(), m_matmul.k()) <=
           greatest(usual_order, least(largest_order, order_per_column * m_matmul.n()));
  }

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  const Matmul<T>& m_matmul;
  Action m_action;
  index_t m_threads;
};

}  // namespace weft::blas::detail

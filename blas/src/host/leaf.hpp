#pragma once

// The host's leaf. A thread takes a few columns of B at a time, and each lies in a lane of its vectors.

#include "blas/src/generic/matmul.hpp"

namespace weft::blas::detail {

template <class Exec, class T>
class PanelLeaf {
 public:
  PanelLeaf(const Exec& exec, const Matmul<T>& matmul, Action action);

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  const Matmul<T>& m_matmul;
  Action m_action;
  index_t m_threads;
};

}  // namespace weft::blas::detail

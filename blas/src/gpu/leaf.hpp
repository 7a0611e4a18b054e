#pragma once

// The GPU's leaves, each compiled in a file of its own. B may be C, and is for a solve.

#include "blas/src/generic/matmul.hpp"
#include "blas/src/gpu/row_block.hpp"

namespace weft::blas::detail {

/// One diagonal block in place, with a few lanes for each column.
template <class T>
struct ColumnsLeaf {
  const Matmul<T>& p;
  Action action;

  PerOperand<index_t> workspace() const { return {}; }
  void run(const char* routine, const Device& exec, const Buffers<T>& buffer) const;
};

/// Any matrix, with a team for each block of rows and group of columns.
template <class T>
struct BlocksLeaf {
  const Matmul<T>& p;
  Action action;

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Device& exec, const Buffers<T>& buffer) const;
};

}  // namespace weft::blas::detail

#pragma once

// The GPU's leaves, each compiled in a file of its own. B may be C, and is for a solve.

#include "blas/src/generic/matmul.hpp"
#include "blas/src/gpu/row_block.hpp"

namespace weft::blas::detail {

/// How many earlier values of its column a row of a `BandLeaf` may need.
inline constexpr int max_taps = 16;

template <class T>
index_t lag_of(const Operand<T>& a) {
  return a.is_symmetric() ? a.stored.diagonals() - 1 : 0;
}
template <class T>
index_t taps_of(const Operand<T>& a) {
  return a.stored.diagonals() - 1 + lag_of(a);
}

/// A narrow band, with a thread for each column.
template <class T>
struct BandLeaf {
  const Matmul<T>& p;
  Action action;

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Device& exec, const Buffers<T>& buffer) const;
};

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

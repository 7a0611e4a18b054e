#pragma once

// A small product on one of a host's threads. Its factors stay in the cache as they lie, so packing them would cost
// more than it gains.

#include "blas/src/generic/matmul.hpp"

namespace weft::blas::detail {

template <class Exec, class T>
class UnpackedBlock {
 public:
  explicit UnpackedBlock(const Matmul<T>& matmul) : m_matmul(matmul) {}

  /// Whether C fills a vector one way or the other, and one sum over all terms is accurate.
  bool is_valid() const;
  index_t largest_triangle() const { return m_matmul.m(); }

  /// For a factor that is symmetric or packed, or whose elements do not lie side by side for the vectors.
  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  const Matmul<T>& m_matmul;
};

}  // namespace weft::blas::detail

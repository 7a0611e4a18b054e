#pragma once

#include "generic/leaf.hpp"

namespace weft::blas::detail {

template <class Exec, class T>
class Leaf<OnGpu, Exec, T> {
 public:
  Leaf(const Exec& exec, const Matmul<T>& matmul, Action action);

  bool suits() const { return m_kernel != Kernel::None; }
  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  enum class Kernel { None, Band, Columns, Blocks };

  bool is_in_place() const { return m_matmul.b.stored.data == m_matmul.c.data; }

  const Matmul<T>& m_matmul;
  Action m_action;
  Kernel m_kernel = Kernel::None;
};

}  // namespace weft::blas::detail

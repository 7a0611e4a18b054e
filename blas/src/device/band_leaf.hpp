#pragma once

#include "blas/src/generic/matmul.hpp"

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

/// A narrow band, with a thread for each column. B may be C, and is for a solve.
template <class T>
struct BandLeaf {
  const Matmul<T>& p;
  Action action;

  bool is_valid() const {
    return (p.is_in_place() || p.a.is_symmetric()) && taps_of(p.a) <= max_taps && !p.c.is_packed() &&
           p.members() == 1 && workspace().b <= workspace_room<T>.b;
  }
  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Device& exec, const Buffers<T>& buffer) const;
};

}  // namespace weft::blas::detail

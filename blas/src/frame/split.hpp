#pragma once

// One block of a product from narrow pieces of its factors, if the guard finds that its data allows it.

#include "blas/src/generic/matmul.hpp"
#include "blas/src/generic/split/guard.hpp"

namespace weft::blas::detail {

enum class ArithmeticPath { HalfPieces, Residues, Native };
constexpr auto labels_of(ArithmeticPath /*any*/) { return std::array{"fp16 pieces", "int8 residues", "native"}; }

/// A is without structural zeros. The choice depends on the shape and the device alone, as the bits must.
template <class Exec, class T>
ArithmeticPath choose_arithmetic(const Exec& exec, const Matmul<T>& p);

/// Which extents are too long for one block. That does not depend on the workspace either.
template <class T>
Halving halving_to_split(const Matmul<T>& p);

/// What one call may take on this instance.
template <class Exec>
index_t workspace_limit(const Exec& exec);

template <class Exec, class T>
class SplitBlock {
 public:
  /// Of one member and one product.
  SplitBlock(const Exec& exec, const Matmul<T>& matmul);

  /// What it would use of `room` bytes, or else the least that it needs.
  index_t workspace_bytes(index_t room) const;

  /// If the guard fails the block, this sets the verdict's flag and leaves C alone.
  void run(std::span<std::byte> workspace, Verdict* verdict) const;

 private:
  template <class Visit>
  auto with_multiplier(std::span<std::byte> workspace, const Visit& visit) const;

  const Exec& m_exec;
  const Matmul<T>& m_matmul;
  bool m_has_own_kernel;
};

}  // namespace weft::blas::detail

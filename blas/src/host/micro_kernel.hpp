#pragma once

// The host's inner loop for level 3: a sum of outer products, which fills three quarters of the vector registers.

#include <utility>
#include <weft/detail/host/vector.hpp>
#include <weft/detail/host/writer.hpp>

namespace weft::blas::detail {

/// Complex sums, from the real sums of A's two parts times B's real parts and times its imaginary ones. A sign is -1
/// for a conjugated factor.
template <class Vector, class Real>
[[gnu::always_inline]] inline Vector joined(Vector by_real, Vector by_imaginary, Real sign_of_a, Real sign_of_b) {
  using Vectors = weft::detail::HostVector<Real>;
  return by_real * Vectors::pairs_of(1, sign_of_a) +
         Vectors::exchanged(by_imaginary) * Vectors::pairs_of(-sign_of_a * sign_of_b, sign_of_b);
}

template <class Real>
class MicroKernel {
  using Vector = typename weft::detail::HostVector<Real>::type;

 public:
  static constexpr int count = weft::detail::host_vector_bytes == 64 ? 8 : 4;
  static constexpr int vectors = weft::detail::host_register_bytes / weft::detail::host_vector_bytes * 3 / 4 / count;
  static constexpr int length = vectors * weft::detail::HostVector<Real>::lanes;
  using Sums = Real[count][length];

  /// Each term is `length` aligned numbers of `a` times `count` of `b`, whose terms are `StepOfB` apart. It also
  /// prefetches `Prefetched` numbers from `upcoming` on.
  template <int StepOfB, int Prefetched = 0>
  [[gnu::noinline]] static void multiply(const Real* a, const Real* b, index_t terms, bool adds, Sums& block,
                                         [[maybe_unused]] const Real* upcoming = nullptr) {
    // Two loops, since GCC unrolls no more than 16 steps, and only unrolled sums stay in registers.
    const auto for_each_sum = [](const auto& visit) {
      for (int col = 0; col < count; ++col) {
        for (int v = 0; v < vectors; ++v) visit(col, v);
      }
    };
    const auto stored = [&](int col, int v) -> Vector& { return reinterpret_cast<Vector*>(block[col])[v]; };
    Vector sums[count][vectors];
    for_each_sum([&](int col, int v) { sums[col][v] = Vector{}; });
    for (const Real* end = a + terms * length; a != end; a += length, b += StepOfB) {
      if constexpr (Prefetched != 0) weft::detail::prefetch_lines(std::exchange(upcoming, upcoming + Prefetched));
      Vector rows[vectors];
      for (int v = 0; v < vectors; ++v) rows[v] = weft::detail::in_register(reinterpret_cast<const Vector*>(a)[v]);
      for_each_sum([&](int col, int v) { sums[col][v] += rows[v] * b[col]; });
    }
    // Adding last keeps the error of a long sum small.
    if (adds) for_each_sum([&](int col, int v) { sums[col][v] += stored(col, v); });
    for_each_sum([&](int col, int v) { stored(col, v) = sums[col][v]; });
  }
};

}  // namespace weft::blas::detail

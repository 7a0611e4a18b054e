#pragma once

// One row of a leaf's panel, in the CPU's vectors. A complex number takes two lanes.

#include <array>
#include <weft/blas/detail/scalars.hpp>

#include "blas/src/host/micro_kernel.hpp"

namespace weft::blas::detail {

template <class T>
class PanelRow {
  using Real = typename RealOf<T>::type;
  using Kernel = MicroKernel<Real>;
  using Vectors = HostVector<Real>;
  using Lanes = typename Vectors::type;
  static constexpr int vectors = Kernel::vectors;
  static constexpr int in_vector = Vectors::lanes / parts_of<T>;

 public:
  static constexpr int width = Kernel::length / parts_of<T>;

  explicit PanelRow(Real value) {
    for (Lanes& lanes : m_lanes) lanes = value - Lanes{};
  }
  explicit PanelRow(const T* row) {
    for (int v = 0; v < vectors; ++v) m_lanes[v] = load_unaligned<Lanes>(row + v * in_vector);
  }

  void store(T* row) const {
    for (int v = 0; v < vectors; ++v) store_unaligned(row + v * in_vector, m_lanes[v]);
  }

  /// Becomes row r of the micro-kernel's sums. A complex row is two: of the real parts of A, and of the imaginary ones.
  void take_sums(const typename Kernel::Sums& block, index_t r) {
    for (int v = 0; v < vectors; ++v) {
      const auto part = [&](int p) { return load_unaligned<Lanes>(block[parts_of<T> * r + p] + v * Vectors::lanes); };
      m_lanes[v] = part(0);
      if constexpr (is_complex<T>) m_lanes[v] = joined(part(0), part(1), Real(1), Real(1));
    }
  }

  void operator+=(const PanelRow& other) {
    for (int v = 0; v < vectors; ++v) m_lanes[v] += other.m_lanes[v];
  }
  void operator-=(const PanelRow& other) {
    for (int v = 0; v < vectors; ++v) m_lanes[v] -= other.m_lanes[v];
  }

  void add_product(const T factor, const PanelRow& x) {
    for (int v = 0; v < vectors; ++v) {
      m_lanes[v] += Kokkos::real(factor) * x.m_lanes[v];
      if constexpr (is_complex<T>) m_lanes[v] += times_imaginary(factor.imag(), x.m_lanes[v]);
    }
  }

  /// A factor of 1 keeps each value, also a complex infinity.
  void scale(const T factor) {
    const Real imaginary = Kokkos::imag(factor);
    for (Lanes& lanes : m_lanes) {
      const Lanes product = Kokkos::real(factor) * lanes;
      lanes = imaginary == 0 ? product : product + times_imaginary(imaginary, lanes);
    }
  }

  /// Stores what `divide` gives.
  void store_quotient(const T divisor, T* row) {
    Real real = Kokkos::real(divisor);
    if (const Real imaginary = Kokkos::imag(divisor); imaginary != 0) {
      if (real == 0 || !is_moderate(divisor) || !are_moderate()) {
        store(row);
        for (int lane = 0; lane < width; ++lane) row[lane] = divide(row[lane], divisor);
        return;
      }
      scale(conjugate_if(true, divisor));
      real = real * real + imaginary * imaginary;
    }
    for (Lanes& lanes : m_lanes) lanes /= real;
    store(row);
  }

 private:
  static Lanes times_imaginary(Real factor, const Lanes& lanes) {
    return Vectors::pairs_of(-factor, factor) * Vectors::exchanged(lanes);
  }

  /// Or zero.
  bool are_moderate() const {
    decltype(Lanes{} < Lanes{}) is_extreme{};
    for (const Lanes& lanes : m_lanes) {
      const Lanes part = lanes < 0 ? -lanes : lanes;
      const Lanes size = part + Vectors::exchanged(part);
      is_extreme |= ~((size <= largest_moderate<Real>)&((size >= 1 / largest_moderate<Real>) | (size == 0)));
    }
    using Words = std::array<std::uint64_t, sizeof(Lanes) / 8>;
    return load_unaligned<Words>(&is_extreme) == Words{};
  }

  Lanes m_lanes[vectors];
};

}  // namespace weft::blas::detail

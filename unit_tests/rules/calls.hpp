#pragma once

// A call of each public routine that takes an execution space instance, and of some on more than one path.

#include <functional>
#include <vector>

#include "support/spaces.hpp"

namespace test {

enum class Allowance {
  None,
  Fence,      ///< it returns a value to the host
  Allocation  ///< that is its job
};

template <class Exec>
struct Call {
  std::string name;  ///< the routine, and then any words on the case
  std::function<void(const Exec&)> run;
  Allowance allowance = Allowance::None;
};

/// The calls read `in`, and write only to `out`. Both hold data that round.
template <class Exec>
struct Workbench {
  static constexpr index_t n = 700;
  using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft, Exec>;
  Matrix in{"in", n, n};
  Matrix out{"out", n, n};

  /// The last rows and columns of `out` have a dominant diagonal, and so a Cholesky factor.
  static constexpr index_t definite_order = 300;
  auto definite() const {
    const std::pair<index_t, index_t> last(n - definite_order, n);
    return Kokkos::subview(out, last, last);
  }
  // NOLINTNEXTLINE(readability-non-const-parameter): the View writes through it
  static auto diagonal(double* first, index_t step) {
    return Kokkos::View<double*, Kokkos::LayoutStride, Exec>(first, Kokkos::LayoutStride(definite_order, step));
  }

  static auto block(const Matrix& a, index_t rows, index_t cols) {
    return Kokkos::subview(a, std::pair<index_t, index_t>(0, rows), std::pair<index_t, index_t>(0, cols));
  }
  template <class T = double>
  static Kokkos::View<T*, Exec> flat(const Matrix& a, index_t size) {
    return Kokkos::View<T*, Exec>(reinterpret_cast<T*>(a.data()), size);
  }
};

template <class Exec>
std::vector<Call<Exec>> algorithm_calls(const Workbench<Exec>& bench);
template <class Exec>
std::vector<Call<Exec>> blas_calls(const Workbench<Exec>& bench);

}  // namespace test

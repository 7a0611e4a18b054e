// Implicit diffusion on a cubic grid, by tridiagonal solves along each axis in turn, with no transpose. The argument is
// the number of points on a side.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <weft/lapack/batched.hpp>
#include <weft/weft.hpp>

namespace lapack = weft::lapack;
using weft::index_t;
using Grid = Kokkos::View<double***, Kokkos::LayoutRight>;

/// The slowest mode with zeros beyond the faces. A solve along one axis only scales it.
KOKKOS_INLINE_FUNCTION double mode(index_t point, index_t n) {
  const auto wave = [n](index_t i) {
    return Kokkos::sin(Kokkos::numbers::pi * static_cast<double>(i + 1) / static_cast<double>(n + 1));
  };
  return wave(point / n / n) * wave(point / n % n) * wave(point % n);
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const index_t n = argc > 1 ? std::atoll(argv[1]) : 64;
  if (n < 1) return std::fputs("usage: implicit_diffusion [points on a side, 1 or more]\n", stderr), 2;
  constexpr double rate = 5;  // the diffusivity times the time step, over the square of the spacing
  constexpr int steps = 10;

  const Grid u("u", n, n, n);
  const Kokkos::RangePolicy<Kokkos::IndexType<index_t>> points(exec, 0, n * n * n);
  Kokkos::parallel_for(
      "start", points, KOKKOS_LAMBDA(index_t k) { u.data()[k] = mode(k, n); });

  // One matrix serves each line. A batch is B(b, i, j), with the axis of the solve in the middle.
  const Kokkos::View<double**> d("diagonal", 1, n), beside("beside it", 1, n);
  weft::fill(exec, d, 1 + 2 * rate);
  weft::fill(exec, beside, -rate);
  const Kokkos::View<double***, Kokkos::LayoutStride> along_x(u.data(), Kokkos::LayoutStride(n, n, n, n * n, n, 1));
  const Kokkos::View<double**, Kokkos::LayoutRight> along_z(u.data(), n * n, n);
  const Kokkos::View<index_t*> info_of_planes("info", n), info_of_lines("info", n * n);
  const auto step = [&] {
    lapack::batched::gtsv(exec, beside, d, beside, along_x, info_of_planes);
    lapack::batched::gtsv(exec, beside, d, beside, u, info_of_planes);
    lapack::batched::gtsv(exec, beside, d, beside, along_z, info_of_lines);
  };

  step();
  exec.fence();
  const Kokkos::Timer timer;
  for (int k = 1; k < steps; ++k) step();
  exec.fence();
  const double seconds = timer.seconds() / (steps - 1);

  const double decay =
      std::pow(1 + 2 * rate * (1 - std::cos(Kokkos::numbers::pi / static_cast<double>(n + 1))), -3 * steps);
  double error = 0;
  Kokkos::parallel_reduce(
      "error", points, KOKKOS_LAMBDA(index_t k, double& sum) { sum += Kokkos::abs(u.data()[k] / decay - mode(k, n)); },
      error);
  error /= static_cast<double>(u.size());
  std::printf("a step takes %.0f us; the mean error is %.1e\n", 1e6 * seconds, error);
  return error < 1e-12 ? 0 : 1;
}

// Smooths a noisy series of ten million points, with an error bar for each. The Whittaker smoother solves
// (I + lambda D' D) x = y, where D takes second differences. Read as a Bayesian model, the inverse of that band matrix
// is the covariance of x over that of the noise, and `pbtri` gives its diagonal.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <weft/weft.hpp>

namespace lapack = weft::lapack;
using weft::index_t;
using Vector = Kokkos::View<double*>;

constexpr double lambda = 200;
constexpr double noise = 0.1;

KOKKOS_INLINE_FUNCTION double signal(index_t i) { return Kokkos::sin(static_cast<double>(i) / 100); }

/// The variance far from both ends, as an integral over the frequencies.
double stationary_variance() {
  constexpr int steps = 1000;
  double sum = 0;
  for (int k = 0; k < steps; ++k) sum += 1 / (1 + 16 * lambda * std::pow(std::sin(M_PI * k / steps), 4));
  return noise * noise * sum / steps;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const index_t n = argc > 1 ? std::atol(argv[1]) : 10'000'000;
  const Kokkos::RangePolicy<Kokkos::IndexType<index_t>> points(exec, 0, n);
  constexpr auto lower = weft::blas::Uplo::Lower;

  const Vector x("series", n);
  const Kokkos::View<double**, Kokkos::LayoutLeft> band("band", 3, n);
  weft::fill_random(exec, x, weft::Normal<double>{0, noise}, {.seed = 1});
  Kokkos::parallel_for(
      points, KOKKOS_LAMBDA(index_t i) {
        // Row r of D has 1, -2 and 1 from column r on.
        const auto has_row = [n](index_t r) { return r >= 0 && r + 2 < n ? 1.0 : 0.0; };
        band(0, i) = 1 + lambda * (has_row(i) + 4 * has_row(i - 1) + has_row(i - 2));
        band(1, i) = -2 * lambda * (has_row(i) + has_row(i - 1));
        band(2, i) = lambda * has_row(i);
        x(i) += signal(i);
      });

  exec.fence();
  const Kokkos::Timer timer;
  if (lapack::pbtrf(exec, lower, 2, band) != 0) return 1;
  lapack::pbtrs(exec, lower, 2, band, x);
  if (lapack::pbtri(exec, lower, 2, band) != 0) return 1;
  const double seconds = timer.seconds();

  index_t covered = 0;
  Kokkos::parallel_reduce(
      points,
      KOKKOS_LAMBDA(index_t i, index_t & count) {
        count += Kokkos::abs(x(i) - signal(i)) <= 2 * noise * Kokkos::sqrt(band(0, i)) ? 1 : 0;
      },
      covered);
  double middle = 0;
  Kokkos::deep_copy(middle, Kokkos::subview(band, 0, n / 2));
  const double variance = noise * noise * middle;
  const double share = static_cast<double>(covered) / static_cast<double>(n);
  std::printf("smoothed in %.1f ms; the error bar is %.4f, and %.1f%% of the points are within two of the signal\n",
              1e3 * seconds, std::sqrt(variance), 100 * share);
  return share > 0.95 && std::abs(variance / stationary_variance() - 1) < 1e-10 ? 0 : 1;
}

// Correlated Gaussian samples from a packed Cholesky factor, and their covariance in packed storage.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <weft/weft.hpp>

namespace blas = weft::blas;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  constexpr int n = 16;
  constexpr int samples = 10'000;
  constexpr double rho = 0.8;  // the covariance of components i and j is rho^|i - j|
  constexpr blas::Uplo lower = blas::Uplo::Lower;

  const Kokkos::View<double*> factor("factor", blas::packed_size(n));
  const auto on_host = Kokkos::create_mirror(factor);
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i)
      on_host(blas::packed_index(lower, n, i, j)) = std::pow(rho, i - j) * (j == 0 ? 1 : std::sqrt(1 - rho * rho));
  }
  weft::copy(exec, on_host, factor);

  const Kokkos::View<double*> x("x", n);
  const Kokkos::View<double*> covariance("covariance", blas::packed_size(n));
  for (int sample = 0; sample < samples; ++sample) {
    weft::fill_random(exec, x, weft::Normal<double>{0, 1}, {.seed = 1, .stream = sample});
    blas::tpmv(exec, lower, blas::Op::NoTrans, blas::Diag::NonUnit, factor, x);
    blas::spr(exec, lower, 1.0 / samples, x, covariance);
  }

  weft::copy(exec, covariance, on_host);
  exec.fence();
  double worst = 0;
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i)
      worst = std::max(worst, std::abs(on_host(blas::packed_index(lower, n, i, j)) - std::pow(rho, i - j)));
  }
  std::printf("the sample covariance is within %.3f of the true one\n", worst);
  return worst < 5 * std::sqrt(2.0 / samples) ? 0 : 1;  // five standard errors
}

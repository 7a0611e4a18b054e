// Conjugate gradients on a symmetric band matrix: weft's sbmv beside KokkosKernels's level 1.

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <cmath>
#include <cstdio>
#include <weft/weft.hpp>

namespace blas = weft::blas;
using Vector = Kokkos::View<double*>;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  constexpr int n = 100'000;
  constexpr int k = 2;

  // Row d of the storage is diagonal d below the main one, which dominates.
  const Kokkos::View<double**> band("band", k + 1, n);
  weft::fill_random(exec, band, weft::Uniform<double>{-1, 1}, {.seed = 1});
  weft::fill(exec, Kokkos::subview(band, 0, Kokkos::ALL), 2 * k + 0.1);
  const auto multiply = [&](const Vector& in, const Vector& out) {
    blas::sbmv(exec, blas::Uplo::Lower, k, 1, band, in, 0, out);
  };

  const Vector solution("solution", n), x("x", n), r("r", n), p("p", n), q("q", n);
  weft::fill_random(exec, solution, weft::Normal<double>{0, 1}, {.seed = 2});
  multiply(solution, r);
  weft::copy(exec, r, p);

  int iterations = 0;
  for (double rr = KokkosBlas::dot(exec, r, r); rr > 1e-20 && iterations < 200; ++iterations) {
    multiply(p, q);
    const double step = rr / KokkosBlas::dot(exec, p, q);
    KokkosBlas::axpy(exec, step, p, x);
    KokkosBlas::axpy(exec, -step, q, r);
    const double next = KokkosBlas::dot(exec, r, r);
    KokkosBlas::axpby(exec, 1.0, r, next / rr, p);
    rr = next;
  }

  KokkosBlas::axpy(exec, -1.0, solution, x);
  const double error = std::sqrt(KokkosBlas::dot(exec, x, x));
  std::printf("the error is %.1e after %d iterations\n", error, iterations);
  return error < 1e-8 ? 0 : 1;
}

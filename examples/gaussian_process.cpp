// Gaussian-process regression with the covariance in packed storage. The argument is the number of observations.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <weft/weft.hpp>

namespace blas = weft::blas;
namespace lapack = weft::lapack;
using weft::index_t;
using Vector = Kokkos::View<double*>;
using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft>;

constexpr blas::Uplo lower = blas::Uplo::Lower;
constexpr double noise = 0.01;  // its variance

KOKKOS_INLINE_FUNCTION double covariance(double s, double t) { return Kokkos::exp(-0.5 * (s - t) * (s - t)); }

/// Of the observations with each other, and with the queries.
void build(const Kokkos::DefaultExecutionSpace& exec, const Vector& points, const Vector& queries, const Vector& packed,
           const Matrix& across) {
  const auto n = static_cast<index_t>(points.size());
  Kokkos::parallel_for(
      "covariance", Kokkos::RangePolicy<>(exec, 0, n), KOKKOS_LAMBDA(index_t i) {
        for (index_t j = 0; j <= i; ++j)
          packed(blas::packed_index(lower, n, i, j)) = covariance(points(i), points(j)) + (i == j ? noise : 0);
        for (std::size_t q = 0; q < queries.size(); ++q) across(i, q) = covariance(points(i), queries(q));
      });
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const index_t n = argc > 1 ? std::atoll(argv[1]) : 2000;
  constexpr int m = 4;
  if (n < 1) return std::fputs("usage: gaussian_process [observations, 1 or more]\n", stderr), 2;

  const Vector points("points", n), queries("queries", m), y("y", n), packed("covariance", blas::packed_size(n));
  const Matrix b("the covariance with the queries, and y", n, m + 1);
  const Matrix gram("gram", m + 1, m + 1), fit("fit", n, 2), norms("norms", 2, 2);
  const Kokkos::View<index_t, Kokkos::SharedHostPinnedSpace> info("info");
  const Kokkos::View<double, Kokkos::SharedHostPinnedSpace> log_determinant("log determinant");
  const auto column = [](const Matrix& a, int j) { return Kokkos::subview(a, Kokkos::ALL, j); };
  const auto gram_on_host = Kokkos::create_mirror(gram);
  const auto norms_on_host = Kokkos::create_mirror(norms);
  const auto queries_on_host = Kokkos::create_mirror(queries);
  const Kokkos::Timer timer;

  weft::fill_random(exec, points, weft::Uniform<double>{0, 20}, {.seed = 1});
  weft::fill_random(exec, queries, weft::Uniform<double>{0, 20}, {.seed = 2});
  build(exec, points, queries, packed, b);
  lapack::pptrf_async(exec, lower, packed, info);
  lapack::pp_logdet_async(exec, lower, packed, log_determinant);

  // The observations are a draw from the process itself.
  weft::fill_random(exec, y, weft::Normal<double>{0, 1}, {.seed = 3});
  blas::tpmv(exec, lower, blas::Op::NoTrans, blas::Diag::NonUnit, packed, y);
  weft::copy(exec, y, column(b, m));

  // b' inverse(K) b holds the predictions, what they take from the prior's variance, and y' inverse(K) y.
  blas::tpsm(exec, blas::Side::Left, lower, blas::Op::NoTrans, blas::Diag::NonUnit, 1, packed, b);
  blas::syrk(exec, lower, blas::Op::Trans, 1, b, 0, gram);

  // The residual of K w = y, with K built again in the factor's place.
  weft::broadcast(exec, Matrix(y.data(), n, 1), fit);
  lapack::pptrs(exec, lower, packed, y);
  build(exec, points, queries, packed, b);
  blas::spmv(exec, lower, -1, packed, y, 1, column(fit, 0));
  blas::syrk(exec, lower, blas::Op::Trans, 1, fit, 0, norms);

  weft::copy(exec, gram, gram_on_host);
  weft::copy(exec, norms, norms_on_host);
  weft::copy(exec, queries, queries_on_host);
  exec.fence();
  if (info() != 0)
    return std::fprintf(stderr, "minor %lld is not positive definite\n", static_cast<long long>(info())), 1;

  for (int q = 0; q < m; ++q)
    std::printf("f(%5.2f) = %6.3f +- %.3f\n", queries_on_host(q), gram_on_host(m, q),
                std::sqrt(1 - gram_on_host(q, q)));
  const double constant = static_cast<double>(n) * std::log(2 * Kokkos::numbers::pi);
  const double residual = std::sqrt(norms_on_host(0, 0) / norms_on_host(1, 1));
  std::printf("log-likelihood %.2f, relative residual %.1e, in %.2f s\n",
              -0.5 * (gram_on_host(m, m) + log_determinant() + constant), residual, timer.seconds());
  if (const auto [blocks, fell_back] = blas::split_counts(); blocks != 0)
    std::printf("%lld of %lld large blocks needed native arithmetic\n", static_cast<long long>(fell_back),
                static_cast<long long>(blocks));
  return residual < 1e-9 ? 0 : 1;
}

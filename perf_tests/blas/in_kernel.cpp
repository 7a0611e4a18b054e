// The forms for one thread beside loops that a user would write: a packed Cholesky and its solve for each record.

#include <weft/lapack/in_kernel.hpp>

#include "blas/operands.hpp"

namespace perf {
namespace {

template <int N, bool ByWeft, class View>
struct FactorAndSolve {
  static constexpr int length = N * (N + 1) / 2;
  View matrices;
  View vectors;

  KOKKOS_FUNCTION void operator()(index_t b) const {
    double a[length];
    double x[N];
    for (int k = 0; k < length; ++k) a[k] = matrices(b, k);
    for (int i = 0; i < N; ++i) x[i] = vectors(b, i);
    if constexpr (ByWeft) {
      if (weft::lapack::pptrf(weft::seq, Uplo::Lower, a) != 0) return;
      weft::lapack::pptrs(weft::seq, Uplo::Lower, a, x);
    } else {
      if (!by_hand(a, x)) return;
    }
    for (int i = 0; i < N; ++i) vectors(b, i) = x[i];
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool by_hand(double (&a)[length], double (&x)[N]) {
    const auto at = [&](int i, int j) -> double& { return a[i + j * (2 * N - j - 1) / 2]; };
    WEFT_UNROLL
    for (int j = 0; j < N; ++j) {
      WEFT_UNROLL
      for (int k = 0; k < j; ++k) {
        for (int i = j; i < N; ++i) at(i, j) -= at(i, k) * at(j, k);
        x[j] -= at(j, k) * x[k];
      }
      if (!(at(j, j) > 0)) return false;
      at(j, j) = Kokkos::sqrt(at(j, j));
      for (int i = j + 1; i < N; ++i) at(i, j) /= at(j, j);
      x[j] /= at(j, j);
    }
    WEFT_UNROLL
    for (int j = N - 1; j >= 0; --j) {
      for (int i = j + 1; i < N; ++i) x[j] -= at(i, j) * x[i];
      x[j] /= at(j, j);
    }
    return true;
  }
};

template <int N, class Exec>
void run_in_kernel_on(Contest& contest, index_t members) {
  using View = Kokkos::View<double**, Kokkos::LayoutLeft, Exec>;
  const Placed<Exec, double> a(contest, members, blas::packed_size(N));
  const Placed<Exec, double> x(contest, members, N);
  const View matrices(a.randomized(1, 0.5 / N).view.data(), members, blas::packed_size(N));
  const View vectors(x.randomized(2).view.data(), members, N);
  for (index_t i = 0; i < N; ++i)
    weft::fill(Exec(), Kokkos::subview(matrices, Kokkos::ALL, blas::packed_index(Uplo::Lower, N, i, i)), 1.5);
  run_and_compare<Exec, double>(
      contest, contest.backend().copy, static_cast<double>(sizeof(double) * (matrices.size() + 2 * vectors.size())),
      {kokkos_loop<Exec>("weft", members, FactorAndSolve<N, true, View>{matrices, vectors}),
       kokkos_loop<Exec>("by hand", members, FactorAndSolve<N, false, View>{matrices, vectors})},
      x.elements, N);
}

}  // namespace

void run_in_kernel(Contest& contest, index_t order, index_t members) {
  on_backend(contest.backend(), [&]<class Exec>(const Exec& /*exec*/) {
    order == 3 ? run_in_kernel_on<3, Exec>(contest, members) : run_in_kernel_on<6, Exec>(contest, members);
  });
}

}  // namespace perf

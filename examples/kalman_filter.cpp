// A Kalman filter's update of a million tracks. Each has five parameters with a packed covariance, and a hit that
// measures the first two. The argument is the number of tracks.

#include <cstdio>
#include <cstdlib>
#include <weft/blas/in_kernel.hpp>
#include <weft/lapack/in_kernel.hpp>
#include <weft/weft.hpp>

namespace blas = weft::blas;
namespace lapack = weft::lapack;
using blas::Op;
using weft::index_t;

constexpr blas::Uplo lower = blas::Uplo::Lower;

struct Track {
  double state[5];
  double cov[blas::packed_size(5)];
  double hit[2];
  double chi2;
};
WEFT_RECORD(Track, state, cov, hit, chi2);

/// The covariance becomes I + v v' for v of ones.
struct Start {
  KOKKOS_FUNCTION void operator()(index_t /*i*/, weft::Row<Track> track) const {
    const double identity[5][5] = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}, {0, 0, 0, 0, 1}};
    const double ones[5] = {1, 1, 1, 1, 1};
    blas::pack(weft::seq, lower, identity, track.cov);
    blas::spr(weft::seq, lower, 1, ones, track.cov);
  }
};

struct Update {
  KOKKOS_FUNCTION void operator()(index_t /*i*/, Track& track) const {
    const double h[2][5] = {{1}, {0, 1}};
    double s[2][2] = {{0.01, 0}, {0, 0.01}};  // the covariance of a hit, and then of the residual
    double gain[2][5];
    double residual[2] = {track.hit[0], track.hit[1]};
    blas::gemv(weft::seq, Op::NoTrans, -1, h, track.state, 1, residual);
    blas::spmm(weft::seq, blas::Side::Right, lower, 1, track.cov, h, 0, gain);
    blas::gemmt(weft::seq, lower, Op::NoTrans, Op::Trans, 1, gain, h, 1, s);
    if (lapack::potrf(weft::seq, lower, s) != 0) return;

    // With both multiplied by the inverse of that factor, the update keeps the covariance symmetric.
    blas::trsm(weft::seq, blas::Side::Left, lower, Op::NoTrans, blas::Diag::NonUnit, 1, s, gain);
    blas::trsv(weft::seq, lower, Op::NoTrans, blas::Diag::NonUnit, s, residual);
    blas::gemv(weft::seq, Op::Trans, 1, gain, residual, 1, track.state);
    blas::sprk(weft::seq, lower, Op::Trans, -1, gain, 1, track.cov);
    track.chi2 += residual[0] * residual[0] + residual[1] * residual[1];
  }
};

/// After m equal hits z, the sum of the two measured parameters is that of z times 3 m / (3 m + 0.01).
struct IsOff {
  double share;

  KOKKOS_FUNCTION bool operator()(weft::Row<const Track> track) const {
    return !(Kokkos::abs(track.state[0] + track.state[1] - share * (track.hit[0] + track.hit[1])) < 1e-10);
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const index_t n = argc > 1 ? std::atoll(argv[1]) : 1'000'000;
  if (n < 1) return std::fputs("usage: kalman_filter [tracks, 1 or more]\n", stderr), 2;

  const weft::Records<Track, weft::SoA> tracks("tracks", n);
  weft::fill_random(exec, weft::field<&Track::hit>(tracks), weft::Normal<double>{0, 1}, {.seed = 1});
  weft::for_each("start", exec, tracks, Start{});
  weft::for_each("update", exec, tracks, Update{});
  exec.fence();

  constexpr int updates = 10;
  const Kokkos::Timer timer;
  for (int k = 1; k < updates; ++k) weft::for_each("update", exec, tracks, Update{});
  exec.fence();
  const double seconds = timer.seconds() / (updates - 1);

  const index_t wrong = weft::count_if(exec, tracks, IsOff{3 * updates / (3 * updates + 0.01)});
  std::printf("an update of %lld tracks takes %.0f us; %lld are wrong\n", static_cast<long long>(n), 1e6 * seconds,
              static_cast<long long>(wrong));
  return wrong == 0 ? 0 : 1;
}

#include <weft/weft.hpp>

struct Particle {
  double x, y, z;
  int cell;
};
WEFT_RECORD(Particle, x, y, z, cell);

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const weft::Records<Particle, weft::SoA> p("particles", 1000);  // or weft::AoS, or weft::AoSoA<32>
  const auto xyz = weft::fields<&Particle::x, &Particle::y, &Particle::z>(p);
  weft::fill_random(exec, xyz, weft::Uniform<double>{1, 2}, weft::Rng{.seed = 7});

  namespace blas = weft::blas;  // x = L x, for a packed triangle L of ones
  const Kokkos::View<double*> packed("L", blas::packed_size(1000)), x("x", 1000);
  weft::fill(exec, packed, 1);
  weft::fill(exec, x, 1);
  blas::tpmv(exec, blas::Uplo::Lower, blas::Op::NoTrans, blas::Diag::NonUnit, packed, x);

  return weft::find(exec, x, 500.0) == 499 ? 0 : 1;
}

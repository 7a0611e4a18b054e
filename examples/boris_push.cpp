// Charged particles gyrate in a magnetic field, while an electric field drives them into a wall that absorbs them.

#include <cstdio>
#include <weft/weft.hpp>

using Layout = weft::SoA;  // or weft::AoS, or weft::AoSoA<32>

struct Particle {
  double x, y, z;
  double vx, vy, vz;
  int id;
};
WEFT_RECORD(Particle, x, y, z, vx, vy, vz, id);

using Particles = weft::Records<Particle, Layout>;
using Vector = Kokkos::Array<double, 3>;

// Both fields lie along z, and include the ratio of charge to mass.
constexpr double electric = 0.5;
constexpr double magnetic = 3;
constexpr double wall = 1;
constexpr double dt = 0.01;
constexpr int steps = 100;

KOKKOS_FUNCTION void push(const weft::Row<Particle>& p) {
  const Vector t{0, 0, magnetic * dt / 2};
  const Vector s{0, 0, 2 * t[2] / (1 + t[2] * t[2])};
  const Vector before{p.vx, p.vy, p.vz + electric * dt / 2};
  const Vector half = weft::cross(before, t);
  const Vector turn = weft::cross(Vector{before[0] + half[0], before[1] + half[1], before[2] + half[2]}, s);
  p.vx = before[0] + turn[0];
  p.vy = before[1] + turn[1];
  p.vz = before[2] + turn[2] + electric * dt / 2;
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const Particles start("start", 100'000);
  weft::fill_random(exec, weft::fields<&Particle::vx, &Particle::vy, &Particle::vz>(start), weft::Uniform<double>{0, 1},
                    {.seed = 1});
  weft::for_each(
      "number", exec, start, KOKKOS_LAMBDA(weft::index_t i, weft::Row<Particle> p) { p.id = static_cast<int>(i); });

  Particles live("live", start.size());
  weft::copy(exec, start, live);
  for (int step = 0; step < steps; ++step) {
    weft::for_each(
        "push", exec, live, KOKKOS_LAMBDA(weft::index_t, weft::Row<Particle> p) { push(p); });
    const auto is_absorbed = KOKKOS_LAMBDA(weft::Row<const Particle> p) { return p.z > wall; };
    live = weft::subrange(live, 0, weft::remove_if(exec, live, is_absorbed));
  }

  // The motion along z has a closed form, and the speed across it is constant.
  const auto will_survive = KOKKOS_LAMBDA(weft::Row<const Particle> p) {
    return steps * dt * (p.vz + electric * dt * (steps + 1) / 2) <= wall;
  };
  const auto kept_its_speed = KOKKOS_LAMBDA(weft::Row<const Particle> p) {
    return Kokkos::abs(Kokkos::hypot(p.vx, p.vy) - Kokkos::hypot(start[p.id].vx, start[p.id].vy)) < 1e-12;
  };
  std::printf("%ld of %ld particles survive\n", live.size(), start.size());
  return live.size() == weft::count_if(exec, start, will_survive) && weft::all_of(exec, live, kept_its_speed) ? 0 : 1;
}

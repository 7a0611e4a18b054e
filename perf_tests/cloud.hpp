#pragma once

// Particles in a periodic unit box, for the benchmarks of meshes and of neighbours.

#include <weft/mesh.hpp>
#include <weft/sort.hpp>

#include "particle_data.hpp"
#include "survey/tensor.hpp"

namespace perf {

struct Cloud {
  index_t n;
  index_t cells;  ///< along each axis
  Pattern pattern;
  /// Half the particles then lie in 8 blobs, whose centres are several times as dense as the mean.
  bool is_clustered = false;

  std::string name() const { return text(is_clustered ? "clustered, " : "", name_of(pattern)); }

  template <class Real, int D>
  weft::Mesh<Real, D> mesh() const {
    weft::Domain<Real, D> domain;
    for (int a = 0; a < D; ++a) domain.upper[a] = 1, domain.periodic[a] = true;
    return {domain, weft::Vec<index_t, D>() + cells};
  }
};

template <class Real, int D, class X>
struct PlaceParticle {
  Cloud cloud;
  weft::Mesh<Real, D> mesh;
  X x;
  int* keys;  ///< null once they are sorted, to move each by up to a tenth of a cell

  KOKKOS_FUNCTION void operator()(index_t i) const {
    weft::Vec<Real, D> at;
    for (int a = 0; a < D; ++a) {
      const auto uniform = [&](int seed, index_t k) {
        return weft::draw(weft::Uniform<Real>{}, {.seed = seed}, k * D + a);
      };
      if (keys == nullptr) {
        at[a] = x(i, a) + (uniform(4, i) - Real(0.5)) * mesh.spacing(a) / 5;
      } else if (cloud.is_clustered && i % 2 == 0) {
        at[a] =
            uniform(5, i / 2 % 8) + weft::draw(weft::Normal<Real>{0, Real(0.01 * D * D / 2)}, {.seed = 6}, i * D + a);
      } else {
        at[a] = uniform(7, i);
      }
    }
    at = mesh.domain().wrap(at);
    for (int a = 0; a < D; ++a) x(i, a) = at[a];
    if (keys != nullptr) keys[i] = static_cast<int>(mesh.cell(at));
  }
};

template <class Exec, class Real, int D, class X>
void place(Contest& contest, const Cloud& cloud, const X& x) {
  const auto keys = array_in<Exec, int>(contest, cloud.n);
  const auto run = [&](int* to) {  // NOLINT(readability-non-const-parameter): the kernel writes it
    Kokkos::parallel_for(Range<Exec>(0, cloud.n), PlaceParticle<Real, D, X>{cloud, cloud.mesh<Real, D>(), x, to});
  };
  run(keys.data());
  if (cloud.pattern != Pattern::Random) weft::sort_by_key(Exec(), keys, x);
  if (cloud.pattern == Pattern::NearlySorted) run(nullptr);
}

template <class Exec, class Real, int D>
auto positions_in(Contest& contest, const Cloud& cloud) {
  const Kokkos::View<Real* [D], Left, Exec> x(contest.memory<Real>(D * cloud.n), cloud.n);
  place<Exec, Real, D>(contest, cloud, x);
  return x;
}

/// A family of `Run::run<Exec, Real, D>(contest, cloud)`. A cell has from `fewest` to `most` particles, and each
/// particle takes `bytes_each`.
template <class Run>
Family family_in_space(const std::string& name, Goal on_gpu, double bytes_each, double fewest, double most,
                       std::initializer_list<Pattern> patterns) {
  const auto run = [=, patterns = std::vector(patterns)](Dice& dice, Contest& contest) {
    const index_t n = dice.extent(1024, dice.max_bytes() / bytes_each);
    const double cells = static_cast<double>(n) / dice.log_uniform(fewest, most);
    Cloud cloud{n, 0, patterns[dice.below(std::ssize(patterns))], dice.one_in(3)};
    return dice.with_one_of<float, double>([&]<class Real>(Real /*scalar*/) {
      return dice.with_one_of<weft::Vec<Real, 1>, weft::Vec<Real, 2>, weft::Vec<Real, 3>>(
          [&]<int D>(weft::Vec<Real, D> /*point*/) {
            cloud.cells = std::clamp<index_t>(std::lround(std::pow(cells, 1.0 / D)), 4, 1 << 20);
            on_backend(contest.backend(),
                       [&]<class Exec>(const Exec& /*exec*/) { Run::template run<Exec, Real, D>(contest, cloud); });
            return text(type_text<Real>(), ' ', n, " in ", cloud.cells, '^', D, ", ", cloud.name());
          });
    });
  };
  return {name, on_gpu, 36, run};
}

}  // namespace perf

#pragma once

#include <Kokkos_Random.hpp>

#include "common.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <curand.h>
#endif

namespace perf {

#ifdef KOKKOS_ENABLE_CUDA
template <class T>
Entrant curand_entrant(T* out, index_t n, bool normal) {
  curandGenerator_t raw = nullptr;
  must_succeed(curandCreateGenerator(&raw, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  const std::shared_ptr<curandGenerator_st> generator(raw, curandDestroyGenerator);
  must_succeed(curandSetStream(raw, Kokkos::Cuda().cuda_stream()));
  return {"cuRAND", [=] {
            if constexpr (std::is_same_v<T, float>) {
              must_succeed(normal ? curandGenerateNormal(generator.get(), out, n, 0, 1)
                                  : curandGenerateUniform(generator.get(), out, n));
            } else {
              must_succeed(normal ? curandGenerateNormalDouble(generator.get(), out, n, 0, 1)
                                  : curandGenerateUniformDouble(generator.get(), out, n));
            }
          }};
}
#endif

/// Kokkos has no fill of normal values, but its generators make them.
template <class Pool, class T>
struct PoolNormals {
  static constexpr index_t per_call = 1024;
  Pool pool;
  T* out;
  index_t n;

  KOKKOS_FUNCTION void operator()(index_t call) const {
    auto generator = pool.get_state();
    for (index_t i = call * per_call; i < Kokkos::min(n, (call + 1) * per_call); ++i) out[i] = generator.normal();
    pool.free_state(generator);
  }
};

/// They fill `n` elements in the order of memory, whatever weft's layout is.
template <class Exec, class T, class Distribution>
void add_random_peers(std::vector<Entrant>& entrants, T* out, index_t n, const Distribution& /*distribution*/) {
  constexpr bool normal = std::is_same_v<Distribution, weft::Normal<T>>;
  using Pool = Kokkos::Random_XorShift64_Pool<Exec>;
  if constexpr (!normal) {
    const Kokkos::View<T*, Exec> flat(out, n);
    entrants.push_back({"Kokkos", [flat, pool = Pool(1)] { Kokkos::fill_random(Exec(), flat, pool, T(0), T(100)); }});
  } else if constexpr (!on_gpu<Exec>) {
    using Normals = PoolNormals<Pool, T>;
    entrants.push_back(kokkos_loop<Exec>("Kokkos", n / Normals::per_call + 1, Normals{Pool(1), out, n}));
  }
#ifdef KOKKOS_ENABLE_CUDA
  // cuRAND makes normal values in pairs.
  if constexpr (on_gpu<Exec> && std::is_floating_point_v<T>) entrants.push_back(curand_entrant(out, n / 2 * 2, normal));
#endif
}

}  // namespace perf

#pragma once

#include <bit>
#include <weft/fill.hpp>
#include <weft/random.hpp>

#include "rules/calls.hpp"
#include "support/sample.hpp"

namespace test {

/// All calls, on an instance and on data of their own.
template <class Exec>
class Caller {
 public:
  Caller() {
    Kokkos::fence();
    weft::fill_random(*m_instance, m_bench.in, weft::Uniform<double>{-1, 1}, {.seed = 1});
    exec().fence();
    m_calls = algorithm_calls(m_bench);
#ifdef WEFT_TEST_BLAS
    for (const Call<Exec>& call : blas_calls(m_bench)) m_calls.push_back(call);
#endif
  }

  const Exec& exec() const { return *m_instance; }
  const std::vector<Call<Exec>>& calls() const { return m_calls; }

  void restart() const {
    weft::fill_random(exec(), m_bench.out, weft::Uniform<double>{-1, 1}, {.seed = 2});
    weft::fill(exec(), m_bench.diagonal(m_bench.definite().data(), m_bench.n + 1), m_bench.definite_order);
  }

  std::vector<std::uint64_t> output_bits() const {
    std::vector<std::uint64_t> bits(m_bench.out.size());
    if constexpr (weft::detail::is_host<Exec>) {
      // Kokkos's copy is a kernel, which on Threads only the first thread may launch.
      std::memcpy(bits.data(), m_bench.out.data(), bits.size() * sizeof(double));
    } else {
      Kokkos::deep_copy(exec(), Kokkos::View<std::uint64_t*, Kokkos::HostSpace>(bits.data(), bits.size()),
                        Workbench<Exec>::template flat<std::uint64_t>(m_bench.out, static_cast<index_t>(bits.size())));
      exec().fence();
    }
    return bits;
  }

  std::vector<std::uint64_t> result_of(const Call<Exec>& call) const {
    restart();
    call.run(exec());
    return output_bits();
  }

 private:
  OwnInstance<Exec> m_instance;
  Workbench<Exec> m_bench;
  std::vector<Call<Exec>> m_calls;
};

/// For results that another order of the sums may have given.
inline testing::AssertionResult nearly_same(std::vector<std::uint64_t> bits,
                                            const std::vector<std::uint64_t>& expected) {
  for (std::size_t k = 0; k < bits.size(); ++k) {
    const auto value = std::bit_cast<double>(expected[k]);
    const bool is_near = std::abs(std::bit_cast<double>(bits[k]) - value) < 1e-9 * (1 + std::abs(value));
    if (is_near && std::isnormal(value)) bits[k] = expected[k];
  }
  return same_values(bits, expected);
}

}  // namespace test

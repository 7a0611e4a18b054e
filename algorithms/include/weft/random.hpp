#pragma once

#include <weft/detail/base/abort.hpp>
#include <weft/detail/base/checks.hpp>
#include <weft/detail/random/frame.hpp>
#include <weft/distributions.hpp>

namespace weft {

namespace detail {

template <class Distribution>
KOKKOS_FUNCTION auto random_sequence([[maybe_unused]] const char* routine, const Distribution& distribution,
                                     const Rng& rng) {
  if (const char* fault = Sampler<Distribution>::fault(distribution)) {
    KOKKOS_IF_ON_HOST((refuse(routine, fault);))
    KOKKOS_IF_ON_DEVICE((weft::detail::abort_with(fault);))
  }
  return RandomSequence<Distribution>{Sampler<Distribution>(distribution), rng};
}

}  // namespace detail

/// The value that `fill_random` puts at row-major index `index`, on the host or in a kernel.
template <class Distribution>
KOKKOS_FUNCTION auto draw(const Distribution& distribution, const Rng& rng, index_t index) {
  return detail::random_sequence("draw", distribution, rng)[index];
}

/// Fills a View of any rank. An element's value depends only on the distribution, `rng` and its row-major index, so it
/// is the same in each layout, on each back end and with any number of threads.
template <detail::ExecutionSpace Exec, detail::ViewLike Out, class Distribution>
void fill_random(const Exec& exec, const Out& out, const Distribution& distribution, const Rng& rng) {
  detail::require_reachable<Exec, Out>();
  detail::require_writable<Out>();
  const auto sequence = detail::random_sequence("fill_random", distribution, rng);
  static_assert(std::is_same_v<typename Distribution::value_type, detail::value_of<Out>>,
                "weft: the distribution and the View must have one value type");
  detail::require_disjoint("fill_random", out);
  if constexpr (detail::KokkosView<Out>) {
    if (out.size() == 0) return;
    detail::fill_random_nest(detail::Schedule<Exec>{}, exec, sequence, out.data(),
                             detail::random_nest(detail::box_of(out)));
  } else {
    detail::fill_random_fields(detail::Schedule<Exec>{}, exec, sequence, out);
  }
}

WEFT_USAGE(draw, "a distribution, an Rng and an index");
WEFT_USAGE(fill_random, "an execution space instance, a View, a distribution and an Rng");

}  // namespace weft

#pragma once

#include <weft/detail/checks.hpp>
#include <weft/detail/elementwise.hpp>
#include <weft/detail/random_fill_gpu.hpp>
#include <weft/detail/random_fill_host.hpp>
#include <weft/distributions.hpp>

namespace weft {

namespace detail {

template <class Distribution>
KOKKOS_FUNCTION RandomSequence<Distribution> random_sequence([[maybe_unused]] const char* routine,
                                                             const Distribution& distribution, const Rng& rng) {
  if (const char* fault = Sampler<Distribution>::fault(distribution)) {
    KOKKOS_IF_ON_HOST((refuse(routine, fault);))
    KOKKOS_IF_ON_DEVICE((Kokkos::abort(fault);))
  }
  return {Sampler<Distribution>(distribution), rng};
}

template <class Sequence, class Out>
struct RandomElement {
  Sequence sequence;
  Out out;

  KOKKOS_FUNCTION auto operator()(const MultiIndex<rank_of<Out>>& index) const {
    index_t row_major = 0;
    for (int r = 0; r < rank_of<Out>; ++r) row_major = row_major * extent_of(out, r) + index[r];
    return sequence[row_major];
  }
};

template <class Exec, class Sequence>
void fill_random_box(const Exec& exec, const Sequence& sequence, const Box& box) {
  if (box.size() == 0) return;
  auto* out = reinterpret_cast<typename Sequence::T*>(box.data);
  if constexpr (is_gpu<Exec>) {
    fill_random_on_gpu(exec, sequence, out, random_nest(box));
  } else {
    fill_random_on_host(exec, sequence, out, random_nest(box));
  }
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
  static_assert(std::is_same_v<typename Distribution::value_type, detail::value_of<Out>>,
                "weft: the distribution and the View must have one value type");
  const auto sequence = detail::random_sequence("fill_random", distribution, rng);
  if constexpr (detail::KokkosView<Out>) {
    detail::fill_random_box(exec, sequence, detail::box_of(out));
  } else {
    const detail::Region region("weft::fill_random[records]");
    if constexpr (detail::is_gpu<Exec>) {
      detail::generate_elements("weft::fill_random", exec, out,
                                detail::RandomElement<detail::RandomSequence<Distribution>, Out>{sequence, out});
    } else {
      detail::fill_random_fields(exec, sequence, out);
    }
  }
}

}  // namespace weft

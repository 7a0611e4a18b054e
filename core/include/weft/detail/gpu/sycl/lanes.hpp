#pragma once

// weft's sub-group is one of SYCL's of 32 lanes, or half of one of 64.

#include <Kokkos_Macros.hpp>
#include <cstdint>
#include <sycl/sycl.hpp>

namespace weft::detail::native {

namespace here = sycl::ext::oneapi::this_work_item;

KOKKOS_FORCEINLINE_FUNCTION unsigned first_lane() { return here::get_sub_group().get_local_linear_id() & 32U; }

template <class Number>
KOKKOS_FORCEINLINE_FUNCTION Number shuffle(Number value, int source) {
  return sycl::select_from_group(here::get_sub_group(), value, first_lane() + (source & 31));
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t ballot(bool flag) {
  std::uint64_t bits = 0;
  sycl::ext::oneapi::group_ballot(here::get_sub_group(), flag).extract_bits(bits);
  return static_cast<std::uint32_t>(bits >> first_lane());
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t agreeing(unsigned word, unsigned mask) {
  return ballot((word & mask) != 0) ^ ((word & mask) != 0 ? 0 : ~0U);
}

/// The lanes run in lockstep, and half of them may be elsewhere, so this is a fence and no barrier of SYCL's.
KOKKOS_FORCEINLINE_FUNCTION void sub_group_barrier() {
  sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::sub_group);
}
KOKKOS_FORCEINLINE_FUNCTION void team_barrier() { sycl::group_barrier(here::get_work_group<1>()); }

KOKKOS_FORCEINLINE_FUNCTION bool any_in_team(bool flag) {
  team_barrier();
  return sycl::any_of_group(here::get_work_group<1>(), flag);
}

template <class Word, sycl::memory_scope Scope = sycl::memory_scope::device>
using Relaxed = sycl::atomic_ref<Word, sycl::memory_order::relaxed, Scope>;

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_relaxed(const Word* address) {
  return Relaxed<Word>(*const_cast<Word*>(address)).load();
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void store_relaxed(Word* address, Word word) {
  Relaxed<Word>(*address).store(word);
}

KOKKOS_FORCEINLINE_FUNCTION void increment_in_scratch(std::uint32_t* count) {
  ++Relaxed<std::uint32_t, sycl::memory_scope::work_group>(*count);
}

KOKKOS_FORCEINLINE_FUNCTION void sleep_nanoseconds(unsigned /*count*/) {}

}  // namespace weft::detail::native

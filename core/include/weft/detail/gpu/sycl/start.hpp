#pragma once

#include <algorithm>
#include <cstring>
#include <weft/detail/exec/condition.hpp>
#include <weft/detail/gpu/team.hpp>

// The tests leave the size to the CPU's runtime, so that one program runs at 32 and at 64.
#ifdef WEFT_SYCL_ANY_SUB_GROUP
#define WEFT_SUB_GROUP_SIZE
#else
#define WEFT_SUB_GROUP_SIZE [[sycl::reqd_sub_group_size(32)]]
#endif

namespace weft::detail::native {

/// What each of Intel's GPUs takes, less the condition.
inline constexpr index_t max_argument_bytes = 2048 - 2 * sizeof(int*);

/// SYCL does not say what a compute unit holds. These are the least of the GPUs that weft knows.
inline GpuLimits limits_of(const Kokkos::Experimental::SYCL& exec) {
  namespace info = sycl::info::device;
  const sycl::device device = exec.sycl_queue().get_device();
  return {static_cast<int>(device.get_info<info::max_compute_units>()), multiprocessor_of(0),
          static_cast<index_t>(device.get_info<info::global_mem_cache_size>())};
}

/// A team may wait for one that has started before it, so each that has started must go on.
inline void require_progress(const sycl::queue& queue) {
  namespace extension = sycl::ext::oneapi::experimental;
  thread_local std::optional<sycl::device> known;
  if (known == queue.get_device()) return;
  const auto given =
      queue.get_device()
          .get_info<
              extension::info::device::work_group_progress_capabilities<extension::execution_scope::root_group>>();
  if (std::ranges::find(given, extension::forward_progress_guarantee::parallel) == given.end()) {
    throw std::runtime_error(
        "weft: this device does not guarantee that its work-groups progress; build weft with "
        "WEFT_ENABLE_TUNED_GPU=OFF");
  }
  known = queue.get_device();
}

template <index_t Count, index_t Alignment>
struct alignas(Alignment) RawBytes {
  std::byte at[Count];
};

/// The kernel travels as bytes, since SYCL would refuse to copy a View.
template <int Threads, class Kernel>
struct RunTeams {
  RawBytes<sizeof(Kernel), alignof(Kernel)> kernel;
  const int* condition;

  WEFT_SUB_GROUP_SIZE [[sycl::reqd_work_group_size(Threads)]] void operator()(sycl::nd_item<1> item) const {
    void* scratch = nullptr;
    if constexpr (scratch_bytes_of<Kernel> != 0) {
      using Bytes = RawBytes<scratch_bytes_of<Kernel>, scratch_alignment_of<Kernel>>;
      scratch = sycl::ext::oneapi::group_local_memory_for_overwrite<Bytes>(item.get_group()).get_raw();
    }
    if (detail::is_called_off(condition)) return;
    reinterpret_cast<const Kernel&>(kernel)(GpuTeam(static_cast<int>(item.get_group_range(0)),
                                                    static_cast<int>(item.get_group(0)),
                                                    static_cast<int>(item.get_local_id(0)), scratch));
  }
};

template <int Occupancy, int Threads, class Kernel>
void start_teams(const Kokkos::Experimental::SYCL& exec, int league, const Kernel& kernel, const int* condition) {
  native::require_progress(exec.sycl_queue());
  RunTeams<Threads, Kernel> teams{{}, condition};
  std::memcpy(teams.kernel.at, static_cast<const void*>(&kernel), sizeof(Kernel));
  exec.sycl_queue().parallel_for(sycl::nd_range<1>(static_cast<std::size_t>(league) * Threads, Threads), teams);
}

template <class Exec>
void upload_locks(const Exec& /*exec*/) {}

}  // namespace weft::detail::native

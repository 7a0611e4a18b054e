// Kokkos has no public way to ask these of a host instance, so they use its internals.

#include <weft/detail/exec/queue.hpp>

#ifdef __GLIBC__
#include <unistd.h>
#endif

namespace weft::detail {
namespace {

/// Kokkos's OpenMP and Serial hold this while a kernel runs.
template <class Exec>
std::mutex* mutex_of([[maybe_unused]] const Exec& exec) {
  if constexpr (requires { exec.impl_internal_space_instance()->m_instance_mutex; }) {
    return &exec.impl_internal_space_instance()->m_instance_mutex;
  } else {
    return nullptr;
  }
}

[[maybe_unused]] bool is_free(std::mutex& mutex) { return std::unique_lock(mutex, std::try_to_lock).owns_lock(); }

/// Where the C library does not name a mutex's owner, any holder counts, since waiting for oneself would hang.
[[maybe_unused]] bool is_held_by_caller(std::mutex& mutex) {
#ifdef __GLIBC__
  const int owner = __atomic_load_n(&mutex.native_handle()->__data.__owner, __ATOMIC_RELAXED);
  return owner != 0 && owner == gettid();
#else
  return !is_free(mutex);
#endif
}

}  // namespace

template <class Exec>
bool is_nested(const Exec& exec) {
#ifdef KOKKOS_ENABLE_THREADS
  if constexpr (std::is_same_v<Exec, Kokkos::Threads>) {
    // Only the thread that initialised Kokkos may launch, and it has the pool's last rank.
    using Pool = Kokkos::Impl::ThreadsInternal;
    return !Pool::is_process() ||
           Pool::get_thread(exec.concurrency() - 1)->state() != Kokkos::Impl::ThreadState::Inactive;
  }
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  // Kokkos allows one more level, on an instance of the thread's own.
  if (const int level = omp_get_level(); level > 0) {
    return level > 1 || omp_get_max_active_levels() <= 1 || !is_free(*mutex_of(exec));
  }
#endif
  return mutex_of(exec) != nullptr && is_held_by_caller(*mutex_of(exec));
}

template <class Exec>
std::unique_lock<std::mutex> take_turn(const Exec& exec) {
  return mutex_of(exec) == nullptr ? std::unique_lock<std::mutex>() : std::unique_lock(*mutex_of(exec));
}

#define WEFT_INSTANTIATE(Exec)          \
  template bool is_nested(const Exec&); \
  template std::unique_lock<std::mutex> take_turn(const Exec&);
WEFT_FOR_EACH_HOST_SPACE(WEFT_INSTANTIATE)

}  // namespace weft::detail

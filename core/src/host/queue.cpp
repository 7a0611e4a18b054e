// Kokkos has no public way to ask these of a host instance, so they use its internals.

#include <sys/syscall.h>
#include <unistd.h>

#include <weft/detail/exec/queue.hpp>

namespace weft::detail {
namespace {

thread_local const InstanceLock* innermost_lock = nullptr;

[[maybe_unused]] bool is_free(std::mutex& mutex) { return std::unique_lock(mutex, std::try_to_lock).owns_lock(); }

/// A kernel on Serial leaves no trace but its lock, so only the lock's owner tells this thread's kernel, for which it
/// must not wait, from another's. Where the C library does not record the owner as glibc does, any holder counts.
template <class Mutex>
bool is_in_serial_kernel(Mutex& mutex) {
  if constexpr (requires { mutex.native_handle()->__data.__owner; }) {
    const int owner = __atomic_load_n(&mutex.native_handle()->__data.__owner, __ATOMIC_RELAXED);
    return owner != 0 && owner == syscall(SYS_gettid);
  } else {
    return !is_free(mutex);
  }
}

}  // namespace

InstanceLock::InstanceLock(std::mutex* mutex) : m_mutex(mutex), m_outer(innermost_lock) {
  if (m_mutex != nullptr) m_mutex->lock();
  innermost_lock = this;
}

InstanceLock::~InstanceLock() {
  innermost_lock = m_outer;
  if (m_mutex != nullptr) m_mutex->unlock();
}

bool InstanceLock::is_held_by_caller(const std::mutex* mutex) {
  const InstanceLock* lock = innermost_lock;
  while (lock != nullptr && lock->m_mutex != mutex) lock = lock->m_outer;
  return lock != nullptr;
}

template <class Exec>
std::mutex* mutex_of([[maybe_unused]] const Exec& exec) {
  if constexpr (requires { exec.impl_internal_space_instance()->m_instance_mutex; }) {
    return &exec.impl_internal_space_instance()->m_instance_mutex;
  } else {
    return nullptr;
  }
}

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
#ifdef KOKKOS_ENABLE_SERIAL
  if constexpr (std::is_same_v<Exec, Kokkos::Serial>) return is_in_serial_kernel(*mutex_of(exec));
#endif
  return InstanceLock::is_held_by_caller(mutex_of(exec));
}

#define WEFT_INSTANTIATE(Exec)          \
  template bool is_nested(const Exec&); \
  template std::mutex* mutex_of(const Exec&);
WEFT_FOR_EACH_HOST_SPACE(WEFT_INSTANTIATE)

}  // namespace weft::detail

#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <weft/detail/base/arithmetic.hpp>
#include <weft/detail/exec/queue.hpp>
#include <weft/index.hpp>

namespace weft::detail {

/// Kokkos, CUDA and cuBLAS each report this in a way of their own.
struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Memory {
  Own,         ///< that of the execution space
  HostVisible  ///< reachable by the host and the execution space alike
};

/// A block of the workspace pool, held for one call. Work queued on `exec` before the lease ends may use the block.
/// The host may write a HostVisible block only after a fence, since earlier work on `exec` may still be using it.
/// A block that is leased during a capture stays with the graph for as long as that lives.
class Lease {
 public:
  /// Blocks start at a multiple of this, and parts of a block should.
  static constexpr index_t alignment = 64;

  template <class Exec>
  Lease([[maybe_unused]] const Exec& exec, index_t bytes, [[maybe_unused]] Memory memory = Memory::Own) {
    if constexpr (is_host<Exec>) {
      acquire(nullptr, bytes, Memory::Own);
    } else {
      acquire(&exec, bytes, memory);
    }
  }
  /// By a device's rules, whatever `Device` is.
  Lease(const Device* exec, index_t bytes) { acquire(exec, bytes, Memory::Own); }
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  template <class Value>
  Value* as(index_t byte_offset = 0) const {
    return reinterpret_cast<Value*>(m_data + byte_offset);
  }

  /// The pool rounds a size up. This is the largest that then stays within `bytes`.
  static index_t largest_within(index_t bytes);

  struct Block;

 private:
  void acquire(const Device* exec, index_t bytes, Memory memory);

  Block* m_block = nullptr;
  std::byte* m_data = nullptr;
  /// For a block that this lease allocated, the exceptions that were in flight then. A call that fails frees its own.
  std::optional<int> m_exceptions_before;
};

/// What the user gave `set_workspace_limit`.
std::optional<index_t> given_workspace_limit();

/// Runs `work(address)`, which queues the store of a result there, and returns that after a fence. A device writes
/// straight to the host's memory, which spares a copy.
template <class Result, class Exec, class Work>
Result fenced_result(const char* routine, const Exec& exec, const Work& work) {
  detail::require_no_capture(routine, exec);
  const Lease lease(exec, sizeof(Result), Memory::HostVisible);
  work(lease.as<Result>());
  detail::finish("weft::result", exec);
  return *lease.as<Result>();
}

/// Has `Kokkos::finalize` call `release`, perhaps twice. Unlike Kokkos's own hooks, this may be called from one.
void at_finalize(void (*release)());

}  // namespace weft::detail

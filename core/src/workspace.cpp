#include <atomic>
#include <bit>
#include <exception>
#include <list>
#include <mutex>
#include <optional>
#include <weft/detail/exec/lease.hpp>
#include <weft/workspace.hpp>

#include "core/src/device_queue.hpp"
#include "core/src/finalize.hpp"

namespace weft::detail {

struct Lease::Block {
  static constexpr const char* label = "weft::workspace";

  const int device;
  const Memory memory;
  const index_t bytes;
  QueueId queue;  // of the last lease
  void* data = nullptr;
  void (*deallocate)(void*, index_t) = nullptr;
  bool leased = true;
  std::optional<LastUse> last_use;
  std::weak_ptr<void> graph;

  /// `exec` is null for the host.
  Block(const Device* exec, int number, Memory kind, index_t size) : device(number), memory(kind), bytes(size) {
    if (exec == nullptr) {
      data = Kokkos::HostSpace().allocate(label, bytes);
      // The public call fences, which would hang inside a kernel. No work is left on a host's block.
      deallocate = [](void* block, index_t count) { Kokkos::HostSpace().impl_deallocate(label, block, count); };
      return;
    }
    const OutsideCapture outside;
    last_use.emplace(*exec);
    memory == Memory::Own ? allocate<Device::memory_space>(*exec) : allocate<Kokkos::SharedHostPinnedSpace>();
  }
  ~Block() {
    std::optional<OutsideCapture> outside;
    if (last_use) {
      outside.emplace();
      last_use->wait();
    }
    deallocate(data, bytes);
  }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  bool is_like(QueueId other, Memory kind) const { return device == other.device && memory == kind; }
  bool is_spare() const { return !leased && graph.expired(); }
  bool is_idle() const { return is_spare() && !(last_use && last_use->is_running()); }

 private:
  template <class Space, class... Exec>
  void allocate(const Exec&... exec) {
    deallocate = [](void* block, index_t size) { Space().deallocate(label, block, size); };
    data = Space().allocate(exec..., label, bytes);
  }
};

namespace {

using Block = Lease::Block;

constexpr index_t no_limit = -1;
std::atomic<index_t> workspace_limit = no_limit;

/// A block has up to an eighth to spare, so that slowly growing calls seldom allocate.
index_t granule_of(index_t bytes) {
  constexpr index_t page = 4096;
  return max(page, static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 8));
}

/// Allocating and freeing can wait for the whole device, so both happen outside the lock.
class Pool {
 public:
  /// The smallest block that `queue` can use, or null.
  Block* take(QueueId queue, Memory memory, index_t bytes) {
    const std::scoped_lock lock(m_mutex);
    Block* best = nullptr;
    for (Block& block : m_blocks) {
      const bool fits = block.is_like(queue, memory) && block.bytes >= bytes && (!best || block.bytes < best->bytes);
      if (fits && !block.leased && (block.queue == queue || block.is_idle())) best = &block;
    }
    if (best != nullptr) best->leased = true;
    return best;
  }

  Block* grow(const Device* exec, QueueId queue, Memory memory, index_t bytes) {
    // The new block serves all that the idle ones did, which were too small. One in a graph serves no other call.
    if (queue.capture == 0)
      free_if([&](const Block& block) { return block.is_like(queue, memory) && block.is_idle(); });

    std::list<Block> fresh;
    try {
      fresh.emplace_back(exec, queue.device, memory, round_up(bytes, granule_of(bytes)));
    } catch (const std::runtime_error& error) {
      throw OutOfMemory("weft: no memory for " + std::to_string(bytes) + " bytes of workspace: " + error.what());
    }
    Block& block = fresh.back();
    const std::scoped_lock lock(m_mutex);
    m_blocks.splice(m_blocks.end(), fresh);
    return &block;
  }

  void give_back(Block& block) {
    const std::scoped_lock lock(m_mutex);
    block.leased = false;
  }

  template <class Predicate>
  void free_if(const Predicate& is_unwanted) {
    std::list<Block> unwanted;
    const std::scoped_lock lock(m_mutex);
    for (auto next = m_blocks.begin(); next != m_blocks.end();) {
      if (const auto block = next++; is_unwanted(*block)) unwanted.splice(unwanted.end(), m_blocks, block);
    }
  }

 private:
  std::mutex m_mutex;
  std::list<Block> m_blocks;
};

void free_all();

Pool& pool() {
  // Never destroyed: a program may finalize Kokkos from the destructor of a static object.
  static Pool& instance = (at_finalize(free_all), *new Pool);
  return instance;
}

void free_all() {
  pool().free_if([](const Block& block) { return !block.leased; });
}

}  // namespace

std::optional<index_t> given_workspace_limit() {
  const index_t bytes = workspace_limit;
  return bytes == no_limit ? std::nullopt : std::optional(bytes);
}

index_t Lease::largest_within(index_t bytes) { return bytes - bytes % granule_of(bytes); }

void Lease::acquire(const Device* exec, index_t bytes, Memory memory) {
  if (bytes == 0) return;
  const QueueId queue = exec == nullptr ? QueueId{} : queue_of(*exec);
  Block* block = pool().take(queue, memory, bytes);
  const bool is_new = block == nullptr;
  if (is_new) block = pool().grow(exec, queue, memory, bytes);
  if (exec != nullptr) {
    if (!is_new && block->queue != queue) block->last_use->wait();
    if (queue.capture != 0 && block->queue != queue) block->graph = life_of_graph(*exec);
    block->last_use->begin(*exec);
    block->queue = queue;
  }
  if (is_new && queue.capture == 0) m_exceptions_before = std::uncaught_exceptions();
  m_block = block;
  m_data = static_cast<std::byte*>(block->data);
}

Lease::~Lease() {
  if (m_block == nullptr) return;
  // A block whose last use is unknown is never lent again.
  if (m_block->last_use && m_block->queue.capture == 0 && !m_block->last_use->end()) return;
  if (m_exceptions_before && std::uncaught_exceptions() > *m_exceptions_before) {
    pool().free_if([&](const Block& block) { return &block == m_block; });
  } else {
    pool().give_back(*m_block);
  }
  if (is_finalizing()) free_all();
}

}  // namespace weft::detail

void weft::release_workspace() {
  detail::pool().free_if([](const detail::Block& block) { return block.is_spare(); });
}

void weft::set_workspace_limit(std::optional<index_t> bytes) {
  if (bytes.value_or(0) < 0) detail::refuse("set_workspace_limit", "the limit must not be negative");
  detail::workspace_limit = bytes.value_or(detail::no_limit);
}

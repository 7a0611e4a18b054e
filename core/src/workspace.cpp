#include <bit>
#include <list>
#include <mutex>
#include <optional>
#include <weft/detail/arithmetic.hpp>
#include <weft/detail/lease.hpp>
#include <weft/workspace.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include "cuda_event.hpp"
#endif

namespace weft::detail {
namespace {

constexpr const char* block_label = "weft::workspace";

/// Which blocks can stand in for each other.
struct Home {
  int device;  // -1 for a host space
  Memory memory;
  bool operator==(const Home&) const = default;
};

using StreamId = unsigned long long;

}  // namespace

struct Lease::Block {
  Home home{};
  index_t bytes = 0;
  void* data = nullptr;
  void (*deallocate)(void*, index_t) = nullptr;
  bool leased = true;
  StreamId stream = 0;  // of the last lease; unlike a stream's handle, its id is never used again
  WEFT_WITH_CUDA(std::optional<CudaEvent> last_use;)

  Block() = default;
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    WEFT_WITH_CUDA(if (last_use) cudaEventSynchronize(last_use->get());)
    if (data != nullptr) deallocate(data, bytes);
  }

  bool idle() const { return !leased WEFT_WITH_CUDA(&&(!last_use || cudaEventQuery(last_use->get()) == cudaSuccess)); }
  bool usable_on(StreamId other) const { return (!leased && stream == other) || idle(); }

  template <class Space, class... Exec>
  void allocate(const Exec&... exec) {
    deallocate = [](void* block, index_t size) { Space().deallocate(block_label, block, size); };
    data = Space().allocate(exec..., block_label, bytes);
  }
};

namespace {

class Pool {
 public:
  /// The smallest usable block of at least `bytes`, or a new one that `allocate(block)` backs with memory.
  template <class Allocate>
  Lease::Block& take(Home home, StreamId stream, index_t bytes, const Allocate& allocate) {
    const std::scoped_lock lock(m_mutex);
    Lease::Block* best = nullptr;
    for (Lease::Block& block : m_blocks) {
      const bool fits = block.home == home && block.bytes >= bytes && (best == nullptr || block.bytes < best->bytes);
      if (fits && block.usable_on(stream)) best = &block;
    }
    if (best == nullptr) best = &grow(home, bytes, allocate);
    best->leased = true;
    best->stream = stream;
    return *best;
  }

  void give_back(Lease::Block& block) {
    const std::scoped_lock lock(m_mutex);
    block.leased = false;
  }

  void release() {
    const std::scoped_lock lock(m_mutex);
    m_blocks.remove_if([](const Lease::Block& block) { return !block.leased; });
  }

 private:
  template <class Allocate>
  Lease::Block& grow(Home home, index_t bytes, const Allocate& allocate) {
    if (!std::exchange(m_hooked, true)) Kokkos::push_finalize_hook(release_workspace);
    // The new block serves all that the idle ones did, which were too small.
    m_blocks.remove_if([&](const Lease::Block& block) { return block.home == home && block.idle(); });

    std::list<Lease::Block> fresh(1);  // joins the pool only once nothing can throw
    fresh.front().home = home;
    // Up to an eighth to spare, so that slowly growing calls seldom allocate.
    const auto eighth = static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 8);
    fresh.front().bytes = round_up(bytes, greatest(eighth, 4096));
    allocate(fresh.front());
    m_blocks.splice(m_blocks.end(), fresh);
    return m_blocks.back();
  }

  std::mutex m_mutex;
  std::list<Lease::Block> m_blocks;
  bool m_hooked = false;
};

Pool& pool() {
  // Never destroyed: a program may finalize Kokkos from the destructor of a static object.
  static Pool& instance = *new Pool;
  return instance;
}

}  // namespace

void Lease::acquire(index_t bytes) {
  m_block = &pool().take({-1, Memory::Own}, 0, bytes, [](Block& block) { block.allocate<Kokkos::HostSpace>(); });
  m_data = static_cast<std::byte*>(m_block->data);
}

#ifdef KOKKOS_ENABLE_CUDA
void Lease::acquire(const Kokkos::Cuda& exec, index_t bytes, Memory memory) {
  m_stream = exec.cuda_stream();
  StreamId stream = 0;
  check_cuda(cudaStreamGetId(m_stream, &stream));
  m_block = &pool().take({exec.cuda_device(), memory}, stream, bytes, [&](Block& block) {
    block.last_use.emplace(exec.cuda_device());
    if (memory == Memory::Own) {
      block.allocate<Kokkos::CudaSpace>(exec);
    } else {
      block.allocate<Kokkos::CudaHostPinnedSpace>();
    }
  });
  m_data = static_cast<std::byte*>(m_block->data);
}
#endif

Lease::~Lease() {
  if (m_block == nullptr) return;
#ifdef KOKKOS_ENABLE_CUDA
  // A block whose last use is unknown is never lent again.
  if (m_block->last_use && cudaEventRecord(m_block->last_use->get(), m_stream) != cudaSuccess) return;
#endif
  pool().give_back(*m_block);
}

}  // namespace weft::detail

void weft::release_workspace() { detail::pool().release(); }

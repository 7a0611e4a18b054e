#pragma once

// A contest is one row of the table: weft and its peers do the same work on the same data, in turns.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>
#include <weft/index.hpp>

namespace perf {

using weft::index_t;

/// What the rate of a row is a share of.
struct Ceiling {
  std::string unit;              ///< "GB/s" or "GFLOP/s"
  std::function<double()> rate;  ///< measured at the first call
};

struct Backend {
  std::string name;
  bool is_gpu;
  index_t memory_bytes;
  std::function<void()> fence;
  std::function<std::shared_ptr<void>(index_t bytes)> allocate;
  /// The vendor's own copy, or with no source its fill.
  std::function<void(void* to, const void* from, index_t bytes)> move_bytes;
  Ceiling copy;
  Ceiling write;
  Ceiling read;  ///< on a GPU, the copy's

  /// `on_gpu` or `on_host` items, or with --large four times `on_host`, halved until they take at most a third of the
  /// memory.
  index_t fitted(index_t on_gpu, index_t on_host, index_t bytes_each) const;
  /// The same for the order of a square matrix.
  index_t fitted_order(index_t on_gpu, index_t on_host, index_t bytes_each) const;
};

/// The GPU, if there is one, and the host.
std::vector<const Backend*> backends();

struct Entrant {
  std::string name;
  std::function<void()> call;
  /// For a peer with a thread pool of its own, which then runs at its best thread count.
  std::function<void(int)> set_threads = {};
  int max_threads = 1;
  /// For a slow peer that does only the start of the work, and whose time is scaled up.
  double share_of_work = 1;
  /// False for one that only gives the expected result.
  bool is_timed = true;
};

/// A choice that weft made, and the time of the best other path there over its own.
struct Gain {
  std::string choice;
  std::string next_best;
  double ratio;
};

struct Row {
  std::string kernel;
  std::string size;
  std::string layout;
  std::string backend;
  std::string unit;
  std::string path;  ///< as weft's first profiling region names it
  double work = 0;
  double seconds = 0;
  double rate = 0;
  double share = 0;
  std::vector<std::pair<std::string, double>> peer_seconds;  ///< fastest first
  std::vector<Gain> gains;
  std::string remark;
  bool is_right = false;
};

/// A survey runs thousands of contests. Each gets little time and no share, and none allocates.
struct Haste {
  std::span<std::byte> arena;
  bool times_peers;
};

class Contest {
 public:
  Contest(const Backend& backend, Row& row, const std::optional<Haste>& haste = {})
      : m_backend(backend), m_row(row), m_haste(haste) {}

  const Backend& backend() const { return m_backend; }
  bool is_hasty() const { return m_haste.has_value(); }

  /// Aligned as an allocation is, and not initialised. It lasts as long as the contest.
  template <class T>
  T* memory(index_t count) {
    return static_cast<T*>(take(count * index_t{sizeof(T)}));
  }

  /// Times the entrants, weft first, and ends with one more call of weft's so that its result can be checked.
  /// `work` counts each needed byte once, or the floating-point operations. `prepare` runs untimed before each call.
  void run(const Ceiling& ceiling, double work, std::vector<Entrant> entrants,
           const std::function<void()>& prepare = {});

  /// Says that a path would take seconds on this case, so that --paths leaves it out.
  void rule_out(const std::string& path) { m_ruled_out.push_back(path); }

  /// weft's time in that run.
  double seconds() const { return m_row.seconds; }

  /// Follows the row in the table.
  void remark(const std::string& text) { m_row.remark = text; }

  /// A contest that never says its result is right has failed.
  void check(bool is_right) { m_row.is_right = is_right; }

 private:
  void* take(index_t bytes);

  const Backend& m_backend;
  Row& m_row;
  std::optional<Haste> m_haste;
  std::vector<std::shared_ptr<void>> m_allocations;
  std::vector<std::string> m_ruled_out;
};

/// Registers a row with Google Benchmark, as kernel/size/layout/backend.
void add_contest(const Backend& backend, const std::string& kernel, const std::string& size, const std::string& layout,
                 const std::function<void(Contest&)>& body);

/// A ceiling that the fastest of the entrants of `body` sets. It has a row of its own.
Ceiling add_ceiling(const Backend& backend, const std::string& kernel, const std::string& size, const std::string& unit,
                    const std::function<void(Contest&)>& body);

/// The block that `Contest::memory` last gave around an address.
std::span<std::byte> block_around(const void* address);

/// The rows that have run.
std::vector<Row>& finished_rows();

/// "2^26" for a large power of two, else the digits.
std::string count_text(index_t count);

/// Set by --full: adds more sizes and variants.
inline bool full_run = false;
/// Set by --large or --full: gives the host about a gigabyte for each row, which no cache holds.
inline bool large_run = false;
/// Set by --sustained: gives the GPU no rest between level-3 calls.
inline bool sustained_run = false;
/// Set by --paths: also times the paths that weft did not take.
inline bool compares_paths = false;

}  // namespace perf

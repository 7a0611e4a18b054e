#include "contest.hpp"

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <chrono>
#include <limits>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>
#include <weft/detail/exec/paths.hpp>

namespace perf {

index_t Backend::fitted(index_t on_gpu, index_t on_host, index_t bytes_each) const {
  index_t count = is_gpu ? on_gpu : large_run ? 4 * on_host : on_host;
  while (count * bytes_each > memory_bytes / 3) count /= 2;
  return count;
}

index_t Backend::fitted_order(index_t on_gpu, index_t on_host, index_t bytes_each) const {
  index_t order = is_gpu ? on_gpu : large_run ? 2 * on_host : on_host;
  while (order * order * bytes_each > memory_bytes / 3) order /= 2;
  return order;
}

namespace {

/// By the host's clock around one call and a fence.
double time_call(const Backend& backend, const Entrant& entrant, const std::function<void()>& prepare) {
  if (prepare) prepare();
  backend.fence();
  const auto start = std::chrono::steady_clock::now();
  entrant.call();
  backend.fence();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Calls once, and again until that time has passed.
void warm_up(const Backend& backend, const Entrant& entrant, const std::function<void()>& prepare, double seconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  do {
    time_call(backend, entrant, prepare);
  } while (std::chrono::steady_clock::now() < end);
}

/// Halves the threads until that clearly costs time.
int best_thread_count(const Backend& backend, const Entrant& entrant, const std::function<void()>& prepare,
                      double warm_seconds) {
  int best = entrant.max_threads;
  double soonest = std::numeric_limits<double>::infinity();
  for (int threads = entrant.max_threads; threads > 0 && entrant.max_threads > 1; threads /= 2) {
    entrant.set_threads(threads);
    if (threads == entrant.max_threads) warm_up(backend, entrant, prepare, warm_seconds);
    const double first = time_call(backend, entrant, prepare);
    const double seconds = std::min(first, time_call(backend, entrant, prepare));
    if (seconds > 1.3 * soonest && seconds > 1e-3) break;
    if (seconds < soonest) std::tie(best, soonest) = std::tie(threads, seconds);
  }
  return best;
}

/// The median seconds of each entrant.
std::vector<double> time_in_turns(const Backend& backend, const std::vector<Entrant>& entrants,
                                  const std::function<void()>& prepare, bool is_hasty) {
  // Turns give each entrant the same clock speeds and temperatures.
  // A host always gets several, since another job on it can spoil all the calls of one.
  const int turns = is_hasty && backend.is_gpu ? 1 : 3;
  const int min_calls_in_turn = turns == 1 ? 3 : 1;
  constexpr int max_calls_in_turn = 25;
  const double turn_seconds = is_hasty ? 0.005 / turns : 0.005;
  const double slow_seconds = !backend.is_gpu && large_run ? 0.3 : 0.03;  // such a call gets one turn

  // For a while after the last row's gigabytes are freed, a GPU has a tenth less bandwidth.
  if (backend.is_gpu && !is_hasty) std::this_thread::sleep_for(std::chrono::milliseconds(60));

  std::vector<std::vector<double>> samples(entrants.size());
  std::vector<int> threads(entrants.size());
  const bool has_own_pool =
      std::any_of(entrants.begin(), entrants.end(), [](const Entrant& entrant) { return bool(entrant.set_threads); });
  // Until the pool that worked last has stopped spinning.
  const double warm_seconds = !backend.is_gpu && has_own_pool ? 0.003 : 0;
  for (int turn = 0; turn < turns; ++turn) {
    for (std::size_t e = 0; e < entrants.size(); ++e) {
      const Entrant& entrant = entrants[e];
      if (turn > 0 && samples[e][0] > slow_seconds) continue;
      if (turn == 0) threads[e] = best_thread_count(backend, entrant, prepare, warm_seconds);
      if (entrant.set_threads) entrant.set_threads(threads[e]);
      warm_up(backend, entrant, prepare, warm_seconds);
      double spent = 0;
      for (int call = 0; call < (spent < turn_seconds ? max_calls_in_turn : min_calls_in_turn); ++call)
        spent += samples[e].emplace_back(time_call(backend, entrant, prepare));
      if (entrant.set_threads) entrant.set_threads(entrant.max_threads);  // weft's level 3 may share the pool
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& seconds : samples) {
    std::sort(seconds.begin(), seconds.end());
    medians.push_back(seconds[seconds.size() / 2] / entrants[medians.size()].share_of_work);
  }
  return medians;
}

std::string path_of(const std::function<void()>& call) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::string label;
  label.clear();
  const tools::EventSet of_any_tool = tools::get_callbacks();
  tools::set_push_region_callback([](const char* region) {
    if (label.empty()) label = region;
  });
  call();
  tools::set_callbacks(of_any_tool);
  return label.substr(std::min(label.find('['), label.size()));
}

/// For each algorithm and each path that it takes in the call, the others that are valid there.
using Choices = std::map<std::pair<std::string, std::string>, std::set<std::string>>;

Choices choices_of(const std::function<void()>& call) {
  static Choices choices;
  static std::mutex mutex;
  weft::detail::observe_paths(
      [](const char* algorithm, std::span<const weft::detail::PathOption> options, std::size_t chosen) {
        const std::scoped_lock lock(mutex);
        for (const weft::detail::PathOption& other : options) {
          if (other.is_valid && &other != &options[chosen])
            choices[{algorithm, options[chosen].path}].insert(other.path);
        }
      });
  call();
  weft::detail::observe_paths(nullptr);
  return std::exchange(choices, {});
}

std::vector<Gain> gains_of(const Backend& backend, const Entrant& weft, const std::function<void()>& prepare,
                           const std::vector<std::string>& ruled_out) {
  // Forcing costs the host some time at each choice, so weft's own paths are timed with it too.
  const auto seconds_with = [&](std::string_view algorithm, std::string_view path) {
    const weft::detail::ForcedPaths forced(
        [&](std::string_view a, std::string_view p) { return a == algorithm && p == path ? 1 : 0; });
    constexpr double hopeless = 0.05;
    double seconds = time_call(backend, weft, prepare);
    for (int call = 0; call < 3 && seconds < hopeless; ++call)
      seconds = std::min(seconds, time_call(backend, weft, prepare));
    return seconds;
  };
  const double own = seconds_with({}, {});
  if (prepare) prepare();
  std::vector<Gain> gains;
  for (const auto& [choice, others] : choices_of(weft.call)) {
    Gain gain{choice.first + ": " + choice.second, {}, std::numeric_limits<double>::infinity()};
    for (const std::string& other : others) {
      if (std::count(ruled_out.begin(), ruled_out.end(), other) != 0) continue;
      if (const double ratio = seconds_with(choice.first, other) / own; ratio < gain.ratio)
        gain = {gain.choice, other, ratio};
    }
    if (!gain.next_best.empty()) gains.push_back(gain);
  }
  return gains;
}

std::vector<std::span<std::byte>> blocks;

void* remembered(void* block, index_t bytes) {
  return blocks.emplace_back(static_cast<std::byte*>(block), bytes).data();
}

}  // namespace

std::span<std::byte> block_around(const void* address) {
  return *std::find_if(blocks.rbegin(), blocks.rend(), [&](std::span<std::byte> block) {
    return block.data() <= address && address < block.data() + block.size();
  });
}

void* Contest::take(index_t bytes) {
  if (!m_haste) return remembered(m_allocations.emplace_back(m_backend.allocate(bytes)).get(), bytes);
  constexpr std::size_t alignment = 256;
  const std::size_t taken = (bytes + alignment - 1) / alignment * alignment;
  if (taken > m_haste->arena.size()) throw std::length_error("a case of the survey outgrows its arena");
  return remembered(std::exchange(m_haste->arena, m_haste->arena.subspan(taken)).data(), bytes);
}

void Contest::run(const Ceiling& ceiling, double work, std::vector<Entrant> entrants,
                  const std::function<void()>& prepare) {
  std::erase_if(entrants, [](const Entrant& entrant) { return !entrant.is_timed; });
  const std::vector<double> seconds = time_in_turns(
      m_backend, m_haste && !m_haste->times_peers ? std::vector{entrants[0]} : entrants, prepare, is_hasty());
  const bool sets_ceiling = !ceiling.rate;
  const auto own =
      static_cast<std::size_t>(sets_ceiling ? std::min_element(seconds.begin(), seconds.end()) - seconds.begin() : 0);
  for (std::size_t e = 0; e < seconds.size(); ++e) {
    if (e != own) m_row.peer_seconds.emplace_back(entrants[e].name, seconds[e]);
  }
  std::sort(m_row.peer_seconds.begin(), m_row.peer_seconds.end(),
            [](const auto& a, const auto& b) { return a.second < b.second; });
  m_row.work = work;
  m_row.seconds = seconds[own];
  m_row.rate = work / m_row.seconds / 1e9;
  m_row.share = sets_ceiling || m_haste ? 1 : m_row.rate / ceiling.rate();
  if (sets_ceiling) {
    m_row.layout = entrants[own].name;
  } else {
    m_row.unit = ceiling.unit;
  }
  if (compares_paths && !sets_ceiling) m_row.gains = gains_of(m_backend, entrants[0], prepare, m_ruled_out);
  if (prepare) prepare();
  m_row.path = path_of(entrants[own].call);
  m_backend.fence();
}

std::vector<Row>& finished_rows() {
  static std::vector<Row> rows;
  return rows;
}

namespace {

void add_row(const std::string& name, const std::function<Row()>& measure) {
  const auto run = [measure](benchmark::State& state) {
    Row row;
    for ([[maybe_unused]] auto only : state) {
      row = measure();
      state.SetIterationTime(row.seconds);
    }
    state.counters[row.unit] = row.rate;
    state.counters["share"] = row.share;
    if (!row.peer_seconds.empty()) state.counters["ratio"] = row.peer_seconds[0].second / row.seconds;
    if (!row.peer_seconds.empty()) state.SetLabel(row.peer_seconds[0].first);
    for (const auto& [peer, seconds] : row.peer_seconds) state.counters[peer + " (us)"] = 1e6 * seconds;
    if (!row.is_right) state.SkipWithError("wrong result");
    finished_rows().push_back(row);
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns it
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

Row measured(const Backend& backend, Row row, const std::function<void(Contest&)>& body) {
  Contest contest(backend, row);
  body(contest);
  return row;
}

}  // namespace

void add_contest(const Backend& backend, const std::string& kernel, const std::string& size, const std::string& layout,
                 const std::function<void(Contest&)>& body) {
  Row row;
  std::tie(row.kernel, row.size, row.layout, row.backend) = std::tie(kernel, size, layout, backend.name);
  add_row(kernel + '/' + size + '/' + layout + '/' + backend.name,
          [&backend, row, body] { return measured(backend, row, body); });
}

Ceiling add_ceiling(const Backend& backend, const std::string& kernel, const std::string& size, const std::string& unit,
                    const std::function<void(Contest&)>& body) {
  const auto row = std::make_shared<Row>();
  std::tie(row->kernel, row->size, row->backend, row->unit) = std::tie(kernel, size, backend.name, unit);
  const auto once = [&backend, row, body] { return row->seconds > 0 ? *row : *row = measured(backend, *row, body); };
  add_row(kernel + '/' + size + "/best/" + backend.name, once);
  return {unit, [once] { return once().rate; }};
}

std::string count_text(index_t count) {
  const auto bits = static_cast<std::uint64_t>(count);
  return count > 65'536 && std::has_single_bit(bits) ? "2^" + std::to_string(std::countr_zero(bits))
                                                     : std::to_string(count);
}

}  // namespace perf

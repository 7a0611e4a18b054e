#include "survey/survey.hpp"

#include <benchmark/benchmark.h>

#include "table.hpp"

namespace perf {
namespace {

double max_bytes_of(const Backend& backend) {
  const double wanted = backend.is_gpu || large_run ? 1.5e9 : 3e8;
  return std::min(wanted, static_cast<double>(backend.memory_bytes) / 2 / arena_in_cases);
}

/// The vendor's copy or fill of as many bytes as the case moves, so that both pay for one launch.
double seconds_at_ceiling(const Backend& backend, std::span<std::byte> arena, Measure measure, double work) {
  const bool copies = measure == Measure::CopyShare;
  const index_t bytes = static_cast<index_t>(copies ? work / 2 : work) / 4096 * 4096;
  Row row;
  Contest contest(backend, row, Haste{arena, false});
  void* to = contest.memory<std::byte>(bytes);
  const void* from = copies ? contest.memory<std::byte>(bytes) : nullptr;
  contest.run({}, work, {{"ceiling", [&] { backend.move_bytes(to, from, bytes); }}});
  return row.seconds;
}

}  // namespace

double Finding::mean(double Score::*member) const {
  double logs = 0;
  for (const Score& score : scores) logs += std::log(score.*member);
  return std::exp(logs / static_cast<double>(scores.size()));
}

bool Finding::is_right() const { return std::all_of(scores.begin(), scores.end(), std::mem_fn(&Score::is_right)); }

bool Survey::is_right() const {
  return std::all_of(m_findings.begin(), m_findings.end(), std::mem_fn(&Finding::is_right));
}

Finding Survey::run(const Backend& backend, const Family& family) {
  /// A host takes a hundred times as long over a case.
  constexpr int fewer_on_host = 3;
  /// On a machine so fast or so slow that nearly each case is out of range, the family ends with fewer.
  constexpr std::size_t max_runs_per_case = 20;
  const std::size_t cases = m_cases.value_or(backend.is_gpu ? family.cases : family.cases / fewer_on_host);

  const auto arena_bytes = static_cast<index_t>(arena_in_cases * max_bytes_of(backend));
  if (std::exchange(m_arena_owner, &backend) != &backend) {
    m_arena = backend.allocate(arena_bytes);
    backend.move_bytes(m_arena.get(), nullptr, arena_bytes);
  }
  const std::span arena(static_cast<std::byte*>(m_arena.get()), arena_bytes);

  Finding finding{family.name, backend.name, backend.is_gpu ? family.on_gpu : family.on_host, {}};
  const bool races = finding.goal.measure == Measure::PeerRatio;
  Dice dice(m_seed, family.name, max_bytes_of(backend));
  for (std::size_t runs = 0; finding.scores.size() < cases && runs / max_runs_per_case < cases;) {
    Row row;
    Contest contest(backend, row, Haste{arena, races});
    const std::string shape = family.run(dice, contest);
    if (shape.empty()) continue;
    ++runs;
    Score score{0, 0, text(shape, ' ', row.path, ' ', fixed(1e6 * row.seconds, 1), " us"), row.is_right, row.gains};
    if (family.on_gpu.measure != Measure::PeerRatio)
      score.value = score.share = seconds_at_ceiling(backend, arena, family.on_gpu.measure, row.work) / row.seconds;
    if (races && row.is_right && row.peer_seconds.empty()) {
      runs += max_runs_per_case - 1;  // this back end has no peer
      continue;
    }
    if (races && !row.peer_seconds.empty()) {
      const auto named = std::find_if(row.peer_seconds.begin(), row.peer_seconds.end(),
                                      [&](const auto& peer) { return peer.first == family.peer; });
      const auto& [peer, seconds] = named != row.peer_seconds.end() ? *named : row.peer_seconds.front();
      if (row.is_right && (seconds < family.min_seconds || seconds > family.max_seconds)) continue;
      score.value = seconds / row.seconds;
      score.story += ", against " + peer;
    }
    for (const Gain& gain : row.gains)
      score.story += text("; ", gain.choice, ' ', fixed(gain.ratio, 2), " x ", gain.next_best);
    finding.scores.push_back(score);
  }
  std::sort(finding.scores.begin(), finding.scores.end(), [](const Score& a, const Score& b) {
    return std::tie(a.is_right, a.value) < std::tie(b.is_right, b.value);
  });
  return finding;
}

void Survey::add_families() {
  benchmark::AddCustomContext("seed", std::to_string(m_seed));
  std::vector<Family> families;
  for (const auto list :
       {tensor_families, item_families, particle_families, sum_families, mesh_families, neighbour_families})
    std::ranges::copy(list(), std::back_inserter(families));
#ifdef WEFT_BENCHMARK_BLAS
  for (const auto list : {blas_families, any_size_families}) std::ranges::copy(list(), std::back_inserter(families));
#endif
  for (const Backend* backend : backends()) {
    for (const Family& family : families) {
      const auto measure = [this, backend, family](benchmark::State& state) {
        for ([[maybe_unused]] auto only : state) m_findings.push_back(run(*backend, family));
        const Finding& finding = m_findings.back();
        if (finding.scores.empty()) return state.SkipWithError("no case in range, or no peer");
        if (!finding.is_right()) return state.SkipWithError("wrong result");
        state.counters["cases"] = static_cast<double>(finding.scores.size());
        state.counters["mean"] = finding.mean();
        state.counters["worst"] = finding.scores.front().value;
        state.SetLabel(finding.goal.measure == Measure::PeerRatio ? "ratio" : "share");
      };
      // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns it
      benchmark::RegisterBenchmark(text("survey/", family.name, '/', backend->name).c_str(), measure)->Iterations(1);
    }
  }
}

}  // namespace perf

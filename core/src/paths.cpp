#include <atomic>
#include <limits>
#include <weft/detail/exec/paths.hpp>

namespace weft::detail {
namespace {

std::atomic<const ForcedPaths::Rank*> forced_rank = nullptr;
std::atomic<PathObserver> path_observer = nullptr;

}  // namespace

ForcedPaths::ForcedPaths(Rank rank) : m_rank(std::move(rank)), m_outer(forced_rank.exchange(&m_rank)) {}

ForcedPaths::~ForcedPaths() { forced_rank = m_outer; }

void observe_paths(PathObserver observer) { path_observer = observer; }

bool paths_are_forced() { return forced_rank != nullptr; }

std::size_t choose_option(const char* algorithm, std::span<const PathOption> options) {
  const ForcedPaths::Rank* rank_of = forced_rank;
  std::size_t chosen = 0;
  int highest = std::numeric_limits<int>::min();
  for (std::size_t k = 0; k < options.size(); ++k) {
    if (!options[k].is_valid) continue;
    const int rank = rank_of != nullptr ? (*rank_of)(algorithm, options[k].path) : 0;
    if (rank < highest || (rank == highest && options[chosen].is_preferred)) continue;
    chosen = k;
    highest = rank;
  }
  if (const PathObserver observer = path_observer) observer(algorithm, options, chosen);
  return chosen;
}

}  // namespace weft::detail

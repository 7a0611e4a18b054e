#pragma once

// A path is one way to run an algorithm. The algorithm's chooser lists its paths in order, and says of each whether it
// is valid for the problem, and whether it is the one to take. Tests and benchmarks can force any that is valid.

#include <array>
#include <functional>
#include <span>
#include <string_view>

namespace weft::detail {

/// A path's enum has a function `labels_of`, with a label for each of its values.
template <class Path>
constexpr const char* label_of(Path path) {
  return labels_of(path)[static_cast<std::size_t>(path)];
}

template <class Path>
struct Candidate {
  Path path;
  bool is_preferred = true;
  bool is_valid = true;
};

/// The same by its label.
using PathOption = Candidate<const char*>;

/// While it lives, each chooser in the process takes one of the valid paths that rank highest. A blocked algorithm
/// chooses once to plan and once to run, so a path's rank must not change.
class ForcedPaths {
 public:
  using Rank = std::function<int(std::string_view algorithm, std::string_view path)>;

  explicit ForcedPaths(Rank rank);
  ~ForcedPaths();
  ForcedPaths(const ForcedPaths&) = delete;
  ForcedPaths& operator=(const ForcedPaths&) = delete;

 private:
  Rank m_rank;
  const Rank* m_outer;
};

/// Null, or a function that sees each choice, on the thread that makes it.
using PathObserver = void (*)(const char* algorithm, std::span<const PathOption> options, std::size_t chosen);
void observe_paths(PathObserver observer);

bool paths_are_forced();

/// The first option that is valid and preferred, or else the last that is valid.
std::size_t choose_option(const char* algorithm, std::span<const PathOption> options);

template <class Path, std::size_t Count>
Path choose(const char* algorithm, const Candidate<Path> (&candidates)[Count]) {
  PathOption options[Count];
  for (std::size_t k = 0; k < Count; ++k)
    options[k] = {detail::label_of(candidates[k].path), candidates[k].is_preferred, candidates[k].is_valid};
  return candidates[detail::choose_option(algorithm, options)].path;
}

}  // namespace weft::detail

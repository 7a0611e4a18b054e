#pragma once

// A user has one shape, and it is never a listed one. The survey scores each family of routines on random cases.

#include <limits>
#include <ostream>

#include "survey/dice.hpp"

namespace perf {

enum class Measure { CopyShare, WriteShare, PeerRatio };

/// What the scores of a family should reach: their geometric mean, and the worst.
struct Goal {
  Measure measure;
  double mean;
  double worst;
};

inline constexpr Goal near_copy_rate{Measure::CopyShare, 0.85, 0.6};
inline constexpr Goal level_with_peers{Measure::PeerRatio, 1.0, 0.7};

/// An arena holds this many times `Dice::max_bytes`.
inline constexpr double arena_in_cases = 7;

struct Family {
  std::string name;
  Goal on_gpu;
  int cases;  ///< on a GPU
  /// Draws a case, runs it and returns its shape. A draw that it rejects has none.
  std::function<std::string(Dice&, Contest&)> run;
  /// A case counts only if its best peer takes this long.
  double min_seconds = 0;
  double max_seconds = std::numeric_limits<double>::infinity();
  Goal on_host = level_with_peers;
  /// The one that the goal names, where that is not the best.
  std::string peer = {};
};

std::vector<Family> tensor_families();
std::vector<Family> item_families();
std::vector<Family> particle_families();
std::vector<Family> sum_families();
std::vector<Family> mesh_families();
std::vector<Family> neighbour_families();
std::vector<Family> blas_families();
std::vector<Family> any_size_families();

struct Score {
  double value;
  double share;  ///< of the memory's rate; 0 where that is no bound
  std::string story;
  bool is_right;
  std::vector<Gain> gains;
};

struct Finding {
  std::string family;
  std::string backend;
  Goal goal;
  std::vector<Score> scores;  ///< the worst first

  double mean(double Score::*member = &Score::value) const;
  bool is_right() const;
};

struct SurveyOptions {
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> cases;
};

class Survey {
 public:
  explicit Survey(const SurveyOptions& options) : m_seed(options.seed.value_or(1)), m_cases(options.cases) {}

  /// Registers each with Google Benchmark, as survey/family/backend.
  void add_families();

  void print(std::ostream& out) const;
  bool is_right() const;

 private:
  Finding run(const Backend& backend, const Family& family);

  std::uint64_t m_seed;
  std::optional<std::uint64_t> m_cases;
  const Backend* m_arena_owner = nullptr;
  std::shared_ptr<void> m_arena;
  std::vector<Finding> m_findings;
};

}  // namespace perf

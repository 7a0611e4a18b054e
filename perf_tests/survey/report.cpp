#include <array>
#include <map>

#include "survey/survey.hpp"
#include "table.hpp"

namespace perf {
namespace {

/// The spread has a column for each sixth of an octave, from 1/8 to 8.
constexpr int octaves_each_way = 3;
constexpr int per_octave = 6;
constexpr int place_of_one = octaves_each_way * per_octave;
constexpr int spread_width = 2 * place_of_one + 1;

std::string spread_of(const Finding& finding) {
  std::array<int, spread_width> counts{};
  for (const Score& score : finding.scores)
    ++counts[std::clamp<index_t>(place_of_one + std::lround(per_octave * std::log2(score.value)), 0, spread_width - 1)];
  std::string line;
  for (int place = 0; place < spread_width; ++place) {
    const char empty = place == place_of_one ? '|' : place % per_octave == 0 ? '.' : ' ';
    line += counts[place] == 0 ? empty : counts[place] > 9 ? '#' : static_cast<char>('0' + counts[place]);
  }
  return line;
}

Cells cells_of(const Finding& finding) {
  if (finding.scores.empty()) return {finding.family, finding.backend, "0"};
  const Goal& goal = finding.goal;
  const Score& worst = finding.scores.front();
  const bool is_short = finding.mean() < goal.mean || worst.value < goal.worst;
  return {finding.family,
          finding.backend,
          std::to_string(finding.scores.size()),
          goal.measure == Measure::PeerRatio ? "ratio" : "share",
          fixed(finding.mean(), 2),
          fixed(worst.value, 2),
          fixed(goal.mean, 2) + ", " + fixed(goal.worst, 2),
          !worst.is_right ? "WRONG RESULT"
          : is_short      ? "short"
                          : "",
          worst.share > 0 ? fixed(finding.mean(&Score::share), 2) : "",
          spread_of(finding)};
}

void print_gains(std::ostream& out, const std::vector<Finding>& findings) {
  std::map<std::pair<std::string, std::string>, Finding> of_path;
  for (const Finding& finding : findings) {
    for (const Score& score : finding.scores) {
      for (const Gain& gain : score.gains)
        of_path[{finding.backend, gain.choice}].scores.push_back({gain.ratio, 0, {}, true, {}});
    }
  }
  std::vector<Cells> lines{{"path", "back end", "cases", "gain", "least", "most"}};
  for (const auto& [name, gains] : of_path) {
    const auto [least, most] = std::ranges::minmax(gains.scores, {}, &Score::value);
    lines.push_back({name.second, name.first, std::to_string(gains.scores.size()), fixed(gains.mean(), 2),
                     fixed(least.value, 2), fixed(most.value, 2)});
  }
  print_columns(out << "\ngain: the time of the whole call with the best other path, over that with this one.\n", lines,
                "llrrrr");
}

}  // namespace

void Survey::print(std::ostream& out) const {
  if (m_findings.empty()) return;
  std::vector<Cells> summary{{"family", "back end", "cases", "score", "mean", "worst", "goal", "", "share",
                              "1/8   1/4   1/2   1     2     4     8"}};
  std::vector<Cells> cases;
  for (const Finding& finding : m_findings) {
    summary.push_back(cells_of(finding));
    for (const Score& score : finding.scores) {
      cases.push_back({finding.family, finding.backend, score.is_right ? fixed(score.value, 2) : "WRONG RESULT",
                       score.share > 0 ? fixed(score.share, 2) : "", score.story});
      if (score.is_right && !m_cases) break;
    }
  }
  cases.insert(cases.begin(), {"family", "back end", "score", "share", "case"});
  print_columns(out << '\n', cases, "llrrl");
  print_columns(out << "\nSurvey of seed " << m_seed << "\n\n", summary, "llrlrrllrl");
  out << "\nmean: geometric. share: of the rate of a copy or a fill of as many bytes. ratio: the best peer's time over "
         "weft's.\nThe spread counts the cases at each score; # is 10 or more.\n";
  if (compares_paths) print_gains(out, m_findings);
}

}  // namespace perf

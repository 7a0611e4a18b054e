#include "table.hpp"

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

namespace perf {
namespace {

std::string ratio_text(double ratio) { return fixed(ratio, ratio < 100 ? 2 : 0) + "x"; }

Cells cells_of(const Row& row) {
  std::string others;
  for (std::size_t p = 1; p < row.peer_seconds.size(); ++p) {
    others +=
        (p > 1 ? ", " : "") + row.peer_seconds[p].first + ' ' + ratio_text(row.peer_seconds[p].second / row.seconds);
  }
  if (!row.remark.empty()) others += (others.empty() ? "(" : " (") + row.remark + ')';
  const bool has_peer = !row.peer_seconds.empty();
  return {row.kernel,
          row.size,
          row.layout,
          row.backend,
          fixed(1e6 * row.seconds, row.seconds < 1e-4 ? 1 : 0),
          fixed(row.rate, row.rate < 100 ? 1 : 0) + ' ' + row.unit,
          fixed(row.share, 2),
          has_peer ? row.peer_seconds[0].first : "",
          has_peer ? ratio_text(row.peer_seconds[0].second / row.seconds) : "",
          row.is_right ? others : "WRONG RESULT"};
}

}  // namespace

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

void print_columns(std::ostream& out, const std::vector<Cells>& lines, const std::string& alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& line : lines) {
    for (std::size_t c = 0; c < line.size(); ++c) widths[c] = std::max(widths[c], line[c].size());
  }
  for (const auto& line : lines) {
    std::string text;
    for (std::size_t c = 0; c < line.size(); ++c) {
      const std::string padding(widths[c] - line[c].size(), ' ');
      text += (alignment[c] == 'l' ? line[c] + padding : padding + line[c]) + "  ";
    }
    out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
  }
}

void print_table(std::ostream& out, const std::vector<Row>& rows) {
  std::map<std::string, std::size_t> first_seen;
  std::multimap<std::size_t, Cells> by_kernel;  // clang 19 warns inside libstdc++ 12's stable_sort
  for (const Row& row : rows) {
    by_kernel.emplace(first_seen.emplace(row.kernel, first_seen.size()).first->second, cells_of(row));
  }

  std::vector<Cells> lines{
      {"kernel", "size", "layout", "back end", "time (us)", "rate", "share", "best peer", "ratio", "other peers"}};
  for (const auto& entry : by_kernel) lines.push_back(entry.second);
  print_columns(out, lines, "llllrrrlrl");
  out << "\nshare: the rate over that of the copy, write, read or GEMM ceiling. ratio: the peer's time over weft's.\n";
}

}  // namespace perf

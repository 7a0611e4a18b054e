#pragma once

#include <ostream>
#include <vector>

#include "contest.hpp"

namespace perf {

using Cells = std::vector<std::string>;

std::string fixed(double value, int decimals);

/// `alignment` has an l or an r for each column.
void print_columns(std::ostream& out, const std::vector<Cells>& lines, const std::string& alignment);

/// One line for each row, with the rows of a kernel together.
void print_table(std::ostream& out, const std::vector<Row>& rows);

}  // namespace perf

#pragma once

#include <ostream>
#include <vector>

#include "contest.hpp"

namespace perf {

/// One line for each row, with the rows of a kernel together.
void print_table(std::ostream& out, std::vector<Row> rows);

}  // namespace perf

#pragma once

// XDMF tells a viewer which datasets of a checkpoint are points, and which are their values.

#include <weft/detail/checkpoint.hpp>

namespace weft::detail {

/// The element for one group, whose name starts with a slash. Throws std::invalid_argument for what XDMF cannot say.
std::string xdmf_grid(const SavedGroup& saved, index_t records, const std::string& positions);

std::string xdmf_document(const std::string& grids);

}  // namespace weft::detail

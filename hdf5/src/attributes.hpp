#pragma once

#include "hdf5/src/format.hpp"

namespace weft::detail {

void write_attribute(hid_t object, const std::string& name, const Attribute& value);

/// For a message. It keeps each digit.
std::string text_of(const Attribute& value);

}  // namespace weft::detail

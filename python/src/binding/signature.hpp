#pragma once

// What `help` and the type stubs say of a routine.

#include <string>

#include "routine.hpp"

namespace weft::python {

std::string signature_of(const Routine& routine);

std::string docstring_of(const Routine& routine);

/// "'L', 'U'"
std::string quoted(std::string_view letters);

}  // namespace weft::python

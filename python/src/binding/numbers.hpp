#pragma once

// Dtypes by name, and Python's numbers in their bytes.

#include <nanobind/nanobind.h>

#include <string>

#include "routine.hpp"

namespace weft::python {

namespace nb = nanobind;

/// As NumPy writes it.
std::string name_of(Dtype dtype);

/// "float32, float64 or int32".
std::string names_of(const std::vector<Dtype>& dtypes);

Dtype dtype_for(Typed typed, const Call& call);

/// Throws `WrongType`, or `std::invalid_argument` for a number that the dtype cannot hold.
Bytes bytes_of(const char* name, nb::handle number, Dtype dtype);

/// Becomes a TypeError, as any other `std::invalid_argument` becomes a ValueError.
struct WrongType : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// "`name` must be `rule`, not `given`", with the object's repr, or its type where that would be long.
std::string must_be(const char* name, const std::string& rule, nb::handle given);

}  // namespace weft::python

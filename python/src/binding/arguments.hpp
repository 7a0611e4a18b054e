#pragma once

#include <nanobind/ndarray.h>

#include "binding/numbers.hpp"

namespace weft::python {

/// The arguments of one call from Python. They stay alive as long as this does.
class Arguments {
 public:
  using Imports = std::array<nb::ndarray<nb::ro>, max_parameters>;

  /// Throws `WrongType` or `std::invalid_argument`, with the name of the argument.
  Arguments(const Routine& routine, const nb::args& positional, const nb::kwargs& keywords);

  /// Each holds the memory of its array, even if that is deleted or donated.
  const Imports& imports() const { return m_arrays; }

  /// The object for each parameter, or null.
  std::array<nb::handle, max_parameters> given;
  Call call;
  /// Whether an array's library might use its memory again before the call's stream has done with it.
  bool must_outlive_call = false;

 private:
  using Shared = std::array<nb::object, max_parameters>;

  void match(const nb::args& positional, const nb::kwargs& keywords);
  Shared share();
  void import_array(std::size_t place, nb::handle shared);
  void check_dtypes();
  void read_array(std::size_t place);
  void read_other(const Parameter& parameter, nb::handle given_object, Value& value) const;

  const Routine* m_routine;
  nb::handle m_cuda_stream;
  Imports m_arrays;
  const char* m_rank_chooser = nullptr;
};

}  // namespace weft::python

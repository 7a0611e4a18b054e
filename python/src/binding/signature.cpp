#include "binding/signature.hpp"

#include "binding/numbers.hpp"

namespace weft::python {
namespace {

/// A call gives back its outputs, each with its own type.
std::string output_type(int number) { return number == 0 ? "weft._arrays.Output" : "weft._arrays.OtherOutput"; }

std::string annotation_of(const Parameter& parameter, int outputs_before) {
  const std::string fallback = parameter.fallback ? " = " + std::to_string(*parameter.fallback) : "";
  switch (parameter.kind) {
    case Kind::Input:
      return "weft._arrays.Array";
    case Kind::Output:
      return output_type(outputs_before);
    case Kind::Info:
      return "weft._arrays.Array | None = None";
    case Kind::Letter:
      return "typing.Literal[" + quoted(parameter.letters) + "] = " + quoted({parameter.letters, 1});
    case Kind::Flag:
      return "bool = False";
    case Kind::Seed:
      return "int | None = None";
    case Kind::Number:
      return (parameter.typed == Typed::First ? "complex" : "float") + fallback;
    case Kind::NumberForAxes:
      return "float | collections.abc.Iterable[float]" + fallback;
    case Kind::FlagForAxes:
      return "bool | collections.abc.Iterable[bool] = False";
    case Kind::Distribution:
      return "weft._distributions.Uniform | weft._distributions.Normal";
    default:
      return "int" + fallback;
  }
}

/// "a, b: float32 or float64."
std::string dtype_line(const Routine& routine, Typed typed, const std::string& dtypes) {
  std::string names;
  for (const Parameter& parameter : routine.parameters) {
    if (parameter.is_array() && parameter.typed == typed)
      names += (names.empty() ? "\n" : ", ") + std::string(parameter.name);
  }
  return names.empty() ? "" : names + ": " + dtypes + ".";
}

}  // namespace

std::string quoted(std::string_view letters) {
  std::string list;
  for (const char letter : letters) list += (list.empty() ? "'" : ", '") + std::string{letter, '\''};
  return list;
}

std::string signature_of(const Routine& routine) {
  std::string positional;
  std::string keywords;
  int outputs = 0;
  for (const Parameter& parameter : routine.parameters) {
    (parameter.is_positional() ? positional : keywords) +=
        parameter.name + (": " + annotation_of(parameter, outputs)) + ", ";
    outputs += parameter.kind == Kind::Output ? 1 : 0;
  }
  const std::string result = routine.returns != nullptr ? routine.returns
                             : outputs == 1             ? output_type(0)
                                                        : "tuple[" + output_type(0) + ", " + output_type(1) + "]";
  return "def " + std::string(routine.name) + "(" + positional + "*, " + keywords +
         "cuda_stream: int | None = None) -> " + result;
}

std::string docstring_of(const Routine& routine) {
  std::string text = std::string(routine.doc) + "\n";
  if (routine.is_batched) text += "\nEach array has the batch as its first axis. An input with one member serves all.";
  if (routine.raises != nullptr)
    text += "\nWithout `info`, it blocks and may raise " + std::string(routine.raises) + ".";
  return text + dtype_line(routine, Typed::First, names_of(routine.first_dtypes)) +
         dtype_line(routine, Typed::RealOfFirst, "real, of that precision") +
         dtype_line(routine, Typed::SumOfFirst, "the same, or int64 for int32") +
         dtype_line(routine, Typed::Second, names_of(routine.second_dtypes)) +
         dtype_line(routine, Typed::Index, "int64");
}

}  // namespace weft::python

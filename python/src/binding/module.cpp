// Makes a Python function of each row of the tables.

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <weft/blas/arithmetic.hpp>
#include <weft/version.hpp>
#include <weft/workspace.hpp>

#include "binding/arguments.hpp"
#include "binding/signature.hpp"

namespace weft::python {
namespace {

/// Keeps a call's arrays until its stream has done with them. A later call lets them go. The GIL guards the list.
void hold(const Arguments& arguments) {
  struct Held {
    std::function<bool()> has_ended;
    Arguments::Imports memory;
    std::vector<nb::object> objects;
  };
  static auto& calls = *new std::list<Held>;  // which must not drop an object after the interpreter's end
  if (arguments.must_outlive_call) {
    Held held{watch(*arguments.call.stream), arguments.imports(), {}};
    for (const nb::handle object : arguments.given) held.objects.push_back(nb::borrow(object));
    calls.push_back(std::move(held));
  }
  std::list<Held> ended;  // dropping an object can run any code, so the list is whole by then
  while (!calls.empty() && calls.front().has_ended()) ended.splice(ended.end(), calls, calls.begin());
}

/// C++ starts with its name for the routine, has its own for an `op`, and ends with Views that have no labels here.
std::string with_shapes(std::string_view message, const Routine& routine, const Arguments& arguments) {
  if (message.starts_with("weft::")) message.remove_prefix(message.find(": ") + 2);
  std::string text(message.substr(0, message.find("; got ")));
  for (const auto& [name, letter] : {std::pair{"NoTrans", "N"}, {"ConjTrans", "C"}, {"Trans", "T"}}) {
    if (const std::size_t at = text.find(name); at != std::string::npos)
      text.replace(at, std::strlen(name), '"' + std::string(letter) + '"');
  }
  const char* separator = "; got ";
  for (std::size_t place = 0; place < routine.parameters.size(); ++place) {
    const auto& array = arguments.call.values[place].array;
    if (!array || !arguments.given[place]) continue;
    text += std::exchange(separator, ", ") + std::string(routine.parameters[place].name) + " (";
    for (int axis = 0; axis < array->rank; ++axis)
      text += (axis == 0 ? "" : " x ") + std::to_string(array->extents[axis]);
    text += ")";
  }
  return text;
}

nb::object result_of(const Routine& routine, const Arguments& arguments, std::monostate /*nothing*/) {
  nb::list outputs;
  for (std::size_t place = 0; place < routine.parameters.size(); ++place) {
    if (routine.parameters[place].kind == Kind::Output) outputs.append(arguments.given[place]);
  }
  return outputs.size() == 1 ? nb::object(outputs[0]) : nb::tuple(outputs);
}

nb::object result_of(const Routine& routine, const Arguments& /*arguments*/, const Failure& failure) {
  const nb::object type = nb::module_::import_("weft._errors").attr(routine.raises);
  PyErr_SetObject(type.ptr(), (routine.is_batched ? type(failure.info, failure.member) : type(failure.info)).ptr());
  throw nb::python_error();
}

nb::object result_of(const Routine& /*routine*/, const Arguments& /*arguments*/, const auto& number) {
  return nb::cast(number);
}

/// Before 3.14, Python unwinds a daemon thread that wants the GIL after the interpreter's end. That would abort the
/// process, so here such a thread sleeps instead.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(m_state);
    } catch (...) {
      while (true) pause();
    }
  }

 private:
  PyThreadState* m_state = PyEval_SaveThread();
};

nb::object invoke(const Routine& routine, Arguments& arguments) {
  Outcome outcome;
  try {
    const WithoutGil released;
    outcome = run(routine, arguments.call);
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument(with_shapes(fault.what(), routine, arguments));
  }
  hold(arguments);
  return std::visit([&](const auto& held) { return result_of(routine, arguments, held); }, outcome);
}

void define(nb::module_ module, const Routine& routine) {
  const std::string prefix = std::string(routine.module) + "." + routine.name + ": ";
  const auto function = [routine, prefix](const nb::args& positional, const nb::kwargs& keywords) {
    try {
      Arguments arguments(routine, positional, keywords);
      return invoke(routine, arguments);
    } catch (const WrongType& fault) {
      throw nb::type_error((prefix + fault.what()).c_str());
    } catch (const std::invalid_argument& fault) {
      throw nb::value_error((prefix + fault.what()).c_str());
    }
  };
  module.def(routine.name, function, nb::sig(signature_of(routine).c_str()), docstring_of(routine).c_str());
}

void define_settings(nb::module_& root) {
  root.def("release_workspace", release_workspace, nb::call_guard<WithoutGil>(),
           "Frees the memory that weft keeps between calls.");
  root.def("set_workspace_limit", set_workspace_limit, nb::arg("bytes").none(),
           "Sets the most workspace that one call of level 3 or LAPACK takes. None restores the default.");
  nb::module_ of_blas = root.def_submodule("weft_blas");
  of_blas.def(
      "set_arithmetic",
      [](const std::string& name) {
        if (name != "fastest" && name != "native")
          throw nb::value_error(R"(weft.blas.set_arithmetic: arithmetic must be "fastest" or "native")");
        blas::set_arithmetic(name == "native" ? blas::Arithmetic::Native : blas::Arithmetic::Fastest);
      },
      nb::arg("arithmetic"), R"(With "native", no product runs on the narrow tensor cores. The default is "fastest".)");
  of_blas.def(
      "split_counts",
      [] {
        const blas::SplitCounts counts = blas::split_counts();
        return std::pair(counts.blocks, counts.fell_back);
      },
      "Returns how many blocks were large enough for the narrow tensor cores, and how many of those fell back.");
}

void define_all(nb::module_& root) {
  Table table;
  for (const auto add :
       {add_algorithms, add_deposit, add_interpolate, add_level_2, add_level_3, add_lapack, add_linalg})
    add(table);
  for (const Routine& routine : table) {
    // Side by side, so that a module of the package can take all names of its own.
    std::string name = routine.module;
    std::ranges::replace(name, '.', '_');
    define(root.def_submodule(name.c_str()), routine);
  }
  define_settings(root);
  root.def("is_capturing", is_capturing);
  root.attr("backend") = backend();
  root.attr("version") = nb::str("{}.{}.{}").format(WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR, WEFT_VERSION_PATCH);
  // After Python's own handlers, which may call weft, and before CUDA's.
  Py_AtExit(stop);
}

}  // namespace
}  // namespace weft::python

NB_MODULE(_native, module) { weft::python::define_all(module); }

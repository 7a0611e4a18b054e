#include "binding/arguments.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "binding/signature.hpp"

namespace weft::python {
namespace {

bool is_numpy(nb::handle object) { return std::strcmp(Py_TYPE(object.ptr())->tp_name, "numpy.ndarray") == 0; }

Dtype dtype_of(const nb::ndarray<nb::ro>& array) {
  return {static_cast<Dtype::Code>(array.dtype().code), array.dtype().lanes == 1 ? array.dtype().bits / 8 : 0};
}

std::string axes(int count) { return std::to_string(count) + (count == 1 ? " axis" : " axes"); }

Array described(const std::string& name, const nb::ndarray<nb::ro>& given, int rank) {
  Array array{const_cast<void*>(given.data()), rank};
  if (given.size() != 0 && array.data == nullptr) throw std::invalid_argument(name + " has no memory");
  if (given.size() != 0 && reinterpret_cast<std::uintptr_t>(array.data) % given.itemsize() != 0) {
    throw std::invalid_argument(name + " must start at a multiple of its element's size");
  }
  // A stride that leads to no element may be anything. It gets the value that a dense array would have.
  const auto is_idle = [&](int axis) { return given.size() == 0 || given.shape(axis) == 1; };
  std::int64_t span = 1;
  for (int axis = 0; axis < array.rank; ++axis) {
    array.extents[axis] = static_cast<std::int64_t>(given.shape(axis));
    if (is_idle(axis)) continue;
    if (given.stride(axis) < 0) throw std::invalid_argument(name + " must have no negative stride");
    span = std::max(span, array.extents[axis] * given.stride(axis));
  }
  for (int axis = 0; axis < array.rank; ++axis) array.strides[axis] = is_idle(axis) ? span : given.stride(axis);
  return array;
}

/// The value's integer counts the items, and is 0 for a lone number.
void read_for_axes(const char* name, nb::handle object, Dtype dtype, Value& value) {
  if (!nb::isinstance<nb::iterable>(object)) return value.numbers.fill(bytes_of(name, object, dtype));
  for (const nb::handle item : object) {
    if (++value.integer > value.numbers.size()) break;
    value.numbers[value.integer - 1] = bytes_of(name, item, dtype);
  }
  if (value.integer == 0 || value.integer > value.numbers.size())
    throw std::invalid_argument(must_be(name, "one value, or one for each of up to 3 axes", object));
}

}  // namespace

Arguments::Arguments(const Routine& routine, const nb::args& positional, const nb::kwargs& keywords)
    : m_routine(&routine) {
  match(positional, keywords);
  const Shared shared = share();
  const auto& parameters = routine.parameters;
  for (std::size_t place = 0; place < parameters.size(); ++place) {
    if (shared[place]) import_array(place, shared[place]);
  }
  check_dtypes();
  for (std::size_t place = 0; place < parameters.size(); ++place) {
    if (shared[place]) read_array(place);
    if (!parameters[place].is_array()) read_other(parameters[place], given[place], call.values[place]);
  }
}

void Arguments::match(const nb::args& positional, const nb::kwargs& keywords) {
  const auto& parameters = m_routine->parameters;
  std::size_t taken = 0;
  for (std::size_t place = 0; place < parameters.size() && taken < positional.size(); ++place) {
    if (parameters[place].is_positional()) given[place] = positional[taken++];
  }
  if (taken < positional.size()) {
    throw WrongType("at most " + std::to_string(taken) + " arguments go by position, and the options by keyword");
  }
  for (const auto [key, object] : keywords) {
    const std::string_view name = nb::borrow<nb::str>(key).c_str();
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    if (found == parameters.end() && name != "cuda_stream") throw WrongType("it has no argument " + std::string(name));
    nb::handle& slot = found == parameters.end() ? m_cuda_stream : given[found - parameters.begin()];
    if (slot) throw WrongType(std::string(name) + " is given twice");
    slot = object;
  }
  for (std::size_t place = 0; place < parameters.size(); ++place) {
    const Parameter& parameter = parameters[place];
    if (!given[place] && parameter.is_required()) throw WrongType(parameter.name + std::string(" is missing"));
    if ((parameter.kind == Kind::Info || parameter.kind == Kind::Seed) && given[place].is_none()) given[place] = {};
  }
}

/// What nanobind imports for each array: one of NumPy itself, and else a capsule.
Arguments::Shared Arguments::share() {
  const auto& parameters = m_routine->parameters;
  Shared shared;
  call.has_named_stream = m_cuda_stream && !m_cuda_stream.is_none();
  bool is_all_numpy = !call.has_named_stream;
  for (std::size_t place = 0; place < parameters.size(); ++place) {
    if (!parameters[place].is_array() || !given[place]) continue;
    shared[place] = nb::borrow(given[place]);
    is_all_numpy = is_all_numpy && is_numpy(given[place]);
  }
  if (is_all_numpy) return shared;

  nb::list operands;
  for (std::size_t place = 0; place < parameters.size(); ++place) {
    const Parameter& parameter = parameters[place];
    if (shared[place]) operands.append(nb::make_tuple(parameter.name, given[place], parameter.kind != Kind::Input));
  }
  static nb::handle in_python;  // an import takes a microsecond. The GIL guards this, and it is never freed.
  if (!in_python) in_python = nb::object(nb::module_::import_("weft._arrays").attr("share")).release();
  const nb::object result = in_python(operands, m_cuda_stream ? m_cuda_stream : nb::none());
  const nb::object capsules = result[0];
  std::size_t next = 0;
  for (nb::object& object : shared) {
    if (object) object = capsules[next++];
  }
  if (!result[1].is_none()) call.stream = Stream{nb::cast<int>(result[1]), nb::cast<std::uintptr_t>(result[2])};
  for (const nb::handle other : nb::object(result[3])) call.other_streams.push_back(nb::cast<std::uintptr_t>(other));
  must_outlive_call = nb::cast<bool>(result[4]);
  return shared;
}

void Arguments::import_array(std::size_t place, nb::handle shared) {
  const Parameter& parameter = m_routine->parameters[place];
  if (nb::ndarray<> writable; parameter.kind != Kind::Input && nb::try_cast(shared, writable, false)) {
    m_arrays[place] = nb::ndarray<nb::ro>(writable);
  } else if (!nb::try_cast(shared, m_arrays[place], false)) {
    throw WrongType(
        parameter.name +
        std::string(" must hold plain numbers in this machine's byte order, with strides of whole elements"));
  } else if (parameter.kind != Kind::Input) {
    throw std::invalid_argument(parameter.name + std::string(" is an output, and must not be read-only"));
  }
}

/// Each of the call's dtypes is that of the last array to follow it, which is the output if there is one.
void Arguments::check_dtypes() {
  const auto& parameters = m_routine->parameters;
  const auto fault = [&](std::size_t place, const std::string& wanted) {
    return WrongType(parameters[place].name + (" must be " + wanted) + ", not " + name_of(dtype_of(m_arrays[place])));
  };
  std::array<const char*, 2> choosers{};
  for (std::size_t place = parameters.size(); place-- > 0;) {
    const bool is_second = parameters[place].typed == Typed::Second;
    if (!m_arrays[place].is_valid() || (parameters[place].typed != Typed::First && !is_second)) continue;
    if (choosers[is_second ? 1 : 0] != nullptr) continue;
    choosers[is_second ? 1 : 0] = parameters[place].name;
    const auto& accepted = is_second ? m_routine->second_dtypes : m_routine->first_dtypes;
    const Dtype dtype = (is_second ? call.second : call.first) = dtype_of(m_arrays[place]);
    if (std::ranges::find(accepted, dtype) == accepted.end()) throw fault(place, names_of(accepted));
  }
  for (std::size_t place = 0; place < parameters.size(); ++place) {
    const Typed typed = parameters[place].typed;
    if (!m_arrays[place].is_valid()) continue;
    const Dtype wanted = dtype_for(typed, call);
    const bool may_widen = typed == Typed::SumOfFirst && wanted == Dtype{Dtype::Code::Int, 4};
    if (may_widen) call.widens_sums = dtype_of(m_arrays[place]) == dtype_for(Typed::Index, call);
    if (dtype_of(m_arrays[place]) == wanted || (may_widen && call.widens_sums)) continue;
    const char* chooser = choosers[typed == Typed::Second ? 1 : 0];
    throw fault(place, name_of(wanted) + (may_widen ? " or int64" : "") +
                           (typed == Typed::Index ? "" : std::string(", to go with ") + chooser));
  }
}

void Arguments::read_array(std::size_t place) {
  const Parameter& parameter = m_routine->parameters[place];
  const std::string name = parameter.name;
  const bool is_lone_info = parameter.kind == Kind::Info && !m_routine->is_batched;
  if (is_lone_info && m_arrays[place].size() != 1) throw std::invalid_argument(name + " must have one element");
  const int rank = is_lone_info ? 0 : static_cast<int>(m_arrays[place].ndim());
  const int least = parameter.min_rank;
  const int most = parameter.max_rank;
  if (rank < least || rank > most) {
    const std::string from = least == most ? "" : std::to_string(least) + (least + 1 == most ? " or " : " to ");
    throw std::invalid_argument(name + " must have " + from + axes(most) + ", not " + std::to_string(rank));
  }
  const bool shares_rank = least != most && !parameter.has_own_rank;
  if (shares_rank && m_rank_chooser == nullptr) {
    m_rank_chooser = parameter.name;
    call.chosen_rank = rank;
  } else if (shares_rank && rank != call.chosen_rank) {
    throw std::invalid_argument(name + " must have " + axes(call.chosen_rank) + ", as " + m_rank_chooser + " has");
  }
  call.values[place].array = described(name, m_arrays[place], rank);
}

void Arguments::read_other(const Parameter& parameter, nb::handle given_object, Value& value) const {
  const bool is_flag = parameter.kind == Kind::Flag || parameter.kind == Kind::FlagForAxes;
  if ((parameter.kind == Kind::Letter || is_flag) && !given_object) return;
  if (parameter.kind == Kind::Seed && !given_object) {
    std::random_device entropy("/dev/urandom");
    value.integer = std::uniform_int_distribution<std::uint64_t>()(entropy);
    return;
  }
  const nb::object object = given_object ? nb::borrow(given_object) : nb::int_(parameter.fallback.value_or(0));
  if (parameter.kind == Kind::Letter) {
    const std::string_view letter = nb::isinstance<nb::str>(object) ? nb::borrow<nb::str>(object).c_str() : "";
    value.integer = std::string_view(parameter.letters).find(letter);
    if (letter.size() != 1 || value.integer == std::string_view::npos) {
      throw std::invalid_argument(must_be(parameter.name, "one of " + quoted(parameter.letters), object));
    }
  } else if (parameter.kind == Kind::Flag) {
    value.integer = std::to_integer<int>(bytes_of(parameter.name, object, {Dtype::Code::Bool, 1})[0]);
  } else if (parameter.kind == Kind::Number) {
    value.numbers[0] = bytes_of(parameter.name, object, dtype_for(parameter.typed, call));
  } else if (parameter.kind == Kind::NumberForAxes || parameter.kind == Kind::FlagForAxes) {
    read_for_axes(parameter.name, object, is_flag ? Dtype{Dtype::Code::Bool, 1} : call.first, value);
  } else if (parameter.kind == Kind::Distribution) {
    const auto distributions = nb::module_::import_("weft._distributions");
    const bool is_real = call.first.code == Dtype::Code::Float;
    const bool is_normal = is_real && nb::isinstance(object, distributions.attr("Normal"));
    if (!is_normal && !nb::isinstance(object, distributions.attr("Uniform"))) {
      throw WrongType(must_be(parameter.name, is_real ? "a Uniform or a Normal" : "a Uniform for integers", object));
    }
    const auto field = [&](const char* name) { return bytes_of(name, nb::getattr(object, name), call.first); };
    value.integer = is_normal ? 1 : 0;
    value.numbers = {field(is_normal ? "mean" : "lo"), field(is_normal ? "sd" : "hi")};
  } else {
    const Bytes bytes =
        bytes_of(parameter.name, object, {parameter.kind == Kind::Count ? Dtype::Code::Int : Dtype::Code::UInt, 8});
    std::memcpy(&value.integer, bytes.data(), sizeof(value.integer));
    if (parameter.kind == Kind::Count && static_cast<std::int64_t>(value.integer) < 0) {
      throw std::invalid_argument(must_be(parameter.name, "0 or more", object));
    }
  }
}

}  // namespace weft::python

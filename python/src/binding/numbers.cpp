#include "binding/numbers.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace weft::python {
namespace {

using enum Dtype::Code;

template <class Number>
Bytes stored(Number number) {
  Bytes bytes{};
  std::memcpy(bytes.data(), &number, sizeof(number));
  return bytes;
}

Bytes integer_bytes(const char* name, nb::handle number, Dtype dtype) {
  // NumPy's own bool is no index.
  const bool is_bool = std::string_view(Py_TYPE(number.ptr())->tp_name).starts_with("numpy.bool");
  const nb::object integer = nb::steal(is_bool ? PyNumber_Long(number.ptr()) : PyNumber_Index(number.ptr()));
  if (!integer) {
    PyErr_Clear();
    throw WrongType(must_be(name, "an integer", number));
  }
  const int bits = dtype.code == Bool ? 1 : 8 * dtype.bytes;
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - bits + (dtype.code == Int ? 1 : 0));
  const std::int64_t least = dtype.code == Int ? -static_cast<std::int64_t>(most) - 1 : 0;
  if (integer < nb::int_(least) || integer > nb::int_(most)) {
    throw std::invalid_argument(must_be(name, "from " + std::to_string(least) + " to " + std::to_string(most), number));
  }
  static_assert(std::endian::native == std::endian::little, "a narrow integer is the first bytes of a wide one");
  return stored(PyLong_AsUnsignedLongLongMask(integer.ptr()));
}

}  // namespace

std::string name_of(Dtype dtype) {
  const std::string bits = std::to_string(8 * dtype.bytes);
  switch (dtype.code) {
    case Int:
      return "int" + bits;
    case UInt:
      return "uint" + bits;
    case Float:
      return "float" + bits;
    case BFloat:
      return "bfloat" + bits;
    case Complex:
      return "complex" + bits;
    case Bool:
      return "bool";
  }
  return "DLPack's type " + std::to_string(static_cast<int>(dtype.code));
}

std::string names_of(const std::vector<Dtype>& dtypes) {
  std::string names;
  for (const Dtype& dtype : dtypes)
    names += (names.empty() ? "" : &dtype == &dtypes.back() ? " or " : ", ") + name_of(dtype);
  return names;
}

Dtype dtype_for(Typed typed, const Call& call) {
  if (typed == Typed::Index) return {Int, 8};
  if (typed == Typed::Second) return call.second;
  if (typed == Typed::RealOfFirst && call.first.code == Complex) return {Float, call.first.bytes / 2};
  return call.first;
}

Bytes bytes_of(const char* name, nb::handle number, Dtype dtype) {
  if (!PyLong_Check(number.ptr()) && !PyFloat_Check(number.ptr()) && !PyComplex_Check(number.ptr()))
    nb::module_::import_("weft._arrays").attr("require_plain")(name, number);
  if (dtype.code != Float && dtype.code != Complex) return integer_bytes(name, number, dtype);
  const Py_complex given = PyComplex_AsCComplex(number.ptr());
  if (PyErr_Occurred() != nullptr || (dtype.code == Float && given.imag != 0)) {
    PyErr_Clear();
    throw WrongType(must_be(name, dtype.code == Float ? "a real number" : "a number", number));
  }
  const std::array parts{given.real, given.imag};
  if (dtype.bytes == (dtype.code == Float ? 8 : 16)) return stored(parts);
  const std::array narrow{static_cast<float>(parts[0]), static_cast<float>(parts[1])};
  if (std::isinf(narrow[0]) != std::isinf(parts[0]) || std::isinf(narrow[1]) != std::isinf(parts[1])) {
    throw std::invalid_argument(must_be(name, "within the range of " + name_of(dtype), number));
  }
  return stored(narrow);
}

std::string must_be(const char* name, const std::string& rule, nb::handle given) {
  constexpr std::size_t longest = 40;
  const nb::str text = nb::repr(given);
  return name + (" must be " + rule) + ", not " + (nb::len(text) <= longest ? text : nb::inst_name(given)).c_str();
}

}  // namespace weft::python

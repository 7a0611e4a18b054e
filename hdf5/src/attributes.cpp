// Numbers and strings, with the types that h5py gives Python's.

#include "hdf5/src/attributes.hpp"

#include <charconv>

namespace weft::detail {
namespace {

template <class Number>
Id type_of_number() {
  const NumberKind kind = std::is_same_v<Number, bool>       ? NumberKind::Bool
                          : std::is_floating_point_v<Number> ? NumberKind::Real
                          : std::is_signed_v<Number>         ? NumberKind::Signed
                                                             : NumberKind::Unsigned;
  return type_of(kind, sizeof(Number));
}

Id type_of_text(std::size_t bytes, H5T_cset_t characters) {
  Id type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, bytes));
  checked(H5Tset_cset(type, characters));
  return type;
}

template <class Number>
Number read_number(hid_t attribute) {
  Number number{};
  checked(H5Aread(attribute, type_of_number<Number>(), &number));
  return number;
}

std::string read_text(hid_t attribute, hid_t type) {
  if (checked(H5Tis_variable_str(type)) == 0) {
    std::vector<char> text(H5Tget_size(type) + 1);
    checked(H5Aread(attribute, type_of_text(text.size(), H5Tget_cset(type)), text.data()));
    return text.data();
  }
  char* text = nullptr;
  checked(H5Aread(attribute, type_of_text(H5T_VARIABLE, H5Tget_cset(type)), static_cast<void*>(&text)));
  const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
  return text == nullptr ? "" : text;
}

Attribute read_value(hid_t attribute) {
  const Id type(H5Aget_type(attribute));
  const H5T_class_t kind = H5Tget_class(type);
  if (H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) == 1) {
    if (kind == H5T_STRING) return read_text(attribute, type);
    if (kind == H5T_FLOAT && H5Tget_size(type) <= 8) return read_number<double>(attribute);
    if ((kind == H5T_INTEGER || kind == H5T_ENUM) && H5Tget_size(type) <= 8) {
      if (H5Tget_sign(type) == H5T_SGN_NONE) return read_number<std::uint64_t>(attribute);
      return read_number<std::int64_t>(attribute);
    }
  }
  throw std::runtime_error("it is not one number or one string");
}

std::string attribute_named(const std::string& name) { return "attribute \"" + name + '"'; }

}  // namespace

void write_attribute(hid_t object, const std::string& name, const Attribute& value) {
  const auto write = [&](hid_t type, const void* bytes) {
    Id attribute(H5Acreate2(object, name.c_str(), type, Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, bytes));
    attribute.close();
  };
  const auto write_held = [&]<class Held>(const Held& held) {
    if constexpr (std::is_same_v<Held, std::string>) {
      const char* text = held.c_str();
      write(type_of_text(H5T_VARIABLE, H5T_CSET_UTF8), static_cast<const void*>(&text));
    } else {
      write(type_of_number<Held>(), &held);
    }
  };
  std::visit(write_held, value);
}

std::string text_of(const Attribute& value) {
  const auto spell = []<class Held>(const Held& held) -> std::string {
    if constexpr (std::is_same_v<Held, std::string>) {
      return '"' + held + '"';
    } else {
      char text[32];
      return {text, std::to_chars(text, std::end(text), +held).ptr};
    }
  };
  return std::visit(spell, value);
}

Attribute read_attribute(const std::filesystem::path& path, const std::string& name) {
  const LibraryLock lock;
  Attribute value;
  with_context("load_attribute", attribute_named(name), path, [&] {
    const Id file = open_to_read(path);
    if (!has_attribute(file, name.c_str())) throw std::runtime_error("the root has no such attribute");
    value = read_value(Id(H5Aopen(file, name.c_str(), H5P_DEFAULT)));
  });
  return value;
}

void refuse_attribute(const std::filesystem::path& path, const std::string& name, const Attribute& found) {
  throw std::runtime_error("weft::load_attribute: " + attribute_named(name) + " of \"" + path.string() + "\": it is " +
                           text_of(found) + ", which the wanted type cannot hold");
}

}  // namespace weft::detail

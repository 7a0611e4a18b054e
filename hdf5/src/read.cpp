#include <sstream>

#include "hdf5/src/stored_bytes.hpp"

namespace weft::detail {
namespace {

/// As NumPy names it. An enum is its integer, and the order of the bytes does not matter.
std::string name_of_type(hid_t type) {  // NOLINT(misc-no-recursion): an enum's base is an integer
  const std::string bits = std::to_string(8 * H5Tget_size(type));
  const auto has = [&](const char* a, const char* b) {
    return H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, a) >= 0 && H5Tget_member_index(type, b) >= 0;
  };
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
      return (H5Tget_sign(type) == H5T_SGN_NONE ? "uint" : "int") + bits;
    case H5T_FLOAT:
      return "float" + bits;
    case H5T_ENUM:
      return has("FALSE", "TRUE") ? "bool" : name_of_type(Id(H5Tget_super(type)));
    case H5T_COMPOUND:
      if (has("r", "i") && H5Tget_member_class(type, 0) == H5T_FLOAT && H5Tget_member_class(type, 1) == H5T_FLOAT)
        return "complex" + bits;
      [[fallthrough]];
    default:
      return "a type that is no number";
  }
}

std::string describe(hid_t type, const std::vector<hsize_t>& shape) {
  std::ostringstream text;
  text << name_of_type(type) << " of shape (";
  for (std::size_t r = 0; r < shape.size(); ++r) text << (r > 0 ? ", " : "") << shape[r];
  return text.str() + ')';
}

/// A character keeps its bits, whichever sign it had on the machine that saved it.
Id type_to_read(const SavedField& field, hid_t dataset) {
  if (!field.is_character) return type_of(field.kind, field.component_bytes);
  const bool is_unsigned = name_of_type(Id(H5Dget_type(dataset))).starts_with("uint");
  return type_of(is_unsigned ? NumberKind::Unsigned : NumberKind::Signed, field.component_bytes);
}

/// Opens each field's dataset, and returns the number of records on which they agree.
index_t open_fields(const Checkpoint& checkpoint, hid_t group, std::vector<Id>& datasets) {
  /// Deflate packs 1,032 bytes into one at best.
  constexpr double max_packed = 4096;
  hsize_t records = 0;
  bool has_data = false;
  for (const SavedField& field : checkpoint.fields) {
    if (!has_link(group, field.name)) throw std::runtime_error("it has no dataset for the field \"" + field.name + '"');
    const Id& dataset = datasets.emplace_back(H5Dopen2(group, field.name.c_str(), H5P_DEFAULT));
    const double stored = StoredBytes::of(dataset);
    const std::vector<hsize_t> shape = shape_of(dataset);
    if (datasets.size() == 1 && !shape.empty()) records = shape[0];

    const std::string found = describe(Id(H5Dget_type(dataset)), shape);
    const std::string wanted = describe(type_to_read(field, dataset), shape_of(field, static_cast<index_t>(records)));
    if (found != wanted)
      throw std::runtime_error(("dataset \"" + field.name + "\" is ").append(found).append(", not ").append(wanted));
    // A dataset may be left at its fill value, but one must vouch for the size.
    has_data =
        has_data || stored * max_packed >= static_cast<double>(records) * static_cast<double>(member_bytes(field));
  }
  if (!has_data)
    throw std::runtime_error("it claims " + std::to_string(records) + " records, but does not hold their data");
  return static_cast<index_t>(records);
}

}  // namespace

void read_checkpoint(const Checkpoint& checkpoint, const SlabMover& mover) {
  with_context("load", checkpoint, [&] {
    const Id file = open_to_read(checkpoint.path);
    const Id group(H5Gopen2(file, checkpoint.group.c_str(), H5P_DEFAULT));
    require_known_version(group);
    std::vector<Id> datasets;
    const index_t records = open_fields(checkpoint, group, datasets);
    auto* buffer = static_cast<unsigned char*>(prepare_buffer(checkpoint, records, mover));
    for (int number = 0; number < std::ssize(datasets); ++number) {
      const SavedField& field = checkpoint.fields[number];
      const Id type = type_to_read(field, datasets[number]);
      for_each_slab(checkpoint, number, records, [&](const Slab& slab, hid_t in_memory, hid_t in_file) {
        // HDF5 leaves what was never written alone, if the dataset has no fill value.
        unsigned char* end = std::fill_n(buffer, slab.count * member_bytes(field), 0);
        checked(H5Dread(datasets[number], type, in_memory, in_file, H5P_DEFAULT, buffer));
        if (field.kind == NumberKind::Bool)
          std::replace_if(
              buffer, end, [](unsigned char byte) { return byte > 1; }, 1);
        mover.move(slab);
      });
    }
  });
}

}  // namespace weft::detail

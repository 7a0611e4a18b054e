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

/// Whether the second type holds each value of the first.
bool widens_to(hid_t stored, hid_t wanted) {
  const std::string from = name_of_type(stored);
  const std::string to = name_of_type(wanted);
  const bool is_wider = H5Tget_size(wanted) > H5Tget_size(stored);
  const auto goes = [&](const char* first, const char* second) {
    return from.starts_with(first) && to.starts_with(second);
  };
  return from == to ||
         (is_wider && (goes("int", "int") || goes("uint", "uint") || goes("uint", "int") || goes("int", "float") ||
                       goes("uint", "float") || goes("float", "float") || goes("complex", "complex")));
}

/// Opens each field's dataset, and returns the number of records on which they agree.
index_t open_fields(const SavedGroup& saved, hid_t group, bool may_lack, std::vector<std::optional<Id>>& datasets) {
  /// Deflate packs 1,032 bytes into one at best.
  constexpr double max_packed = 4096;
  std::optional<hsize_t> records;
  bool has_data = false;
  for (const SavedField& field : saved.fields) {
    datasets.emplace_back();
    const bool is_last_chance = !records && &field == &saved.fields.back();
    if (!has_link(group, field.name) && may_lack && !is_last_chance) continue;
    if (!has_link(group, field.name)) throw std::runtime_error("it has no dataset for the field \"" + field.name + '"');
    const Id& dataset = datasets.back().emplace(H5Dopen2(group, field.name.c_str(), H5P_DEFAULT));
    const double stored = StoredBytes::of(dataset);
    const std::vector<hsize_t> shape = shape_of(dataset);
    if (!records) records = shape.empty() ? 0 : shape[0];

    const Id type(H5Dget_type(dataset));
    const Id wanted = type_to_read(field, dataset);
    const std::vector<hsize_t> wanted_shape = shape_of(field, static_cast<index_t>(*records));
    if (shape != wanted_shape || !widens_to(type, wanted)) {
      throw std::runtime_error(("dataset \"" + field.name + "\" is ")
                                   .append(describe(type, shape))
                                   .append(", not ")
                                   .append(describe(wanted, wanted_shape)));
    }
    // A dataset may be left at its fill value, but one must vouch for the size.
    has_data =
        has_data || stored * max_packed >= static_cast<double>(*records) * static_cast<double>(member_bytes(field));
  }
  if (!has_data)
    throw std::runtime_error("it claims " + std::to_string(records.value_or(0)) +
                             " records, but does not hold their data");
  return static_cast<index_t>(records.value_or(0));
}

/// Returns the number of all the records.
index_t read_share(const Savers& savers, const SavedGroup& saved, bool may_lack, const SlabMover& mover) {
  const Id file = open_to_read(saved.path);
  const Id group(H5Gopen2(file, saved.group.c_str(), H5P_DEFAULT));
  require_known_version(group);
  std::vector<std::optional<Id>> datasets;
  const index_t total = open_fields(saved, group, may_lack, datasets);
  const auto start_of = [&](index_t rank) {
    return total / savers.size() * rank + std::min(rank, total % savers.size());
  };
  const Share share{start_of(savers.rank()), start_of(savers.rank() + 1) - start_of(savers.rank()), total};
  auto* buffer = static_cast<unsigned char*>(prepare_buffer(saved, share.count, mover));
  for (int number = 0; number < std::ssize(datasets); ++number) {
    const std::optional<Id>& found = datasets[number];
    if (!found) continue;
    const hid_t dataset = *found;
    const SavedField& field = saved.fields[number];
    const Id type = type_to_read(field, dataset);
    for_each_slab(saved, number, share.count, [&](const Slab& slab) {
      // HDF5 leaves what was never written alone, if the dataset has no fill value.
      unsigned char* end = std::fill_n(buffer, slab.count * member_bytes(field), 0);
      checked(H5Dread(dataset, type, space_of(shape_of(field, slab.count)), space_in_file(field, share, slab),
                      H5P_DEFAULT, buffer));
      if (field.kind == NumberKind::Bool)
        std::transform(buffer, end, buffer, [](unsigned char byte) { return byte != 0; });
      mover.move(slab);
    });
  }
  return total;
}

}  // namespace

void read_group(const Savers& savers, const SavedGroup& saved, bool may_lack, const SlabMover& mover) {
  savers.agree("load", group_named(saved.group) + " of \"" + saved.path.string() + '"');
  index_t total = 0;
  savers.all_or_none([&] {
    const LibraryLock lock;
    with_context("load", group_named(saved.group), saved.path,
                 [&] { total = read_share(savers, saved, may_lack, mover); });
  });
  savers.agree("load", "a file of " + std::to_string(total) + " records");
}

}  // namespace weft::detail

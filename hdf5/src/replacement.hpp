#pragma once

// What a save does to a file that exists: it replaces the datasets of the struct's fields, and nothing else.

#include <optional>

#include "hdf5/src/draft.hpp"
#include "hdf5/src/format.hpp"

namespace weft::detail {

struct ReplacedField {
  std::optional<Id> old;
  /// The dataset stays and gets new values, so each reference to it stays valid.
  bool is_overwritten = false;
  /// Its old values, if nothing else needs them.
  std::optional<ByteRange> dropped;
};

/// The group of the checkpoint, if the file has it.
inline std::optional<Id> existing_group(hid_t file, const Names& path) {
  std::string walked;
  for (const std::string& name : path) {
    walked += (walked.empty() ? "" : "/") + name;
    if (!has_link(file, walked)) return std::nullopt;
    const Id group(H5Oopen(file, walked.c_str(), H5P_DEFAULT));
    if (H5Iget_type(group) != H5I_GROUP) throw std::runtime_error('"' + name + "\" is there already, and is no group");
    if (file_of(group) != file_of(file)) throw std::runtime_error('"' + name + "\" is a link to another file");
  }
  if (!is_only_name(file, walked))
    throw std::runtime_error("it is a link to a group that has another name, whose records would be replaced too");
  return Id(H5Gopen2(file, walked.c_str(), H5P_DEFAULT));
}

/// Through any kind of link. One that leads nowhere, or to something else, gives none.
inline std::optional<Id> dataset_at(hid_t group, const std::string& name) {
  const hid_t dataset = H5Dopen2(group, name.c_str(), H5P_DEFAULT);
  return dataset < 0 ? std::nullopt : std::optional<Id>(dataset);
}

/// A filter may be missing or lose digits, and the other kinds of storage lie in other files.
inline bool is_stored_plainly(hid_t dataset) {
  const Id creation(H5Dget_create_plist(dataset));
  return H5Pget_layout(creation) != H5D_VIRTUAL && H5Pget_external_count(creation) == 0 &&
         H5Pget_nfilters(creation) == 0;
}

inline ReplacedField replaced_field(hid_t group, const SavedField& field, index_t records) {
  if (!has_link(group, field.name)) return {};
  ReplacedField replaced{dataset_at(group, field.name), false, {}};
  if (!replaced.old) throw std::runtime_error('"' + field.name + "\" is there already, and is no dataset");
  const hid_t old = *replaced.old;
  if (is_only_name(group, field.name) && is_stored_plainly(old)) {
    replaced.is_overwritten = shape_of(old) == shape_of(field, records) &&
                              checked(H5Tequal(Id(H5Dget_type(old)), type_of(field.kind, field.component_bytes))) > 0;
    if (const haddr_t offset = H5Dget_offset(old); offset != HADDR_UNDEF && H5Dget_storage_size(old) != 0)
      replaced.dropped = {static_cast<index_t>(offset), static_cast<index_t>(offset + H5Dget_storage_size(old))};
  }
  if (!replaced.is_overwritten && (has_attribute(old, "DIMENSION_LIST") || has_attribute(old, "REFERENCE_LIST"))) {
    throw std::runtime_error("dataset \"" + field.name +
                             "\" has or is a dimension scale, which would dangle if it were made anew");
  }
  return replaced;
}

/// A dataset with a row for each old record is one of their fields. Deleting it would lose data, and keeping it would
/// mix two sets of records.
inline void require_no_other_field(hid_t group, const SavedGroup& saved, const std::vector<ReplacedField>& fields) {
  std::optional<hsize_t> old_records;
  for (const ReplacedField& field : fields) {
    if (field.old && !shape_of(*field.old).empty()) old_records = shape_of(*field.old)[0];
  }
  if (!old_records && !has_attribute(group, version_attribute)) return;
  std::string others;
  for (const std::string& name : links_in(group)) {
    if (std::ranges::find(saved.fields, name, &SavedField::name) != saved.fields.end()) continue;
    const std::optional<Id> dataset = dataset_at(group, name);
    if (!dataset || has_attribute(*dataset, "REFERENCE_LIST")) continue;  // a dimension scale
    const std::vector<hsize_t> shape = shape_of(*dataset);
    if (!shape.empty() && shape[0] == old_records.value_or(shape[0]))
      others += (others.empty() ? "\"" : ", \"") + name + '"';
  }
  if (!others.empty())
    throw std::runtime_error("its records have fields that the struct lacks: " + others + ". Save to another group");
}

/// One for each field. Throws where a save would lose anything else.
inline std::vector<ReplacedField> plan_replacement(hid_t file, const SavedGroup& saved, const Names& path,
                                                   index_t records) {
  require_no_writer(file);
  const std::optional<Id> group = existing_group(file, path);
  if (!group) return std::vector<ReplacedField>(saved.fields.size());
  require_known_version(*group);
  std::vector<ReplacedField> fields;
  for (const SavedField& field : saved.fields) fields.push_back(replaced_field(*group, field, records));
  require_no_other_field(*group, saved, fields);
  return fields;
}

}  // namespace weft::detail

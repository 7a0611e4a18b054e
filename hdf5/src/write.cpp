#include <optional>
#include <span>

#include "draft.hpp"
#include "format.hpp"

namespace weft::detail {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

template <class Info>
herr_t collect_name(hid_t /*owner*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<Names*>(names)->emplace_back(name);
  return 0;
}

void copy_attributes(hid_t from, hid_t to) {
  Names names;
  checked(H5Aiterate2(from, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name<H5A_info_t>, &names));
  for (const std::string& name : names) {
    const Id attribute(H5Aopen(from, name.c_str(), H5P_DEFAULT));
    const Id type(H5Tcopy(Id(H5Aget_type(attribute))));
    const Id space(H5Aget_space(attribute));
    const Id copy(H5Acreate2(to, name.c_str(), type, space, Id(H5Aget_create_plist(attribute)), H5P_DEFAULT));
    std::vector<std::byte> value(H5Tget_size(type) * checked(H5Sget_simple_extent_npoints(space)));
    if (value.empty()) continue;
    checked(H5Aread(attribute, type, value.data()));
    checked(H5Awrite(copy, type, value.data()));
    checked(H5Dvlen_reclaim(type, space, H5P_DEFAULT, value.data()));
  }
}

/// Copies all that a group holds but the group at `left_out` below it.
void copy_others(hid_t from, hid_t to, std::span<const std::string> left_out) {  // NOLINT(misc-no-recursion): a path
  copy_attributes(from, to);
  Names names;
  checked(H5Literate(from, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name<H5L_info_t>, &names));
  for (const std::string& link : names) {
    const char* name = link.c_str();
    H5L_info_t info;
    checked(H5Lget_info(from, name, &info, H5P_DEFAULT));
    if (link == left_out.front()) {
      const Id object(H5Oopen(from, name, H5P_DEFAULT));
      if (H5Iget_type(object) != H5I_GROUP)
        throw std::runtime_error('"' + link + "\" is there already, and is no group");
      if (left_out.size() > 1)
        copy_others(object, Id(H5Gcreate2(to, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)), left_out.subspan(1));
    } else if (info.type == H5L_TYPE_HARD) {
      checked(H5Ocopy(from, name, to, name, H5P_DEFAULT, H5P_DEFAULT));
    } else {
      checked(H5Lcopy(from, name, to, name, H5P_DEFAULT, H5P_DEFAULT));
    }
  }
}

void write_group(hid_t file, const Checkpoint& checkpoint, index_t records, const SlabMover& mover) {
  const Id with_parents(H5Pcreate(H5P_LINK_CREATE));
  checked(H5Pset_create_intermediate_group(with_parents, 1));
  const Id group(H5Gcreate2(file, checkpoint.group.c_str(), with_parents, H5P_DEFAULT, H5P_DEFAULT));
  const Id version(
      H5Acreate2(group, version_attribute, H5T_NATIVE_INT64, Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(version, H5T_NATIVE_INT64, &format_version));

  const void* buffer = prepare_buffer(checkpoint, records, mover);
  for (int number = 0; number < std::ssize(checkpoint.fields); ++number) {
    const SavedField& field = checkpoint.fields[number];
    const Id type = type_of(field.kind, field.component_bytes);
    Id dataset(H5Dcreate2(group, field.name.c_str(), type, space_of(shape_of(field, records)), H5P_DEFAULT, H5P_DEFAULT,
                          H5P_DEFAULT));
    for_each_slab(checkpoint, number, records, [&](const Slab& slab, hid_t in_memory, hid_t in_file) {
      mover.move(slab);
      checked(H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, buffer));
    });
    dataset.close();
  }
}

/// No less than the new file takes: what the old one holds beside the group's datasets, and the new ones.
index_t room_for(const Checkpoint& checkpoint, index_t records, const std::optional<Id>& old) {
  constexpr index_t for_headers = 4096;
  hsize_t kept = 0;
  if (old) checked(H5Fget_filesize(*old, &kept));
  index_t added = 4 * for_headers;
  for (const SavedField& field : checkpoint.fields) {
    added += for_headers + records * member_bytes(field);
    const hid_t replaced = old ? H5Dopen2(*old, (checkpoint.group + '/' + field.name).c_str(), H5P_DEFAULT) : -1;
    if (replaced >= 0) kept -= std::min(kept, H5Dget_storage_size(Id(replaced)));
  }
  return added + static_cast<index_t>(kept + kept / 16);
}

}  // namespace

void write_checkpoint(const Checkpoint& checkpoint, index_t records, const SlabMover& mover) {
  Names parts;
  for (const fs::path& part : fs::path(checkpoint.group).relative_path()) {
    if (!part.empty() && part != ".") parts.push_back(part.string());
  }
  if (parts.empty())
    throw std::invalid_argument("weft::save: the group must have a name; got \"" + checkpoint.group + '"');

  with_context("save", checkpoint, [&] {
    std::optional<Id> old;
    if (fs::exists(checkpoint.path) && fs::file_size(checkpoint.path) > 0) old.emplace(open_to_read(checkpoint.path));
    const Draft draft(checkpoint.path);
    Id file = draft.start(room_for(checkpoint, records, old));
    if (old) copy_others(*old, file, parts);
    write_group(file, checkpoint, records, mover);
    file.close();
    draft.replace_original();
  });
}

}  // namespace weft::detail

#include "hdf5/src/layout.hpp"
#include "hdf5/src/replacement.hpp"

namespace weft::detail {
namespace {

/// Each takes the place of the old one's header. Their values get room when they are written, after all old ones went.
std::vector<Id> make_datasets(hid_t group, const SavedGroup& saved, index_t records,
                              const std::vector<ReplacedField>& replaced) {
  std::vector<Id> datasets;
  for (std::size_t number = 0; number < replaced.size(); ++number) {
    const SavedField& field = saved.fields[number];
    if (replaced[number].is_overwritten) {
      datasets.emplace_back(H5Dopen2(group, field.name.c_str(), H5P_DEFAULT));
      continue;
    }
    if (replaced[number].old) checked(H5Ldelete(group, field.name.c_str(), H5P_DEFAULT));
    datasets.emplace_back(H5Dcreate2(group, field.name.c_str(), type_of(field.kind, field.component_bytes),
                                     space_of(shape_of(field, records)), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (replaced[number].old) copy_attributes(*replaced[number].old, datasets.back());
  }
  return datasets;
}

void write_fields(std::vector<Id> datasets, const SavedGroup& saved, index_t records, const SlabMover& mover) {
  const void* buffer = prepare_buffer(saved, records, mover);
  for (int number = 0; number < std::ssize(datasets); ++number) {
    const SavedField& field = saved.fields[number];
    const Id type = type_of(field.kind, field.component_bytes);
    for_each_slab(saved, number, records, [&](const Slab& slab) {
      mover.move(slab);
      checked(H5Dwrite(datasets[number], type, space_of(shape_of(field, slab.count)),
                       space_in_file(field, {0, records, records}, slab), H5P_DEFAULT, buffer));
    });
    datasets[number].close();
  }
}

/// No less than the new file takes; HDF5 gives back the rest as it closes. HDF5 1.10 must not meet a full disk itself,
/// since it keeps a dangling identifier of a file that it could not close.
index_t room_for(const SavedGroup& saved, index_t records, const std::vector<ReplacedField>& replaced,
                 index_t old_bytes) {
  index_t bytes = old_bytes + old_bytes / 16 + 4 * for_headers;
  for (std::size_t number = 0; number < replaced.size(); ++number) {
    const bool has_room = replaced[number].is_overwritten && replaced[number].dropped;
    bytes += for_headers + (has_room ? 0 : records * member_bytes(saved.fields[number]));
  }
  return bytes;
}

}  // namespace

void write_group(const SavedGroup& saved, index_t records, const SlabMover& mover) {
  const Names path = path_of_group("save", saved.group);
  const LibraryLock lock;
  with_context("save", group_named(saved.group), saved.path, [&] {
    Draft draft(saved.path);
    const index_t old_bytes = draft.open_original();
    // While it is open, HDF5's own lock keeps other writers out.
    std::optional<Id> old;
    if (old_bytes != 0) old.emplace(open_to_read(saved.path));
    const std::vector<ReplacedField> replaced =
        old ? plan_replacement(*old, saved, path, records) : std::vector<ReplacedField>(saved.fields.size());

    draft.reserve(room_for(saved, records, replaced, old_bytes));
    std::vector<ByteRange> dropped;
    for (const ReplacedField& field : replaced) {
      if (field.dropped) dropped.push_back(*field.dropped);
    }
    old ? draft.copy_original(dropped) : draft.start_with(empty_file(draft));

    Id file = open_to_write(draft);
    release_holes(file);
    write_fields(make_datasets(versioned_group(file, path), saved, records, replaced), saved, records, mover);
    occupy_holes(file);
    file.close();
    draft.replace_original();
  });
}

}  // namespace weft::detail

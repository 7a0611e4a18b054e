#include "hdf5/src/free_space.hpp"
#include "hdf5/src/replacement.hpp"

namespace weft::detail {
namespace {

/// Made in memory, and read once it is closed: H5Fget_file_image gives such a file a wrong checksum in HDF5 1.10.
std::vector<char> empty_file(const Draft& draft) {
  std::vector<char> image;
  H5FD_file_image_callbacks_t into_image{};
  into_image.image_realloc = [](void* /*old*/, std::size_t size, H5FD_file_image_op_t /*why*/, void* bytes) -> void* {
    static_cast<std::vector<char>*>(bytes)->resize(size);
    return static_cast<std::vector<char>*>(bytes)->data();
  };
  into_image.image_free = [](void* /*old*/, H5FD_file_image_op_t /*why*/, void* /*bytes*/) -> herr_t { return 0; };
  into_image.udata_copy = [](void* bytes) { return bytes; };
  into_image.udata_free = [](void* /*bytes*/) -> herr_t { return 0; };
  into_image.udata = &image;
  const Id in_memory(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(in_memory, 4096, false));
  checked(H5Pset_file_image_callbacks(in_memory, &into_image));
  const Id creation(H5Pcreate(H5P_FILE_CREATE));
  track_free_space(creation);
  Id(H5Fcreate((draft.path().string() + ".empty").c_str(), H5F_ACC_TRUNC, creation, in_memory)).close();
  return image;
}

Id open_to_write(const Draft& draft) {
  // What is left of a block that HDF5 takes in advance would be lost at each save.
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_meta_block_size(access, 0));
  checked(H5Pset_small_data_block_size(access, 0));
  // So would a few bytes for each name that is replaced in a group of HDF5 1.6's format.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST));
  return Id(H5Fopen(draft.path().c_str(), H5F_ACC_RDWR, access));
}

Id versioned_group(hid_t file, const Names& path) {
  Id group(H5Gopen2(file, "/", H5P_DEFAULT));
  for (const std::string& name : path) group = open_or_create(group, name);
  if (!has_attribute(group, version_attribute)) {
    const Id version(
        H5Acreate2(group, version_attribute, H5T_NATIVE_INT64, Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(version, H5T_NATIVE_INT64, &format_version));
  }
  return group;
}

/// Each takes the place of the old one's header. Their values get room when they are written, after all old ones went.
std::vector<Id> make_datasets(hid_t group, const Checkpoint& checkpoint, index_t records,
                              const std::vector<ReplacedField>& replaced) {
  std::vector<Id> datasets;
  for (std::size_t number = 0; number < replaced.size(); ++number) {
    const SavedField& field = checkpoint.fields[number];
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

void write_fields(std::vector<Id> datasets, const Checkpoint& checkpoint, index_t records, const SlabMover& mover) {
  const void* buffer = prepare_buffer(checkpoint, records, mover);
  for (int number = 0; number < std::ssize(datasets); ++number) {
    const SavedField& field = checkpoint.fields[number];
    const Id type = type_of(field.kind, field.component_bytes);
    for_each_slab(checkpoint, number, records, [&](const Slab& slab, hid_t in_memory, hid_t in_file) {
      mover.move(slab);
      checked(H5Dwrite(datasets[number], type, in_memory, in_file, H5P_DEFAULT, buffer));
    });
    datasets[number].close();
  }
}

/// No less than the new file takes; HDF5 gives back the rest as it closes. HDF5 1.10 must not meet a full disk itself,
/// since it keeps a dangling identifier of a file that it could not close.
index_t room_for(const Checkpoint& checkpoint, index_t records, const std::vector<ReplacedField>& replaced,
                 index_t old_bytes) {
  constexpr index_t for_headers = 4096;
  index_t bytes = old_bytes + old_bytes / 16 + 4 * for_headers;
  for (std::size_t number = 0; number < replaced.size(); ++number) {
    const bool has_room = replaced[number].is_overwritten && replaced[number].dropped;
    bytes += for_headers + (has_room ? 0 : records * member_bytes(checkpoint.fields[number]));
  }
  return bytes;
}

}  // namespace

void write_checkpoint(const Checkpoint& checkpoint, index_t records, const SlabMover& mover) {
  Names path;
  for (const std::filesystem::path& part : std::filesystem::path(checkpoint.group).relative_path()) {
    if (!part.empty() && part != ".") path.push_back(part.string());
  }
  if (path.empty() || path.front() == placeholders_group) {
    throw std::invalid_argument("weft::save: the group must have a name of its own; got \"" + checkpoint.group + '"');
  }

  with_context("save", checkpoint, [&] {
    Draft draft(checkpoint.path);
    const index_t old_bytes = draft.open_original();
    // While it is open, HDF5's own lock keeps other writers out.
    std::optional<Id> old;
    if (old_bytes != 0) old.emplace(open_to_read(checkpoint.path));
    const std::vector<ReplacedField> replaced =
        old ? plan_replacement(*old, checkpoint, path, records) : std::vector<ReplacedField>(checkpoint.fields.size());

    draft.reserve(room_for(checkpoint, records, replaced, old_bytes));
    std::vector<ByteRange> dropped;
    for (const ReplacedField& field : replaced) {
      if (field.dropped) dropped.push_back(*field.dropped);
    }
    old ? draft.copy_original(dropped) : draft.start_with(empty_file(draft));

    Id file = open_to_write(draft);
    release_holes(file);
    write_fields(make_datasets(versioned_group(file, path), checkpoint, records, replaced), checkpoint, records, mover);
    occupy_holes(file);
    file.close();
    draft.replace_original();
  });
}

}  // namespace weft::detail

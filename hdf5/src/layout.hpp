#pragma once

// What `save` and `Checkpoint` share: a draft as an HDF5 file, and its groups.

#include "hdf5/src/draft.hpp"
#include "hdf5/src/free_space.hpp"

namespace weft::detail {

/// No less than the bytes that HDF5 takes to describe an object.
inline constexpr index_t for_headers = 4096;

inline Names path_of_group(const char* routine, const std::string& group) {
  Names path;
  for (const std::filesystem::path& part : std::filesystem::path(group).relative_path()) {
    if (!part.empty() && part != ".") path.push_back(part.string());
  }
  if (path.empty() || path.front() == placeholders_group || group.find('\0') != std::string::npos)
    throw std::invalid_argument(std::string("weft::") + routine + ": the group must have a name of its own; got \"" +
                                group + '"');
  return path;
}

/// Made in memory, and read once it is closed: H5Fget_file_image gives such a file a wrong checksum in HDF5 1.10.
inline std::vector<char> empty_file(const Draft& draft) {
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

inline Id open_to_write(const Draft& draft) {
  // What is left of a block that HDF5 takes in advance would be lost at each save.
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_meta_block_size(access, 0));
  checked(H5Pset_small_data_block_size(access, 0));
  // So would a few bytes for each name that is replaced in a group of HDF5 1.6's format.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST));
  return Id(H5Fopen(draft.path().c_str(), H5F_ACC_RDWR, access));
}

inline Id versioned_group(hid_t file, const Names& path) {
  Id group(H5Gopen2(file, "/", H5P_DEFAULT));
  for (const std::string& name : path) group = open_or_create(group, name);
  if (!has_attribute(group, version_attribute)) {
    const Id version(
        H5Acreate2(group, version_attribute, H5T_NATIVE_INT64, Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(version, H5T_NATIVE_INT64, &format_version));
  }
  return group;
}

}  // namespace weft::detail

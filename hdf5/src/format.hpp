#pragma once

// What the reader and the writer agree on. Users keep these files, so a change needs a new version.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <weft/detail/checkpoint.hpp>

#include "hdf5/src/objects.hpp"

namespace weft::detail {

inline constexpr const char* version_attribute = "weft_format";
inline constexpr std::int64_t format_version = 1;

inline hid_t real_type(index_t bytes) { return bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE; }

/// The types that h5py gives NumPy's.
inline Id type_of(NumberKind kind, index_t bytes) {
  if (kind == NumberKind::Real) return Id(H5Tcopy(real_type(bytes)));
  if (kind == NumberKind::Complex) {
    Id type(H5Tcreate(H5T_COMPOUND, bytes));
    checked(H5Tinsert(type, "r", 0, real_type(bytes / 2)));
    checked(H5Tinsert(type, "i", bytes / 2, real_type(bytes / 2)));
    return type;
  }
  if (kind == NumberKind::Bool) {
    Id type(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::int8_t value : {0, 1}) checked(H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value));
    return type;
  }
  const hid_t by_width[] = {H5T_NATIVE_INT8, H5T_NATIVE_INT16, H5T_NATIVE_INT32, H5T_NATIVE_INT64};
  Id type(H5Tcopy(by_width[std::countr_zero(static_cast<std::uint64_t>(bytes))]));
  checked(H5Tset_sign(type, kind == NumberKind::Signed ? H5T_SGN_2 : H5T_SGN_NONE));
  return type;
}

inline std::vector<hsize_t> shape_of(const SavedField& field, index_t records) {
  std::vector<hsize_t> shape{static_cast<hsize_t>(records)};
  for (const index_t extent : field.extents) shape.push_back(extent);
  return shape;
}

inline Id space_of(const std::vector<hsize_t>& shape) {
  return Id(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

inline index_t member_bytes(const SavedField& field) {
  index_t bytes = field.component_bytes;
  for (const index_t extent : field.extents) bytes *= extent;
  return bytes;
}

/// A slab is far larger than h5py's chunks, so few are unpacked twice.
inline index_t records_in_slab(const SavedField& field, index_t records) {
  constexpr index_t max_bytes = index_t{32} << 20;
  return std::min(records, std::max<index_t>(1, max_bytes / member_bytes(field)));
}

inline void* prepare_buffer(const SavedGroup& saved, index_t records, const SlabMover& mover) {
  index_t bytes = 0;
  for (const SavedField& field : saved.fields)
    bytes = std::max(bytes, records_in_slab(field, records) * member_bytes(field));
  return mover.prepare(records, bytes);
}

/// Calls `visit(slab)` for each slab of one field.
template <class Visit>
void for_each_slab(const SavedGroup& saved, int number, index_t records, const Visit& visit) {
  const index_t length = records_in_slab(saved.fields[number], records);
  for (index_t first = 0; first < records; first += length)
    visit(Slab{number, first, std::min(length, records - first)});
}

/// Where a slab of a share lies in its dataset.
inline Id space_in_file(const SavedField& field, const Share& share, const Slab& slab) {
  Id space = space_of(shape_of(field, share.total));
  const std::vector<hsize_t> shape = shape_of(field, slab.count);
  std::vector<hsize_t> start(shape.size());
  start[0] = share.first + slab.first;
  checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr));
  return space;
}

inline void require_known_version(hid_t group) {
  if (!has_attribute(group, version_attribute)) return;
  const Id attribute(H5Aopen(group, version_attribute, H5P_DEFAULT));
  if (H5Tget_class(Id(H5Aget_type(attribute))) != H5T_INTEGER ||
      H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) != 1)
    throw std::runtime_error("its attribute weft_format is not one integer");
  std::int64_t version = 0;
  checked(H5Aread(attribute, H5T_NATIVE_INT64, &version));
  if (version < 1 || version > format_version) {
    throw std::runtime_error("it has format version " + std::to_string(version) + ", and this weft reads up to " +
                             std::to_string(format_version));
  }
}

inline Id open_to_read(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) throw std::runtime_error("the file does not exist");
  return Id(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
}

inline void require_no_writer(hid_t file) {
  unsigned intent = 0;
  checked(H5Fget_intent(file, &intent));
  if ((intent & H5F_ACC_RDWR) != 0)
    throw std::runtime_error(
        "this program has the file open for writing, and later writes would be lost. Close it first");
}

/// Runs `work`, and says in any error of the file which one it is. `part` is a group or an attribute, or is empty.
template <class Work>
void with_context(const char* routine, const std::string& part, const std::filesystem::path& path, const Work& work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("weft::") + routine + ": " + (part.empty() ? "" : part + " of ") + '"' +
                             path.string() + "\": " + error.what());
  }
}

inline std::string group_named(const std::string& name) { return "group \"" + name + '"'; }

}  // namespace weft::detail

#pragma once

// Questions about HDF5's objects, in one spelling for 1.10 and for a later release without its deprecated symbols.

#include <filesystem>
#include <vector>

#include "hdf5/src/handles.hpp"

namespace weft::detail {

using Names = std::vector<std::string>;

template <class Info>
herr_t collect_name(hid_t /*owner*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<Names*>(names)->emplace_back(name);
  return 0;
}

inline Names links_in(hid_t group) {
  Names names;
  checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name<H5L_info_t>, &names));
  return names;
}

inline bool has_link(hid_t group, const std::string& name) {
  return checked(H5Lexists(group, name.c_str(), H5P_DEFAULT)) > 0;
}

inline Id open_or_create(hid_t parent, const std::string& group) {
  return Id(has_link(parent, group) ? H5Gopen2(parent, group.c_str(), H5P_DEFAULT)
                                    : H5Gcreate2(parent, group.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

inline bool has_attribute(hid_t object, const char* name) { return checked(H5Aexists(object, name)) > 0; }

/// Whether the link is a hard one, and its object has no other.
inline bool is_only_name(hid_t group, const std::string& name) {
  H5L_info_t link;
  checked(H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT));
  if (link.type != H5L_TYPE_HARD) return false;
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t object;
  checked(H5Oget_info_by_name3(group, name.c_str(), &object, H5O_INFO_BASIC, H5P_DEFAULT));
#else
  H5O_info_t object;
  checked(H5Oget_info_by_name2(group, name.c_str(), &object, H5O_INFO_BASIC, H5P_DEFAULT));
#endif
  return object.rc == 1;
}

inline std::vector<hsize_t> shape_of(hid_t dataset) {
  const Id space(H5Dget_space(dataset));
  std::vector<hsize_t> shape(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return shape;
}

/// Of a call `get(buffer, size)`, which returns the whole length.
template <class Get>
std::string text_from(const Get& get) {
  std::string text(checked(get(nullptr, 0)), '\0');
  checked(get(text.data(), text.size() + 1));
  return text;
}

inline std::filesystem::path file_of(hid_t object) {
  return text_from([&](char* text, std::size_t size) { return H5Fget_name(object, text, size); });
}

inline void copy_attributes(hid_t from, hid_t to) {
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
#if H5_VERSION_GE(1, 12, 0)
    checked(H5Treclaim(type, space, H5P_DEFAULT, value.data()));
#else
    checked(H5Dvlen_reclaim(type, space, H5P_DEFAULT, value.data()));
#endif
  }
}

}  // namespace weft::detail

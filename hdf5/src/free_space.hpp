#pragma once

// HDF5 forgets a file's holes when it closes, unless the file was made to track them, as weft's own are. In any other
// file datasets without contents occupy the holes until the next save, or the file would grow with each one.

#include "hdf5/src/format.hpp"

namespace weft::detail {

inline constexpr const char* placeholders_group = ".weft-free-space";

inline void track_free_space(hid_t creation) {
  checked(H5Pset_file_space_strategy(creation, H5F_FSPACE_STRATEGY_FSM_AGGR, true, 1));
}

/// For a dataset that gets its room at once, and no values.
inline Id allocated_unwritten() {
  Id creation(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  return creation;
}

/// A placeholder is replaced and never removed, since its header would leave a hole too. HDF5 gives it the smallest
/// hole that fits.
inline void set_placeholder(hid_t group, const std::string& name, hsize_t bytes) {
  if (has_link(group, name)) checked(H5Ldelete(group, name.c_str(), H5P_DEFAULT));
  Id(H5Dcreate2(group, name.c_str(), H5T_NATIVE_UINT8, space_of({bytes}), H5P_DEFAULT, allocated_unwritten(),
                H5P_DEFAULT))
      .close();
}

inline void release_holes(hid_t file) {
  if (!has_link(file, placeholders_group)) return;
  const Id group = open_or_create(file, placeholders_group);
  for (const std::string& name : links_in(group)) set_placeholder(group, name, 0);
}

inline void occupy_holes(hid_t file) {
  H5F_fspace_strategy_t strategy{};
  hbool_t tracks = false;
  checked(H5Pget_file_space_strategy(Id(H5Fget_create_plist(file)), &strategy, &tracks, nullptr));
  if (tracks) return;

  std::vector<H5F_sect_info_t> holes(checked(H5Fget_free_sections(file, H5FD_MEM_DRAW, 0, nullptr)));
  if (holes.empty()) return;
  checked(H5Fget_free_sections(file, H5FD_MEM_DRAW, holes.size(), holes.data()));
  const Id group = open_or_create(file, placeholders_group);
  /// New headers go to the end of the file, where they keep later holes from merging. So they come in batches.
  constexpr std::size_t batch = 16;
  if (!has_link(group, std::to_string(holes.size() - 1))) holes.resize(2 * holes.size() + batch);
  for (std::size_t k = 0; k < holes.size(); ++k) set_placeholder(group, std::to_string(k), holes[k].size);
}

}  // namespace weft::detail

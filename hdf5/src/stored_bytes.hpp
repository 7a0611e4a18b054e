#pragma once

// How many bytes on a disk back a dataset. A virtual dataset has them in other datasets, and HDF5 reads the fill value
// for a source that it cannot open, without an error.

#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "hdf5/src/format.hpp"

namespace weft::detail {

class StoredBytes {
 public:
  /// A source that several datasets share counts for each, but only once in one of them.
  static double of(hid_t dataset) { return StoredBytes().count(dataset); }

 private:
  using Path = std::filesystem::path;

  double count(hid_t dataset) {  // NOLINT(misc-no-recursion): visits each source once
    const Id creation(H5Dget_create_plist(dataset));
    if (H5Pget_layout(creation) == H5D_VIRTUAL) return in_sources(dataset, creation);
    if (checked(H5Pget_external_count(creation)) > 0) return in_raw_files(dataset, creation);
    hsize_t file_bytes = 0;
    checked(H5Fget_filesize(Id(H5Iget_file_id(dataset)), &file_bytes));
    return static_cast<double>(std::min(H5Dget_storage_size(dataset), file_bytes));
  }

  static double in_raw_files(hid_t dataset, hid_t creation) {
    const Id access(H5Dget_access_plist(dataset));
    const Path folder =
        text_from([&](char* text, std::size_t size) { return H5Pget_efile_prefix(access, text, size); });
    std::set<Path> files;
    for (int k = 0; k < H5Pget_external_count(creation); ++k) {
      char name[4096] = {};
      checked(H5Pget_external(creation, k, sizeof(name) - 1, name, nullptr, nullptr));
      files.insert(folder / name);
    }
    double bytes = 0;
    for (const Path& file : files) bytes += static_cast<double>(std::filesystem::file_size(file));
    return bytes;
  }

  double in_sources(hid_t dataset, hid_t creation) {  // NOLINT(misc-no-recursion)
    std::size_t mappings = 0;
    checked(H5Pget_virtual_count(creation, &mappings));
    double bytes = 0;
    for (std::size_t k = 0; k < mappings; ++k) {
      const auto name_by = [&](auto* get) {
        return text_from([&](char* text, std::size_t size) { return get(creation, k, text, size); });
      };
      const std::string files = name_by(H5Pget_virtual_filename);
      const std::string names = name_by(H5Pget_virtual_dsetname);
      // A series ends at the first number that is missing.
      const bool is_series = numbered(files + names, 0) != numbered(files + names, 1);
      for (int number = 0; number == 0 || is_series; ++number) {
        const std::optional<double> found = in_source(dataset, numbered(files, number), numbered(names, number));
        if (!found && is_series) break;
        if (!found) {
          throw std::runtime_error(std::string("the source \"")
                                       .append(names)
                                       .append("\" of a virtual dataset is missing from \"")
                                       .append(files) +
                                   '"');
        }
        bytes += *found;
      }
    }
    return bytes;
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  std::optional<double> in_source(hid_t dataset, const Path& file_name, const std::string& name) {
    const std::optional<Path> path = file_name == "." ? file_of(dataset) : find_file(dataset, file_name);
    if (!path) return std::nullopt;
    const auto [entry, is_new] = m_is_counted.try_emplace({std::filesystem::canonical(*path), name}, false);
    if (!is_new && !entry->second) throw std::runtime_error("a virtual dataset is its own source");
    if (!is_new) return 0;
    const hid_t source = H5Dopen2(open_to_read(*path), name.c_str(), H5P_DEFAULT);
    if (source < 0) {
      m_is_counted.erase(entry);
      return std::nullopt;
    }
    const double bytes = count(Id(source));
    entry->second = true;
    return bytes;
  }

  /// In the order in which HDF5 searches. The prefix is a list of folders, from HDF5_VDS_PREFIX.
  static std::optional<Path> find_file(hid_t dataset, const Path& name) {
    const Id access(H5Dget_access_plist(dataset));
    std::istringstream prefixes(
        text_from([&](char* text, std::size_t size) { return H5Pget_virtual_prefix(access, text, size); }));
    const Path relative = name.is_absolute() ? name.filename() : name;
    std::vector<Path> candidates;
    if (name.is_absolute()) candidates.push_back(name);
    for (std::string folder; std::getline(prefixes, folder, ':');) candidates.push_back(folder / relative);
    const Path own = file_of(dataset);
    candidates.insert(candidates.end(), {own.parent_path() / relative, relative,
                                         std::filesystem::canonical(own).parent_path() / relative});
    for (const Path& candidate : candidates) {
      if (std::filesystem::exists(candidate)) return candidate;
    }
    return std::nullopt;
  }

  /// %b stands for the number of a block, and %% for %.
  static std::string numbered(const std::string& pattern, int number) {
    std::string name;
    for (std::size_t k = 0; k < pattern.size(); ++k)
      name += pattern[k] == '%' && pattern[++k] == 'b' ? std::to_string(number) : std::string(1, pattern[k]);
    return name;
  }

  std::map<std::pair<Path, std::string>, bool> m_is_counted;
};

}  // namespace weft::detail

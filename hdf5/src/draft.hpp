#pragma once

// HDF5 does not survive a crash, so no file is changed in place. A copy is changed beside it, and takes its name.

#include <sys/sendfile.h>
#include <sys/xattr.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>
#include <weft/index.hpp>

#include "hdf5/src/path_lock.hpp"

namespace weft::detail {

struct ByteRange {
  index_t first;
  index_t end;
};

/// While it lives, no other save changes the original.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& path)
      : m_original(target_of(path)), m_path(m_original.string() + ".weft-draft"), m_lock(m_original) {
    // Without locks, a draft that a killed save left cannot be told from one in progress, so it stops this save.
    if (m_lock.is_held()) unlink(m_path.c_str());
    m_file.emplace(m_path, O_RDWR | O_CREAT | O_EXCL, std::filesystem::exists(m_original) ? 0600 : 0666,
                   "creating \"" + m_path.string() + '"');
  }
  ~Draft() {
    if (!m_is_renamed) unlink(m_path.c_str());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const std::filesystem::path& path() const { return m_path; }

  index_t size() const { return m_file->status().st_size; }

  /// Returns its size, which is 0 if there is none. A rename would replace even a file that its owner has protected.
  index_t open_original() {
    if (!std::filesystem::exists(m_original)) return 0;
    if (!std::filesystem::is_regular_file(m_original)) throw std::runtime_error("it is not a regular file");
    const struct stat status = m_source.emplace(m_original, O_RDWR, 0, "opening it to write").status();
    if ((status.st_mode & 0222) == 0) throw std::runtime_error("the file is read-only");
    // Only root can give a file away.
    if (fchown(*m_file, status.st_uid, status.st_gid) != 0)
      checked_call(fchown(*m_file, static_cast<uid_t>(-1), status.st_gid), "giving its group to the new file");
    return status.st_size;
  }

  /// Grows it to so many bytes. Where glibc emulates this by writing, it must not touch what other ranks have written.
  void reserve(index_t bytes) const {
    if (const int error = posix_fallocate(*m_file, size(), bytes - size()))
      throw std::system_error(error, std::generic_category(),
                              "reserving " + std::to_string(bytes) + " bytes beside it");
  }

  void start_with(std::span<const char> bytes) const {
    checked_call(write(*m_file, bytes.data(), bytes.size()) == std::ssize(bytes) ? 0 : -1, "writing");
  }

  void copy_original(std::vector<ByteRange> left_out) const {
    const index_t size = m_source->status().st_size;
    left_out.push_back({size, size});
    std::ranges::sort(left_out, {}, &ByteRange::first);
    off_t place = 0;
    for (const ByteRange& gap : left_out) {
      checked_call(lseek(*m_file, place, SEEK_SET), "copying it");
      while (place < gap.first) {
        if (checked_call(sendfile(*m_file, *m_source, &place, gap.first - place), "copying it") == 0)
          throw std::runtime_error("the file is truncated");
      }
      place = gap.end;
    }
  }

  void replace_original() {
    if (m_source) copy_permissions();
    checked_call(fsync(*m_file), "syncing");
    std::filesystem::rename(m_path, m_original);
    m_is_renamed = true;
    // Not every file system can sync a folder. Without it a crash may bring back the old file, which is whole too.
    const int folder = open(m_original.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
    fsync(folder);
    close(folder);
  }

 private:
  /// A symbolic link stays one, also where its target does not exist yet.
  static std::filesystem::path target_of(const std::filesystem::path& given) {
    namespace fs = std::filesystem;
    fs::path path = fs::weakly_canonical(fs::absolute(given));
    constexpr int max_links = 40;  // that Linux follows
    for (int links = 0; fs::is_symlink(path); ++links) {
      if (links == max_links) throw std::system_error(ELOOP, std::generic_category());
      path = fs::weakly_canonical(path.parent_path() / fs::read_symlink(path));
    }
    return path;
  }

  /// The mode, the access lists and the user's extended attributes.
  void copy_permissions() const {
    constexpr std::size_t max_bytes = 65536;  // that Linux allows a list of names, or a value
    std::vector<char> names(max_bytes), value(max_bytes);
    fremovexattr(*m_file, "system.posix_acl_access");  // which came from the folder
    const ssize_t length = flistxattr(*m_source, names.data(), names.size());
    for (const char* name = names.data(); name - names.data() < length; name += std::strlen(name) + 1) {
      const std::string_view text = name;
      if (!text.starts_with("user.") && !(text.starts_with("system.") && text.find("acl") != text.npos)) continue;
      const std::string action = std::string("copying its extended attribute ") + name;
      const ssize_t bytes = checked_call(fgetxattr(*m_source, name, value.data(), value.size()), action);
      checked_call(fsetxattr(*m_file, name, value.data(), bytes, 0), action);
    }
    checked_call(fchmod(*m_file, m_source->status().st_mode & 07777), "giving its mode to the new file");
  }

  std::filesystem::path m_original;
  std::filesystem::path m_path;
  PathLock m_lock;
  std::optional<Descriptor> m_file;
  std::optional<Descriptor> m_source;
  bool m_is_renamed = false;
};

}  // namespace weft::detail

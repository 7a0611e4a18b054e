#pragma once

#include <sys/file.h>

#include <optional>
#include <set>

#include "hdf5/src/descriptor.hpp"

namespace weft::detail {

/// Makes the savers of one path wait for each other. The system unlocks for a process that dies. The lock is on a file
/// of its own, since HDF5 locks the checkpoint and the draft itself.
class PathLock {
 public:
  explicit PathLock(const std::filesystem::path& checkpoint) : m_path(checkpoint.string() + ".weft-lock") {
    if (taken().contains(m_path)) throw std::runtime_error("this process has a Checkpoint of it that is not committed");
    constexpr mode_t for_each_saver = 0666;
    // The last holder has removed the file that its waiters had opened.
    do {
      m_file.emplace(m_path, O_RDWR | O_CREAT | O_NOFOLLOW, for_each_saver, "creating a file beside it");
      fchmod(*m_file, for_each_saver);
      m_is_held = wait();
    } while (m_is_held && !is_current());
    taken().insert(m_path);
  }
  ~PathLock() {
    taken().erase(m_path);
    unlink(m_path.c_str());
    flock(*m_file, LOCK_UN);  // closing would not, if the process has forked
  }
  PathLock(const PathLock&) = delete;
  PathLock& operator=(const PathLock&) = delete;

  /// False on a file system that has no locks, as some clusters mount theirs.
  bool is_held() const { return m_is_held; }

 private:
  /// A process that waited for itself would wait for ever. The `LibraryLock` guards these.
  static std::set<std::filesystem::path>& taken() {
    static auto& paths = *new std::set<std::filesystem::path>;  // for a Checkpoint that lives until the exit
    return paths;
  }

  bool wait() const {
    while (flock(*m_file, LOCK_EX) != 0) {
      if (errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP) return false;
      if (errno != EINTR) checked_call(-1, "locking a file beside it");
    }
    return true;
  }

  bool is_current() const {
    struct stat named {};
    return stat(m_path.c_str(), &named) == 0 && named.st_ino == m_file->status().st_ino;
  }

  std::filesystem::path m_path;
  std::optional<Descriptor> m_file;
  bool m_is_held = false;
};

}  // namespace weft::detail

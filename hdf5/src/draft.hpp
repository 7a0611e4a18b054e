#pragma once

// HDF5 does not survive a crash, so no file is changed in place. A new one is written beside it, and takes its name.

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <vector>
#include <weft/index.hpp>

#include "handles.hpp"

namespace weft::detail {

class Draft {
 public:
  /// A link to the file stays a link. Each path has one draft, so what a killed save left is written over.
  explicit Draft(const std::filesystem::path& original)
      : m_original(std::filesystem::weakly_canonical(std::filesystem::absolute(original))),
        m_path(m_original.string() + ".weft-draft"),
        m_descriptor(open(m_path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    if (m_descriptor < 0) fail(errno, "creating a file beside it");
  }
  ~Draft() {
    close(m_descriptor);
    unlink(m_path.c_str());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  /// An empty HDF5 file with room for `bytes`, of which it gives back the rest as it closes. HDF5 1.10 must not meet a
  /// full disk itself: it keeps a dangling identifier of a file that it could not close.
  Id start(index_t bytes) const {
    namespace fs = std::filesystem;
    if (fs::exists(m_original)) fs::permissions(m_path, fs::status(m_original).permissions() | fs::perms::owner_write);
    if (const int error = posix_fallocate(m_descriptor, 0, bytes))
      fail(error, "reserving " + std::to_string(bytes) + " bytes beside it");
    const std::vector<char> image = empty_file();
    if (write(m_descriptor, image.data(), image.size()) != std::ssize(image)) fail(errno, "writing");
    return Id(H5Fopen(m_path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
  }

  void replace_original() const {
    if (fsync(m_descriptor) != 0) fail(errno, "syncing");
    std::filesystem::rename(m_path, m_original);
    // Not every file system can sync a folder. Without it a crash may bring back the old file, which is whole too.
    const int folder = open(m_original.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
    fsync(folder);
    close(folder);
  }

 private:
  [[noreturn]] static void fail(int error, const std::string& action) {
    throw std::system_error(error, std::generic_category(), action);
  }

  std::vector<char> empty_file() const {
    const Id in_memory(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_fapl_core(in_memory, 4096, false));
    const Id file(H5Fcreate((m_path.string() + ".empty").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, in_memory));
    checked(H5Fflush(file, H5F_SCOPE_LOCAL));
    std::vector<char> image(checked(H5Fget_file_image(file, nullptr, 0)));
    checked(H5Fget_file_image(file, image.data(), image.size()));
    return image;
  }

  std::filesystem::path m_original;
  std::filesystem::path m_path;
  int m_descriptor;
};

}  // namespace weft::detail

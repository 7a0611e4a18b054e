#pragma once

// The system's files and errors in C++ terms.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

namespace weft::detail {

/// Passes on what a system call returned, or throws with `action` and the cause.
template <class Status>
Status checked_call(Status status, const std::string& action) {
  if (status < 0) throw std::system_error(errno, std::generic_category(), action);
  return status;
}

/// Owns an open file.
class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags, mode_t mode, const std::string& action)
      : m_number(checked_call(open(path.c_str(), flags | O_CLOEXEC, mode), action)) {}
  ~Descriptor() { close(m_number); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  operator int() const { return m_number; }

  struct stat status() const {
    struct stat found {};
    checked_call(fstat(m_number, &found), "reading a file's status");
    return found;
  }

 private:
  int m_number;
};

}  // namespace weft::detail

#pragma once

// HDF5's identifiers and errors in C++ terms.

#include <hdf5.h>

#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

namespace weft::detail {

/// Passes on what an HDF5 call returned, or throws its innermost error, which names the cause.
template <class Status>
Status checked(Status status) {
  if (status >= 0) return status;
  std::string cause;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    auto& kept = *static_cast<std::string*>(text);
    // A missing filter shows first as a failed search for a plugin.
    if (depth == 0 || (error->maj_num == H5E_PLINE && kept.find("filter") == std::string::npos)) kept = error->desc;
    if (depth == 0 && error->min_num == H5E_NOTHDF5) kept = "it is not an HDF5 file";
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  throw std::runtime_error(cause.empty() ? "HDF5 failed" : cause);
}

/// Owns an identifier of any kind.
class Id {
 public:
  explicit Id(hid_t id) : m_id(checked(id)) {}
  Id(Id&& other) noexcept : m_id(std::exchange(other.m_id, H5I_INVALID_HID)) {}
  Id& operator=(Id&& other) noexcept {
    std::swap(m_id, other.m_id);
    return *this;
  }
  ~Id() {
    if (m_id != H5I_INVALID_HID) H5Idec_ref(m_id);
  }

  operator hid_t() const { return m_id; }

  /// Closing writes what HDF5 has cached, and so can fail.
  void close() { checked(H5Idec_ref(std::exchange(m_id, H5I_INVALID_HID))); }

 private:
  hid_t m_id;
};

/// While it lives HDF5 prints no errors, and no other thread of weft's calls it, which few builds of HDF5 allow.
class LibraryLock {
 public:
  LibraryLock() {
    H5Eget_auto2(H5E_DEFAULT, &m_print, &m_stream);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  ~LibraryLock() { H5Eset_auto2(H5E_DEFAULT, m_print, m_stream); }

 private:
  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> m_lock{mutex};
  H5E_auto2_t m_print = nullptr;
  void* m_stream = nullptr;
};

}  // namespace weft::detail

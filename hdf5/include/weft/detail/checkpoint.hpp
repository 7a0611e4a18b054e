#pragma once

// A checkpoint without its types, so that only weft's own library sees HDF5.

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>
#include <weft/index.hpp>

namespace weft::detail {

enum class NumberKind { Bool, Signed, Unsigned, Real, Complex };

struct SavedField {
  std::string name;
  NumberKind kind;
  index_t component_bytes;
  std::vector<index_t> extents;  ///< of the member
  bool is_character;             ///< whether the machine chooses the sign
};

struct SavedGroup {
  std::filesystem::path path;
  std::string group;
  std::vector<SavedField> fields;
};

/// One field of the records [first, first + count), as a C array.
struct Slab {
  int field;
  index_t first;
  index_t count;
};

/// How the records' side takes part. A slab passes through the buffer, which `prepare` returns for the number of
/// records and the bytes that the buffer must have.
struct SlabMover {
  std::function<void*(index_t records, index_t bytes)> prepare;
  std::function<void(const Slab&)> move;
};

/// One process's part of some records.
struct Share {
  index_t first;
  index_t count;
  index_t total;
};

/// The processes that share a file. This is a lone one. Each call but the first two is collective.
class Savers {
 public:
  virtual ~Savers() = default;
  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  /// If the step throws on any, all throw.
  virtual void all_or_none(const std::function<void()>& step) const { step(); }
  /// Those of rank 0.
  virtual std::string broadcast(const std::string& bytes) const { return bytes; }
  /// Where a process's records lie among all, in order of rank.
  virtual Share share_of(index_t count) const { return {0, count, count}; }

  /// Throws on all, unless all give the same `what`.
  void agree(const char* routine, const std::string& what) const;
};

/// Those of a communicator, which <weft/hdf5_mpi.hpp> defines.
template <class Communicator>
class SaversIn;

using Attribute = std::variant<bool, std::int64_t, std::uint64_t, double, std::string>;

/// Replaces one group of a file.
void write_group(const SavedGroup& saved, index_t records, const SlabMover& mover);
/// Reads a process's even share. With `may_lack`, it skips each field that the file lacks.
void read_group(const Savers& savers, const SavedGroup& saved, bool may_lack, const SlabMover& mover);
Attribute read_attribute(const std::filesystem::path& path, const std::string& name);
[[noreturn]] void refuse_attribute(const std::filesystem::path& path, const std::string& name, const Attribute& found);

/// A new file that all the savers write. Each call is collective.
class NewFile {
 public:
  NewFile(std::unique_ptr<Savers> savers, const std::filesystem::path& path);
  NewFile(NewFile&&) noexcept;
  NewFile& operator=(NewFile&&) noexcept;
  ~NewFile();

  void write(const std::string& group, const std::vector<SavedField>& fields, index_t records, const SlabMover& mover);
  void set(const std::string& name, const Attribute& value);
  void show(const std::string& group, const std::string& positions);
  void commit();

 private:
  class State;
  State& state() const;

  std::unique_ptr<State> m_state;
};

}  // namespace weft::detail

#pragma once

// A checkpoint without its types, so that only weft's own library sees HDF5.

#include <filesystem>
#include <functional>
#include <string>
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

struct Checkpoint {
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

void write_checkpoint(const Checkpoint& checkpoint, index_t records, const SlabMover& mover);
void read_checkpoint(const Checkpoint& checkpoint, const SlabMover& mover);

}  // namespace weft::detail

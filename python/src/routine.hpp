#pragma once

// A routine and a call of it as plain data. binding/ knows Python and no Kokkos, and tables/ the reverse.

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

namespace weft::python {

struct Dtype {
  /// With DLPack's numbers.
  enum class Code : std::uint8_t { Int = 0, UInt = 1, Float = 2, BFloat = 4, Complex = 5, Bool = 6 };

  Code code = Code::Int;
  int bytes = 0;

  bool operator==(const Dtype&) const = default;
};

inline constexpr int max_axes = 8;
inline constexpr int max_parameters = 10;

enum class Kind {
  Input,
  Output,
  Info,  ///< an output that may be left out, and then a failure raises
  Letter,
  Count,
  Flag,
  Word,  ///< from 0 to 2^64 - 1
  Seed,  ///< a word, or None for fresh entropy
  Number,
  NumberForAxes,  ///< one for all axes of a mesh, or one for each
  FlagForAxes,    ///< likewise
  Distribution
};

/// A call has up to two dtypes of the caller's choice, and each array or number follows one.
enum class Typed {
  First,
  RealOfFirst,
  Second,
  Index,
  SumOfFirst  ///< the first, or for int32 also int64
};

struct Parameter {
  const char* name;
  Kind kind;
  Typed typed = Typed::First;
  /// All arrays of a call that have a choice of rank make the same one, unless `has_own_rank`.
  int min_rank = 0;
  int max_rank = 0;
  /// In the order of the enum. The first is the default.
  const char* letters = nullptr;
  std::optional<int> fallback = {};
  bool has_own_rank = false;

  bool is_array() const { return kind == Kind::Input || kind == Kind::Output || kind == Kind::Info; }
  bool is_positional() const { return is_array() || kind == Kind::Distribution || (kind == Kind::Number && !fallback); }
  bool is_required() const { return kind != Kind::Info && !fallback; }
};

/// Strides count elements.
struct Array {
  void* data = nullptr;
  int rank = 0;
  std::array<std::int64_t, max_axes> extents{};
  std::array<std::int64_t, max_axes> strides{};
};

/// A number in the bytes of its dtype.
using Bytes = std::array<std::byte, 16>;

/// An argument, in those members that its kind needs.
struct Value {
  std::optional<Array> array;
  std::uint64_t integer = 0;
  std::array<Bytes, 3> numbers{};
};

struct Stream {
  int gpu;
  std::uintptr_t handle;
};

struct Call {
  std::array<Value, max_parameters> values;
  Dtype first;
  Dtype second;
  int chosen_rank = 0;
  bool widens_sums = false;
  std::optional<Stream> stream;  // or on the host
  /// The current streams of the arrays' libraries, which the call waits for. Unless the caller has named the call's
  /// stream, they then wait for the call.
  std::vector<std::uintptr_t> other_streams;
  bool has_named_stream = false;
};

/// The first `info` that was not 0, where the caller gave no array for it.
struct Failure {
  std::int64_t info;
  std::int64_t member;
};

using Outcome = std::variant<std::monostate, Failure, bool, std::int64_t, std::uint64_t, double, std::complex<double>>;

struct Routine {
  const char* module;
  const char* name;
  const char* doc;
  std::vector<Parameter> parameters;
  std::vector<Dtype> first_dtypes;
  std::vector<Dtype> second_dtypes;
  bool is_batched;
  /// The annotation of its number, or null if it returns its outputs.
  const char* returns;
  /// The exception for a `Failure`.
  const char* raises;
  Outcome (*run)(Call&);
};

using Table = std::vector<Routine>;

void add_algorithms(Table& table);
void add_deposit(Table& table);
void add_interpolate(Table& table);
void add_level_2(Table& table);
void add_level_3(Table& table);
void add_lapack(Table& table);
void add_linalg(Table& table);

/// Starts Kokkos if this is the first call. It needs no GIL, and throws a std::bad_alloc for any lack of memory.
Outcome run(const Routine& routine, Call& call);

/// Gives a test of whether the work queued so far has ended. In a graph's capture that is always true.
std::function<bool()> watch(const Stream& stream);

bool is_capturing(std::uintptr_t stream);

void release_workspace();

/// Waits for the calls that are running, and finalizes Kokkos.
void stop();

/// "cuda" or "openmp".
const char* backend();

}  // namespace weft::python

#pragma once

// A BLAS call as plain data. The fixed rows list such problems, the survey draws them, and one contest runs both.

#include <array>
#include <weft/blas/options.hpp>

#include "contest.hpp"

namespace perf {

using weft::blas::Diag;
using weft::blas::Op;
using weft::blas::Side;
using weft::blas::Uplo;

enum class Scalar { Float, Double, ComplexFloat, ComplexDouble };

inline bool has_imaginary_part(Scalar scalar) { return scalar >= Scalar::ComplexFloat; }
inline index_t size_of(Scalar scalar) { return std::array{4, 8, 8, 16}[static_cast<int>(scalar)]; }
/// What follows a routine's name in a row.
inline std::string suffix_of(Scalar scalar) {
  return std::array{" float", "", " complex float", " complex"}[static_cast<int>(scalar)];
}

/// How an operand lies in memory, in elements.
struct Placing {
  bool row_major = false;
  index_t padding = 0;  ///< after each line
  index_t shift = 0;    ///< from an aligned address
};

enum class Storage { Full, Packed, Band };

struct Level2 {
  enum class Kind { Triangular, Solve, Symmetric, General, RankOne, RankTwo };
  struct Routine {
    const char* name;
    const char* complex_name;
    Kind kind;
    Storage storage;
  };

  Routine routine;
  index_t n;
  index_t k = 0;   ///< the diagonals on one side of a band
  index_t ku = k;  ///< those above, in a general one
  Scalar scalar = Scalar::Double;
  Uplo uplo = Uplo::Lower;
  Op op = Op::NoTrans;
  Diag diag = Diag::NonUnit;
  Placing a = {};
  index_t shift_x = 0;
  index_t shift_y = 0;

  std::string name() const { return has_imaginary_part(scalar) ? routine.complex_name : routine.name; }
  bool is(Kind kind) const { return routine.kind == kind; }
  bool is(Kind kind, Storage storage) const { return is(kind) && routine.storage == storage; }
  bool is_band() const { return routine.storage == Storage::Band; }
  bool is_packed() const { return routine.storage == Storage::Packed; }
  bool is_update() const { return is(Kind::RankOne) || is(Kind::RankTwo); }
  bool has_diag() const { return is(Kind::Triangular) || is(Kind::Solve); }
  bool has_op() const { return has_diag() || is(Kind::General); }
  index_t above() const { return is(Kind::General) ? ku : uplo == Uplo::Upper ? k : 0; }
  index_t below() const { return is(Kind::General) || uplo == Uplo::Lower ? k : 0; }
  index_t stored_rows() const { return is_band() ? below() + above() + 1 : is_packed() ? n * (n + 1) / 2 : n; }
  index_t stored_cols() const { return is_packed() ? 1 : n; }
};

namespace routines {
using Kind = Level2::Kind;
inline constexpr Level2::Routine trmv{"trmv", "trmv", Kind::Triangular, Storage::Full};
inline constexpr Level2::Routine tpmv{"tpmv", "tpmv", Kind::Triangular, Storage::Packed};
inline constexpr Level2::Routine tbmv{"tbmv", "tbmv", Kind::Triangular, Storage::Band};
inline constexpr Level2::Routine trsv{"trsv", "trsv", Kind::Solve, Storage::Full};
inline constexpr Level2::Routine tpsv{"tpsv", "tpsv", Kind::Solve, Storage::Packed};
inline constexpr Level2::Routine tbsv{"tbsv", "tbsv", Kind::Solve, Storage::Band};
inline constexpr Level2::Routine symv{"symv", "hemv", Kind::Symmetric, Storage::Full};
inline constexpr Level2::Routine spmv{"spmv", "hpmv", Kind::Symmetric, Storage::Packed};
inline constexpr Level2::Routine sbmv{"sbmv", "hbmv", Kind::Symmetric, Storage::Band};
inline constexpr Level2::Routine gbmv{"gbmv", "gbmv", Kind::General, Storage::Band};
inline constexpr Level2::Routine spr{"spr", "hpr", Kind::RankOne, Storage::Packed};
inline constexpr Level2::Routine spr2{"spr2", "hpr2", Kind::RankTwo, Storage::Packed};
}  // namespace routines

void run_level2(Contest& contest, const Level2& problem);

struct Level3 {
  enum class Kind { Symm, RankK, Rank2K };

  Kind kind;
  index_t order;  ///< of the structured matrix
  index_t other;  ///< extent of the oblong ones
  Scalar scalar = Scalar::Double;
  bool hermitian = has_imaginary_part(scalar);
  /// Whether the oblong matrices have `order` rows: the left side of `symm`, or NoTrans in an update.
  bool is_tall = true;
  Uplo uplo = Uplo::Lower;
  double beta = 0;
  Placing square = {};
  Placing first = {};
  Placing second = {};

  std::string name() const {
    return kind == Kind::Symm ? (hermitian ? "hemm" : "symm")
                              : std::string(hermitian ? "her" : "syr") + (kind == Kind::RankK ? "k" : "2k");
  }
  double flops() const {
    const index_t pairs =
        kind == Kind::RankK ? order * (order + 1) / 2 : order * (order + (kind == Kind::Symm ? 0 : 1));
    return (has_imaginary_part(scalar) ? 8.0 : 2.0) * static_cast<double>(pairs) * static_cast<double>(other);
  }
};

/// The share is that of `work` in the ceiling's rate.
void run_level3(Contest& contest, const Level3& problem, const Ceiling& ceiling, double work);

/// A triangle in any storage, and the oblong matrices that it meets.
struct Stored {
  enum class Kind { Multiply, Solve, Symmetric, SolveFactored, RankK, Factor };

  Kind kind;
  Storage storage;
  index_t order;
  index_t other = 0;
  index_t k = 0;  ///< the diagonals on one side of a band
  Scalar scalar = Scalar::Double;
  Side side = Side::Left;
  Uplo uplo = Uplo::Lower;
  Op op = Op::NoTrans;
  Placing triangle = {};
  Placing oblong = {};

  std::string name() const {
    constexpr const char* names[][3] = {{"trmm", "tpmm", "tbmm"}, {"trsm", "tpsm", "tbsm"},
                                        {"symm", "spmm", "sbmm"}, {"potrs", "pptrs", "pbtrs"},
                                        {"syrk", "sprk", ""},     {"potrf", "pptrf", "pbtrf"}};
    return names[static_cast<int>(kind)][static_cast<int>(storage)];
  }
  bool is_written() const { return kind == Kind::RankK || kind == Kind::Factor; }
  /// In full storage.
  double flops() const {
    const auto n = static_cast<double>(order);
    const double passes = kind == Kind::Symmetric || kind == Kind::SolveFactored ? 2 : 1;
    return (has_imaginary_part(scalar) ? 4 : 1) * n * n *
           (kind == Kind::Factor ? n / 3 : passes * static_cast<double>(other));
  }
  /// Of the oblong matrices, or else of a band, each read or written once.
  double bytes() const { return static_cast<double>(2 * order * (other != 0 ? other : k + 1) * size_of(scalar)); }
};

/// The first reads the triangle, and the second writes it. The peers have it in full storage.
void run_read_triangle(Contest& contest, const Stored& problem, const Ceiling& ceiling, double work);
void run_written_triangle(Contest& contest, const Stored& problem, const Ceiling& ceiling, double work);
inline void run_stored(Contest& contest, const Stored& problem, const Ceiling& ceiling, double work) {
  (problem.is_written() ? run_written_triangle : run_read_triangle)(contest, problem, ceiling, work);
}
inline constexpr const char* weft_in_full = "weft in full storage";

/// Many small problems in doubles.
struct Batched {
  enum class Kind { Potrf, Pptrf, Pptrs, Tpsv, Spmv, Gemv, Gtsv, Ptsv };

  Kind kind;
  index_t order;
  Placing placing = {};  ///< row-major puts one member after another
  index_t members = 1;

  std::string name() const {
    return std::string("batched ") +
           std::array{"potrf", "pptrf", "pptrs", "tpsv", "spmv", "gemv", "gtsv", "ptsv"}[static_cast<int>(kind)];
  }
  bool factors() const { return kind <= Kind::Pptrf; }
  bool is_full() const { return kind == Kind::Potrf || kind == Kind::Gemv; }
  bool is_product() const { return kind == Kind::Spmv || kind == Kind::Gemv; }
  bool is_tridiagonal() const { return kind >= Kind::Gtsv; }

  /// The elements of a member's matrix, and of a product's input.
  index_t stored() const {
    if (is_tridiagonal()) return (kind == Kind::Gtsv ? 3 : 2) * order;
    return (is_full() ? order * order : order * (order + 1) / 2) + (is_product() ? order : 0);
  }
  /// The doubles in the sectors that a full matrix's lower triangle lies in. Four members meet each way in which
  /// sectors can lie.
  index_t sectors_of_triangle() const {
    index_t count = 0;
    for (index_t k = 0, last = -1; k < 4 * order * order; ++k) {
      if (k % order >= k / order % order && k / 4 != last) last = k / 4, ++count;
    }
    return count;
  }
  double bytes() const {
    const bool has_gaps = kind == Kind::Potrf && placing.row_major;
    const index_t moved = has_gaps    ? 2 * sectors_of_triangle()
                          : factors() ? order * (order + 1)
                                      : stored() + (is_product() ? 1 : 2) * order;
    return static_cast<double>(members * moved * size_of(Scalar::Double));
  }
};

void run_batched(Contest& contest, const Batched& problem);

/// Dense problems of any order and scalar: a batch, or one by the device-wide call.
struct Stacked {
  enum class Kind { Potrf, Pptrf, Potri, Pptri, Potrs, Trsm, Trmm, Gemm, Hemm, Herk, Her2k };
  enum class Layout { Columns, Rows, Interleaved };

  Kind kind;
  Scalar scalar;
  Layout layout;
  index_t order;
  index_t columns;  ///< of B
  index_t members;

  std::string name() const {
    return std::array{
        "potrf", "pptrf", "potri", "pptri", "potrs", "trsm", "trmm", "gemm", "hemm", "herk", "her2k"}[static_cast<int>(
        kind)];
  }
  bool is_on_triangle() const { return kind <= Kind::Pptri; }
  bool is_packed() const { return kind == Kind::Pptrf || kind == Kind::Pptri; }
  bool inverts() const { return kind == Kind::Potri || kind == Kind::Pptri; }
  bool writes_triangle() const { return is_on_triangle() || kind >= Kind::Herk; }
};

void run_stacked(Contest& contest, const Stacked& problem);

struct Tridiagonals {
  bool is_definite;
  Scalar scalar;
  bool interleaves;
  index_t order;
  index_t members;
};

void run_tridiagonals(Contest& contest, const Tridiagonals& problem);
/// `pbtrf` and `pbtrs` if it `factors`, and else `tbsv`, on one band whose diagonal dominates.
void run_long_band(Contest& contest, Scalar scalar, index_t order, index_t k, bool factors, const Placing& placing);

/// `gbtrs` with one matrix for all members, which has k diagonals on each side.
void run_shared_band(Contest& contest, index_t order, index_t k, index_t members, const Placing& placing);
/// `pptrf` and `pptrs` by a thread for each member, of order 3 or 6.
void run_in_kernel(Contest& contest, index_t order, index_t members);

/// The vendor's best GEMM, over sizes and transposes. It has a row of its own.
const Ceiling& gemm_ceiling(const Backend& backend, Scalar scalar);

/// The rows of products that are large enough for a GPU's narrow tensor cores.
void add_split_products(const Backend& on);

void describe_host_blas();
void add_blas();

}  // namespace perf

#pragma once

// One random call in a sweep. With `random` data, which are small integers, each result equals the host BLAS's.
// weft's copy of an operand has any layout, NaN in all that must not be read, and guards around it.

#include <limits>
#include <sstream>

#include "blas/host_blas.hpp"
#include "support/sample.hpp"

namespace test {

/// Column-major and without gaps, as the host BLAS takes it.
template <class T>
struct Dense {
  index_t rows = 0;
  index_t cols = 0;
  std::vector<T> values;

  Dense(index_t row_count, index_t col_count) : rows(row_count), cols(col_count), values(rows * cols) {}
  T& operator()(index_t i, index_t j = 0) { return values[i + j * rows]; }
  const T& operator()(index_t i, index_t j = 0) const { return values[i + j * rows]; }
};

template <class T>
WithStep<T> vec(Dense<T>& x) {
  return {x.values.data(), 1};
}
template <class T>
WithStep<T> mat(Dense<T>& a) {
  return {a.values.data(), static_cast<int>(std::max<index_t>(a.rows, 1))};
}

enum class Storage { Full, Packed, Band };
enum class Diagonal { Read, Unread, RealPartRead };

/// Which elements of a matrix a routine may use, and how they are stored.
struct Pattern {
  Storage storage;
  index_t rows, cols, below, above;
  Diagonal diagonal = Diagonal::Read;

  index_t stored_rows() const {
    return storage == Storage::Full ? rows : storage == Storage::Band ? below + above + 1 : rows * (rows + 1) / 2;
  }
  index_t stored_cols() const { return storage == Storage::Packed ? 1 : cols; }

  /// Calls `visit(i, j, position in storage)`.
  template <class Visit>
  void for_each(const Visit& visit) const {
    index_t packed = 0;
    for (index_t j = 0; j < cols; ++j) {
      for (index_t i = std::max<index_t>(0, j - above); i < std::min(rows, j + below + 1); ++i) {
        visit(
            i, j,
            storage == Storage::Packed ? packed++ : j * stored_rows() + (storage == Storage::Band ? above + i - j : i));
      }
    }
  }
};

inline Pattern general(index_t rows, index_t cols) { return {Storage::Full, rows, cols, rows, cols}; }

/// The same elements in full storage, and back.
template <class T>
Dense<T> in_full(const Pattern& pattern, const Dense<T>& stored) {
  Dense<T> full(pattern.rows, pattern.cols);
  pattern.for_each([&](index_t i, index_t j, index_t at) { full(i, j) = stored.values[at]; });
  return full;
}
template <class T>
Dense<T> stored_as(const Pattern& pattern, const Dense<T>& full) {
  Dense<T> stored(pattern.stored_rows(), pattern.stored_cols());
  pattern.for_each([&](index_t i, index_t j, index_t at) { stored.values[at] = full(i, j); });
  return stored;
}

/// How a routine is called.
enum class Form { DeviceWide, Batched, Team, Alone };
enum class Paths { Chosen, Forced };

template <class Exec, class T>
class Trial {
  using Real = decltype(Kokkos::abs(T()));

 public:
  Dice dice;
  const Form form;
  const Paths paths;
  const Exec exec{};
  const Uplo uplo = dice.pick({Uplo::Lower, Uplo::Upper});
  const Side side = dice.pick({Side::Left, Side::Right});
  const Diag diag = dice.pick({Diag::NonUnit, Diag::NonUnit, Diag::Unit});
  const Op op = dice.pick({Op::NoTrans, Op::NoTrans, Op::Trans, Op::ConjTrans});
  T alpha = dice.roll(0, 9) == 0 ? T(0) : nonzero();
  const T beta = dice.pick({T(0), T(1), nonzero()});

  explicit Trial(std::uint64_t seed, Form how = Form::DeviceWide, Paths which = Paths::Chosen)
      : dice(seed), form(how), paths(which) {
    m_story << "seed " << seed << ", form " << static_cast<int>(form) << (paths == Paths::Forced ? ", forced" : "")
            << ", uplo " << static_cast<int>(uplo) << ", side " << static_cast<int>(side) << ", diag "
            << static_cast<int>(diag) << ", op " << static_cast<int>(op) << ", alpha " << alpha << ", beta " << beta;
  }

  /// Small, or on either side of a multiple of a tile.
  index_t size(index_t most) {
    if (paths == Paths::Forced)
      return std::min(most,
                      dice.pick({dice.roll(1, 9), dice.roll(1, 70), dice.roll(60, form == Form::Batched ? 140 : 280)}));
    if (form != Form::DeviceWide)
      return std::min(most, dice.pick({dice.roll(0, 9), dice.roll(1, 40), dice.roll(30, 70)}));
    const auto tile = dice.pick<index_t>({32, 64, 128, 256, 512});
    return std::min(most, dice.pick({dice.roll(0, 9), dice.roll(1, 70), dice.roll(1, 2) * tile + dice.roll(-1, 1),
                                     dice.roll(most / 2, most)}));
  }

  /// The order of a matrix, and for a band the diagonals on one side.
  Pattern triangle(Storage storage, Diagonal diagonal, index_t most = 1300) {
    const index_t k = storage == Storage::Band ? diagonals() : 0;
    const index_t n = size(storage == Storage::Band ? order_for(k) : most);
    return triangle_of(storage, diagonal, n, storage == Storage::Band ? k : n);
  }
  Pattern triangle_of(Storage storage, Diagonal diagonal, index_t n, index_t k) const {
    return {storage, n, n, uplo == Uplo::Lower ? k : 0, uplo == Uplo::Lower ? 0 : k, diagonal};
  }
  /// For level 3, whose references take the order's cube.
  Pattern small_triangle(Storage storage, Diagonal diagonal, index_t most) {
    const index_t n = size(most);
    return triangle_of(storage, diagonal, n, storage == Storage::Band ? diagonals() : n);
  }
  /// What a matrix of that order multiplies, on the trial's side.
  Pattern beside(index_t order, index_t other) const {
    return side == Side::Left ? general(order, other) : general(other, order);
  }
  index_t columns(index_t most) { return dice.pick({index_t{1}, dice.roll(2, 4), size(most), size(most)}); }
  index_t diagonals() { return dice.pick({dice.roll(0, 3), dice.roll(0, 20), dice.roll(20, 70), dice.roll(190, 300)}); }
  static index_t order_for(index_t k) { return k < 20 ? 12'000 : 7000; }

  /// Zero outside the pattern, and real on a Hermitian diagonal.
  Dense<T> random(const Pattern& pattern) {
    Dense<T> stored(pattern.stored_rows(), pattern.stored_cols());
    pattern.for_each([&](index_t i, index_t j, index_t at) {
      stored.values[at] =
          i == j && pattern.diagonal == Diagonal::RealPartRead ? T(static_cast<Real>(dice.roll(-2, 2))) : small();
    });
    return stored;
  }

  Dense<T> random_with_divisors(const Pattern& pattern) {
    Dense<T> a = random(pattern);
    pattern.for_each([&](index_t i, index_t j, index_t at) {
      // Divisors that leave each step of a solve exact. For a complex scalar the BLAS multiplies by the reciprocal.
      if (i != j) return;
      if constexpr (is_complex<T>) {
        a.values[at] = dice.pick({T(1), T(-2), T(0, 2), T(0, -1)});
      } else {
        a.values[at] = dice.pick({T(1), T(-2), T(3), T(-7), T(49)});
      }
    });
    return a;
  }

  /// As `random`, with parts in [-scale, scale) that use every bit.
  Dense<T> rounded(const Pattern& pattern, Real scale) {
    Dense<T> stored(pattern.stored_rows(), pattern.stored_cols());
    pattern.for_each([&]([[maybe_unused]] index_t i, [[maybe_unused]] index_t j, index_t at) {
      stored.values[at] = T(static_cast<Real>(dice.real()) * scale);
      if constexpr (is_complex<T>) {
        if (i != j || pattern.diagonal != Diagonal::RealPartRead)
          stored.values[at].imag(static_cast<Real>(dice.real()) * scale);
      }
    });
    return stored;
  }

  std::string story() const { return m_story.str(); }

  Sample<T, Exec> input(const Dense<T>& stored, const Pattern& pattern, bool is_read = true) {
    return place(masked(stored, pattern, nan(), is_read), nan());
  }

  /// Its guards are finite, so that adding to one shows too.
  Sample<T, Exec> output(const Dense<T>& stored, const Pattern& pattern, bool is_read = true) {
    return place(masked(stored, pattern, guard(), is_read), guard());
  }

  void expect(const Sample<T, Exec>& actual, const Dense<T>& expected, Pattern pattern) {
    pattern.diagonal = Diagonal::Read;
    EXPECT_TRUE(same_values(actual.values(), masked(expected, pattern, guard(), true).values)) << m_story.str();
  }

 private:
  static T guard() { return T(-777); }
  static T nan() { return T(std::numeric_limits<Real>::quiet_NaN()) * T(1); }

  T small() {
    const index_t both = dice.roll(0, 24);
    const index_t parts[] = {both % 5 - 2, both / 5 - 2};
    T value(static_cast<Real>(parts[0]));
    if constexpr (is_complex<T>) value.imag(static_cast<Real>(parts[1]));
    return value;
  }
  T nonzero() { return small() + T(3); }

  static Dense<T> masked(const Dense<T>& stored, const Pattern& pattern, T outside, bool is_read) {
    Dense<T> result = stored;
    std::fill(result.values.begin(), result.values.end(), outside);
    pattern.for_each([&](index_t i, index_t j, index_t at) {
      T& element = result.values[at];
      element = !is_read || (i == j && pattern.diagonal == Diagonal::Unread) ? nan() : stored.values[at];
      if constexpr (is_complex<T>) {
        if (i == j && pattern.diagonal == Diagonal::RealPartRead) element.imag(nan().imag());
      }
    });
    return result;
  }

  Sample<T, Exec> place(const Dense<T>& stored, T around) {
    const Extents extents{stored.rows, stored.cols};
    Sample<T, Exec> sample(Placement::random(extents, dice), stored.values, around);
    m_story << ", " << sample.describe();
    return sample;
  }

  std::ostringstream m_story;
};

}  // namespace test

#pragma once

// Decides on the device whether a block may be split. Each format's proof needs a lower bound on |a| . |b|, for each
// row a and column b. Here that is divided by their norms, so it is the cosine between |a| and |b|. It must reach
// need(a) + need(b) + need_of_peaks peak(a) peak(b). There are two bounds:
//
// 1. The angle between |a| and |b| is at most the sum of their angles to a line of ones. That costs nothing, and
//    settles data whose terms are of similar size.
// 2. Otherwise one narrow GEMM multiplies the magnitudes, each rounded down to 7 bits.
//
// A line with a NaN, or whose largest magnitude could lead to overflow or underflow, fails its block at once.

#include <weft/blas/arithmetic.hpp>

#include "blas/src/generic/split/lines.hpp"

namespace weft::blas::detail {

/// The greatest over a factor's lines. The bits of floats that are not negative compare as integers, whose atomics are
/// faster.
struct Extremes {
  int angle;
  int need;
  int peak;
  int is_immoderate;

  KOKKOS_FUNCTION static void raise(int& bits, float value) {
    Kokkos::atomic_max(&bits, Kokkos::Experimental::bit_cast_builtin<int>(value));
  }
  KOKKOS_FUNCTION static float value(int bits) { return Kokkos::Experimental::bit_cast_builtin<float>(bits); }
};

/// In the device's memory. Its flags are conditions of launches.
struct Verdict {
  Extremes of_factor[2];
  int is_in_doubt;
  int splits;
  int falls_back;

  /// Any number of threads may call this.
  KOKKOS_FUNCTION void fail(SplitCounts* counts) {
    if (Kokkos::atomic_load(&falls_back) != 0 || Kokkos::atomic_exchange(&falls_back, 1) != 0) return;
    Kokkos::atomic_store(&is_in_doubt, 0);
    splits = 0;
    Kokkos::atomic_inc(&counts->fell_back);
  }
};

/// Of some of a line's magnitudes.
struct Moments {
  double sum = 0;
  double squares = 0;
  double largest = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(const Moments& other) {
    sum += other.sum;
    squares += other.squares;
    largest = other.largest > largest ? other.largest : largest;
  }
};

/// The calls of a line share its patches out in a fixed way, so that its scale is the same on each run.
template <class T>
struct MeasureLines {
  Operand<T> factor;
  Moments* partial;
  Extremes* extremes;  // to clear
  Divisor shares;

  static index_t shares_of(index_t terms) { return std::clamp<index_t>(terms / (16 * Patch::terms), 1, 8); }

  KOKKOS_FUNCTION void operator()(index_t call) const {
    if (call == 0) *extremes = {};
    const Patch patch = Patch::of(call);
    const index_t line = index_t{shares.quotient(patch.number)} * Patch::lines + patch.line;
    const index_t start = index_t{shares.remainder(patch.number)} * Patch::terms + patch.term;
    if (line >= factor.stored.rows) return;
    Moments moments;
    for (index_t first = start; first < factor.stored.cols; first += index_t{shares.value()} * Patch::terms) {
      const Run<T> values = load_run(factor, line, first);
      WEFT_UNROLL
      for (int k = 0; k < Patch::run; ++k) {
        const double size = magnitude(values[k]);
        const double real = Kokkos::real(values[k]);
        const double imaginary = Kokkos::imag(values[k]);
        moments.add({size, is_complex<T> ? real * real + imaginary * imaginary : real * real, size});
      }
    }
    partial[start / Patch::run * factor.stored.rows + line] = moments;
  }
};

template <class T, class Format>
struct DescribeLines {
  Format format;
  const Moments* partial;
  index_t partials;
  index_t count;
  index_t terms;
  Line* lines;
  Extremes* extremes;

  KOKKOS_FUNCTION void operator()(index_t number) const {
    Moments moments;
    WEFT_UNROLL_BY(8)
    for (index_t k = 0; k < partials; ++k) moments.add(partial[k * count + number]);
    const bool is_zero = moments.largest == 0;
    lines[number] = {};
    if (Kokkos::isnan(moments.squares) ||
        !(is_zero || is_moderate(static_cast<typename RealOf<T>::type>(moments.largest))))
      return Kokkos::atomic_store(&extremes->is_immoderate, 1);
    if (is_zero) return;
    const double norm = Kokkos::sqrt(moments.squares);
    const int shift = format.shift(norm, moments.largest);
    const double scale = power_of_two<double>(shift);
    const Line line{shift, static_cast<float>(127 / (moments.largest * scale)),
                    static_cast<float>(moments.largest / norm), format.need(norm * scale)};
    lines[number] = line;
    const double cosine = moments.sum / (norm * Kokkos::sqrt(static_cast<double>(terms)));
    Extremes::raise(extremes->angle, static_cast<float>(Kokkos::acos(Kokkos::fmin(cosine, 1.0))));
    Extremes::raise(extremes->need, line.need);
    Extremes::raise(extremes->peak, line.peak);
  }
};

/// The format of the second bound.
template <class T>
struct Magnitudes {
  using Piece = std::int8_t;
  using Sum = std::int32_t;
  static constexpr int planes = 1;
  static constexpr int pieces_of_term = 1;
  static constexpr int sums_of_element = 1;
  static constexpr int sums_in_call = 8;

  static index_t chunks(index_t /*terms*/) { return 1; }

  KOKKOS_FORCEINLINE_FUNCTION static Piece piece(const T& value, const Line& line) {
    const auto scaled = static_cast<float>(magnitude(value) * line.scale<typename RealOf<T>::type>());
    return static_cast<Piece>(scaled * line.levels);
  }

  template <class Store>
  KOKKOS_FORCEINLINE_FUNCTION void split(const Run<T>& values, const Line& line, Role /*any*/,
                                         const Store& store) const {
    AlignedVector<Piece, Patch::run> pieces;
    WEFT_UNROLL
    for (int k = 0; k < Patch::run; ++k) pieces.at[k] = piece(values[k], line);
    store(0, 0, 0, pieces);
  }

  /// A lower bound on the cosine.
  template <class Load>
  KOKKOS_FORCEINLINE_FUNCTION float rebuild(const Load& sum, const Line& a, const Line& b) const {
    return static_cast<float>(sum(0, 0)) * (1.0F / (127 * 127)) * a.peak * b.peak;
  }
};

struct Guard {
  Verdict* verdict;
  SplitCounts* counts;
  float need_of_peaks;

  KOKKOS_FORCEINLINE_FUNCTION bool accepts(float cosine, const Line& a, const Line& b) const {
    return cosine >= a.need + b.need + need_of_peaks * a.peak * b.peak;
  }
};

/// One call, which tries the first bound on the worst row with the worst column.
struct CompareAngles {
  Guard guard;
  int factor_of_b;

  KOKKOS_FUNCTION void operator()(index_t /*only*/) const {
    Verdict& verdict = *guard.verdict;
    const Extremes a = verdict.of_factor[0];
    const Extremes b = verdict.of_factor[factor_of_b];
    const auto worst = [](const Extremes& of) {
      return Line{0, 0, Extremes::value(of.peak), Extremes::value(of.need)};
    };
    const float cosine = Kokkos::cos(Extremes::value(a.angle) + Extremes::value(b.angle));
    verdict.is_in_doubt = guard.accepts(cosine, worst(a), worst(b)) ? 0 : 1;
    verdict.splits = 1;
    verdict.falls_back = 0;
    Kokkos::atomic_inc(&guard.counts->blocks);
    if (a.is_immoderate != 0 || b.is_immoderate != 0) verdict.fail(guard.counts);
  }
};

/// Tries the second bound on a few elements, a team to each. So data that fails in most places is spared the GEMM.
template <class T>
struct SampleMagnitudes {
  static constexpr int samples = 16;
  Guard guard;
  Operand<T> a;
  Operand<T> b;
  const Line* lines_of_a;
  const Line* lines_of_b;
  Matrix<T> c;

  template <class Where>
  KOKKOS_FUNCTION void operator()(const Where& where, index_t sample) const {
    const index_t i = c.rows * sample / samples;
    const index_t j = c.cols * (sample * 7 % samples) / samples;
    if (!c.stores(i, j)) return;
    const Line row = lines_of_a[i];
    const Line column = lines_of_b[j];
    const auto add = [&](index_t l, int& sum) {
      sum += Magnitudes<T>::piece(a(i, l), row) * Magnitudes<T>::piece(b(j, l), column);
    };
    int total = 0;
    if constexpr (is_alone<Where>) {
      for (index_t l = 0; l < a.stored.cols; ++l) add(l, total);
    } else {
      Kokkos::parallel_reduce(Kokkos::TeamThreadRange(where, a.stored.cols), add, total);
    }
    const float cosine = Magnitudes<T>{}.rebuild([&](int /*plane*/, int /*sum*/) { return total; }, row, column);
    if (!guard.accepts(cosine, row, column)) guard.verdict->fail(guard.counts);
  }
};

}  // namespace weft::blas::detail

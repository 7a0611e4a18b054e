#pragma once

// The operands of a BLAS contest, and the check of its result.

#include <chrono>
#include <thread>
#include <weft/blas.hpp>
#include <weft/copy.hpp>
#include <weft/fill.hpp>

#include "blas/vendor.hpp"

namespace perf {

namespace blas = weft::blas;

template <class T>
using RealOf = decltype(Kokkos::abs(T()));

template <class Exec, class T>
using Elements = Kokkos::View<T*, Exec>;

/// Calls `body(Exec(), T())`.
template <class Body>
void with_types(const Backend& backend, Scalar scalar, const Body& body) {
  on_backend(backend, [&](const auto& exec) {
    if (scalar == Scalar::Float) body(exec, float{});
    if (scalar == Scalar::Double) body(exec, double{});
    if (scalar == Scalar::ComplexFloat) body(exec, ComplexFloat{});
    if (scalar == Scalar::ComplexDouble) body(exec, ComplexDouble{});
  });
}

template <class Exec, class T>
struct Placed {
  using Matrix = Kokkos::View<T**, Kokkos::LayoutStride, Exec>;
  bool row_major;
  index_t leading;
  Elements<Exec, T> elements;  ///< with the padding
  Matrix view;

  Placed(Contest& contest, index_t rows, index_t cols, const Placing& placing = {})
      : row_major(placing.row_major), leading((row_major ? cols : rows) + placing.padding) {
    const index_t count = leading * (row_major ? rows : cols);
    elements = Elements<Exec, T>(contest.memory<T>(placing.shift + count) + placing.shift, count);
    view = Matrix(elements.data(), Kokkos::LayoutStride(rows, row_major ? leading : 1, cols, row_major ? 1 : leading));
  }

  /// Each part becomes uniform in [-scale, scale).
  const Placed& randomized(int seed, double scale = 1) const {
    using Real = RealOf<T>;
    const Elements<Exec, Real> parts(reinterpret_cast<Real*>(elements.data()),
                                     elements.size() * (is_complex<T> ? 2 : 1));
    weft::fill_random(Exec(), parts, weft::Uniform<Real>{static_cast<Real>(-scale), static_cast<Real>(scale)},
                      {.seed = seed});
    return *this;
  }

  Matrix transposed() const {
    return Matrix(view.data(), Kokkos::LayoutStride(view.extent(1), view.stride(1), view.extent(0), view.stride(0)));
  }

  /// With parts below `0.5 / terms` beside it, a solve's result is of modest size.
  const Placed& with_dominant_diagonal(index_t terms) const {
    randomized(1, 0.5 / static_cast<double>(terms));
    weft::fill(
        Exec(),
        Kokkos::View<T*, Kokkos::LayoutStride, Exec>(view.data(), Kokkos::LayoutStride(view.extent(0), leading + 1)),
        T(1.5));
    return *this;
  }

  /// The matrix or its transpose, for a library that knows only column-major storage. It may be a copy.
  WithStep<T> column_major(Contest& contest, bool transposed = false) const {
    if (row_major == transposed) return {elements.data(), static_cast<int>(leading)};
    const Placed copy(contest, view.extent(0), view.extent(1), {.row_major = transposed});
    weft::copy(Exec(), view, copy.view);
    return {copy.elements.data(), static_cast<int>(copy.leading)};
  }
};

/// Back-to-back GEMMs drive a GPU into its power limit, and then a call's time depends on what ran before it. A rest of
/// three times the length of a call, at the rate of a fast card, keeps the clock steady.
template <class Exec>
std::function<void()> rest_before(double flops) {
  const std::chrono::duration<double> rest(on_gpu<Exec> && !sustained_run ? 3 * flops / 60e12 : 0);
  return [rest] { std::this_thread::sleep_for(rest > std::chrono::milliseconds(1) ? rest : 0 * rest); };
}

/// After a copy of that many elements its threads spin for a while, which would slow the threads of another pool.
template <class Exec>
void let_threads_settle(std::size_t elements) {
  if (!on_gpu<Exec> && elements > 2 * weft::detail::host_grain)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// Whether two results agree to the rounding of sums of `terms` products of numbers below 1. Terms of one sign, as on
/// the diagonal of a rank-k update, make a large sum whose rounding is larger too.
template <class Exec, class T>
bool agree(const Elements<Exec, T>& a, const Elements<Exec, T>& b, index_t terms) {
  const double epsilon = std::numeric_limits<RealOf<T>>::epsilon();
  // On the diagonal of a complex symmetric update, two such sums cancel. The tensor cores keep them apart, in doubles.
  const double growth = std::is_same_v<T, ComplexDouble> ? std::sqrt(static_cast<double>(terms)) : 0;
  const double absolute = (8 + growth) * static_cast<double>(terms + 4) * epsilon;
  const double relative = 2 * std::sqrt(static_cast<double>(terms)) * epsilon;
  return holds_for_all<Exec>(
      static_cast<index_t>(a.size()),
      KOKKOS_LAMBDA(index_t i) { return Kokkos::abs(a(i) - b(i)) <= absolute + relative * Kokkos::abs(b(i)); });
}

/// Runs the entrants, which write `out`, each from the same start, and compares weft's result with the last one's.
template <class Exec, class T>
void run_and_compare(
    Contest& contest, const Ceiling& ceiling, double work, const std::vector<Entrant>& entrants,
    const Elements<Exec, T>& out, index_t terms, const std::function<void()>& rest = [] {}) {
  const Elements<Exec, T> start(contest.memory<T>(out.size()), out.size());
  const Elements<Exec, T> of_weft(contest.memory<T>(out.size()), out.size());
  weft::copy(Exec(), out, start);
  const auto restart = [&] {
    rest();
    weft::copy(Exec(), start, out);
    let_threads_settle<Exec>(out.size());
  };
  contest.run(ceiling, work, entrants, restart);
  weft::copy(Exec(), out, of_weft);
  restart();
  if (entrants.back().set_threads) entrants.back().set_threads(entrants.back().max_threads);
  entrants.back().call();
  openblas_set_num_threads(host_blas_threads);
  contest.check(agree<Exec, T>(of_weft, out, terms));
}

}  // namespace perf

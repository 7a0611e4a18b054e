#pragma once

// The boundary: checks a routine's Views and reduces them to the operands of its algorithm.

#include <cmath>
#include <complex>
#include <limits>
#include <weft/blas/detail/algorithms.hpp>
#include <weft/blas/options.hpp>
#include <weft/detail/base/checks.hpp>
#include <weft/detail/base/packet.hpp>
#include <weft/detail/exec/spaces.hpp>

namespace weft::blas::detail {

template <class Value>
struct InKokkos {
  using type = Value;
};
template <class Part>
struct InKokkos<std::complex<Part>> {
  using type = Kokkos::complex<Part>;
};

/// The scalars of a routine follow its output, so a literal such as 1 converts.
template <class Out>
using ScalarOf = typename InKokkos<value_of<Out>>::type;
template <class Out>
using Real = typename RealOf<ScalarOf<Out>>::type;

// The storage of a structured matrix, for the routines that differ in nothing else.
struct InFull {};
struct InPacked {};
struct InBand {
  index_t k;
};

/// One call of a routine, which writes `Out`.
template <class Exec, class Out>
class Call {
 public:
  using Scalar = ScalarOf<Out>;

  template <class... Ins>
  Call(const char* routine, const Exec& /*exec*/, const Out& out, const Ins&... ins) : m_routine(routine) {
    static_assert(Kokkos::is_execution_space_v<Exec>, "weft: the first argument must be an execution space instance");
    static_assert((KokkosView<Out> && ... && KokkosView<Ins>), "weft: the operands of a BLAS routine must be Views");
    static_assert(std::is_same_v<Real<Out>, float> || std::is_same_v<Real<Out>, double>,
                  "weft: the BLAS takes float, double, and Kokkos::complex of each");
    static_assert((std::is_same_v<ScalarOf<Ins>, Scalar> && ...),
                  "weft: the operands of a BLAS routine must have one value type");
    require_reachable<Exec, Out, Ins...>();
    require_writable<Out>();
    require_disjoint(routine, out, ins...);
    (require_aligned(out), ..., require_aligned(ins));
  }

  const char* routine() const { return m_routine; }

  template <class... Views>
  void require(bool holds, std::string_view rule, const Views&... views) const {
    weft::detail::require(holds, m_routine, rule, views...);
  }

  /// An enum holds any number, such as the letter that a BLAS would take.
  void check(Side side) const {
    require(side == Side::Left || side == Side::Right, "side must be Side::Left or Side::Right");
  }
  void check(Uplo uplo) const {
    require(uplo == Uplo::Lower || uplo == Uplo::Upper, "uplo must be Uplo::Lower or Uplo::Upper");
  }
  void check(Diag diag) const {
    require(diag == Diag::NonUnit || diag == Diag::Unit, "diag must be Diag::NonUnit or Diag::Unit");
  }
  void check(Op op) const {
    require(op == Op::NoTrans || op == Op::Trans || op == Op::ConjTrans,
            "op must be Op::NoTrans, Op::Trans or Op::ConjTrans");
  }

  template <class Stored>
  Operand<Scalar> applied(Op op, const Matrix<Stored>& stored, Diag diag = Diag::NonUnit) const {
    check(op);
    check(diag);
    return {op == Op::NoTrans ? stored.as_const() : stored.as_const().transposed(),
            diag == Diag::Unit ? Structure::UnitDiagonal : Structure::General,
            is_complex<Scalar> && op == Op::ConjTrans};
  }

  template <class View>
  static index_t length(const View& x) {
    static_assert(rank_of<View> == 1, "weft: a vector or a packed matrix must be a View of rank 1");
    return extent_of(x, 0);
  }

  template <class View>
  static Vector<const Scalar> input(const View& x) {
    return strided<const Scalar, 1>(x);
  }
  static Vector<Scalar> output(const Out& x) { return strided<Scalar, 1>(x); }

  template <class View>
  static auto full(const View& a) {
    static_assert(rank_of<View> == 2, "weft: a full or band matrix must be a View of rank 2");
    const auto view = strided<Element<View>, 2>(a);
    return full_matrix(view.data(), view.extent(0), view.extent(1), view.stride(0), view.stride(1));
  }

  /// A triangle of an n x n View. `sized` is the operand that gives n.
  template <class View, class Sized>
  auto triangle(Uplo uplo, const View& a, index_t n, const Sized& sized) const {
    auto matrix = full(a);
    check(uplo);
    require(matrix.rows == matrix.cols, "the matrix must be square", a);
    require(matrix.rows == n, "the order of the matrix must be what the other operands need", a, sized);
    (uplo == Uplo::Lower ? matrix.above : matrix.below) = 0;
    return matrix;
  }

  template <class View, class Sized>
  auto packed(Uplo uplo, const View& ap, index_t n, const Sized& sized) const {
    check(uplo);
    constexpr index_t largest_n = 3'037'000'499;  // past it n (n + 1) overflows
    require(n <= largest_n && length(ap) == triangle_number(n),
            "a packed matrix of order n must have n (n + 1) / 2 elements", ap, sized);
    using Packed = Matrix<Element<View>>;
    const auto view = strided<Element<View>, 1>(ap);
    const index_t step = view.stride(0);
    return uplo == Uplo::Lower ? Packed{view.data(), n, n, {step}, {n * step, -step}, n - 1, 0}
                               : Packed{view.data(), n, n, {step}, {0, step}, 0, n - 1};
  }

  template <class View, class Sized>
  auto band(index_t kl, index_t ku, const View& ab, index_t rows, index_t cols, const Sized& sized) const {
    const auto view = full(ab);
    require(kl >= 0 && ku >= 0, "a number of diagonals must not be negative", ab);
    require(view.rows - 1 - kl == ku, "band storage must have a row for each diagonal: kl + ku + 1, or k + 1", ab);
    require(view.cols == cols, "band storage must have a column for each column of the matrix", ab, sized);
    return decltype(view){cols == 0 ? view.data : &view(ku, 0),
                          rows,
                          cols,
                          view.row,
                          {view.col.step - view.row.step},
                          least(kl, rows - 1),
                          least(ku, cols - 1)};
  }

  template <class View, class Sized>
  auto band(Uplo uplo, index_t k, const View& ab, index_t n, const Sized& sized) const {
    check(uplo);
    return band(uplo == Uplo::Lower ? k : 0, uplo == Uplo::Lower ? 0 : k, ab, n, n, sized);
  }

  template <class View, class Sized>
  auto stored(InFull /*storage*/, Uplo uplo, const View& a, index_t n, const Sized& sized) const {
    return triangle(uplo, a, n, sized);
  }
  template <class View, class Sized>
  auto stored(InPacked /*storage*/, Uplo uplo, const View& ap, index_t n, const Sized& sized) const {
    return packed(uplo, ap, n, sized);
  }
  template <class View, class Sized>
  auto stored(InBand storage, Uplo uplo, const View& ab, index_t n, const Sized& sized) const {
    return band(uplo, storage.k, ab, n, sized);
  }

  /// Where no other operand gives the order.
  template <class Storage, class View>
  auto stored(Storage storage, Uplo uplo, const View& a) const {
    if constexpr (std::is_same_v<Storage, InPacked>) {
      return packed(uplo, a, static_cast<index_t>(std::sqrt(2 * static_cast<double>(length(a)))), a);
    } else {
      return stored(storage, uplo, a, full(a).cols, a);
    }
  }

  /// A vector as a matrix.
  template <class View>
  static auto column(const View& x) {
    const auto view = strided<Element<View>, 1>(x);
    return full_matrix(view.data(), length(x), 1, view.stride(0), length(x) * view.stride(0));
  }

 private:
  template <class View>
  void require_aligned([[maybe_unused]] const View& view) const {
    if constexpr (!std::is_same_v<value_of<View>, ScalarOf<View>>) {
      require(weft::detail::misalignment(view.data(), alignof(Scalar)) == 0,
              "a View of std::complex must start at an address that is aligned as Kokkos::complex is", view);
    }
  }

  template <class View>
  using Element = std::conditional_t<std::is_same_v<View, Out>, Scalar, const Scalar>;

  /// A wrong operand has its sentence by now, and gives no more errors.
  template <class Target, int Rank, class View>
  static Strided<Target, Rank> strided([[maybe_unused]] const View& view) {
    if constexpr (KokkosView<View> && rank_of<View> == Rank) {
      const auto given = weft::detail::writer(view);
      return {reinterpret_cast<Target*>(weft::detail::bytes_at(given.first)), given.extents, given.strides};
    } else {
      return {};
    }
  }

  const char* m_routine;
};

template <class Scalar>
Operand<std::remove_const_t<Scalar>> structured(const Matrix<Scalar>& stored,
                                                Structure structure = Structure::General) {
  return {stored.as_const(), structure};
}

}  // namespace weft::blas::detail

#pragma once

// Reduces a routine's options and operands to matrices, for each form of call.

#include <complex>
#include <weft/blas/detail/matrix.hpp>
#include <weft/blas/detail/rule.hpp>
#include <weft/blas/options.hpp>

namespace weft::blas::detail {

template <class Value>
struct InKokkos {
  using type = Value;
};
template <class Part>
struct InKokkos<std::complex<Part>> {
  using type = Kokkos::complex<Part>;
};

// The storage of a structured matrix, for the routines that differ in nothing else.
struct InFull {};
struct InPacked {};
struct InBand {
  index_t k;
};

/// Only so that the sum in a message cannot overflow.
inline constexpr index_t max_diagonals = index_t{1} << 61;

/// `Form` has `require(holds, rule, operands...)`, and `strided<Rank>(operand)`.
template <class Form, class Scalar>
class Shapes {
 public:
  /// An enum holds any number, such as the letter that a BLAS would take.
  KOKKOS_FORCEINLINE_FUNCTION void check(Side side) const {
    self().require(side == Side::Left || side == Side::Right, "side must be Side::Left or Side::Right");
  }
  KOKKOS_FORCEINLINE_FUNCTION void check(Uplo uplo) const {
    self().require(uplo == Uplo::Lower || uplo == Uplo::Upper, "uplo must be Uplo::Lower or Uplo::Upper");
  }
  KOKKOS_FORCEINLINE_FUNCTION void check(Diag diag) const {
    self().require(diag == Diag::NonUnit || diag == Diag::Unit, "diag must be Diag::NonUnit or Diag::Unit");
  }
  KOKKOS_FORCEINLINE_FUNCTION void check(Op op) const {
    self().require(op == Op::NoTrans || op == Op::Trans || op == Op::ConjTrans,
                   "op must be Op::NoTrans, Op::Trans or Op::ConjTrans");
  }

  template <class Stored>
  KOKKOS_FORCEINLINE_FUNCTION Operand<Scalar> applied(Op op, const Matrix<Stored>& stored,
                                                      Diag diag = Diag::NonUnit) const {
    check(op);
    check(diag);
    return {op == Op::NoTrans ? stored.as_const() : stored.as_const().transposed(),
            diag == Diag::Unit ? Structure::UnitDiagonal : Structure::General,
            is_complex<Scalar> && op == Op::ConjTrans};
  }

  template <class View>
  KOKKOS_FORCEINLINE_FUNCTION index_t length(View& x) const {
    return self().template strided<1>(x).extent(0);
  }

  template <class View>
  KOKKOS_FORCEINLINE_FUNCTION auto full(View& a) const {
    const auto view = self().template strided<2>(a);
    return full_matrix(view.data(), view.extent(0), view.extent(1), view.stride(0), view.stride(1));
  }

  /// A triangle of an n x n View. `sized` is the operand that gives n.
  template <class View, class Sized>
  KOKKOS_FORCEINLINE_FUNCTION auto triangle(Uplo uplo, View& a, index_t n, const Sized& sized) const {
    auto matrix = full(a);
    check(uplo);
    self().require(matrix.rows == matrix.cols, "the matrix must be square", a);
    self().require(matrix.rows == n,
                   Rule("the order of the matrix must be what the other operands need").wanting("it", n, n), a, sized);
    (uplo == Uplo::Lower ? matrix.above : matrix.below) = 0;
    return matrix;
  }

  template <class View, class Sized>
  KOKKOS_FORCEINLINE_FUNCTION auto packed(Uplo uplo, View& ap, index_t n, const Sized& sized) const {
    check(uplo);
    constexpr index_t largest_n = 3'037'000'499;  // past it n (n + 1) overflows
    const index_t elements = triangle_number(min(n, largest_n));
    self().require(n <= largest_n && length(ap) == elements,
                   Rule("a packed matrix of order n must have n (n + 1) / 2 elements").wanting("it", elements), ap,
                   sized);
    const auto view = self().template strided<1>(ap);
    using Packed = Matrix<typename decltype(view)::value_type>;
    const index_t step = view.stride(0);
    return uplo == Uplo::Lower ? Packed{view.data(), n, n, {step}, {n * step, -step}, n - 1, 0}
                               : Packed{view.data(), n, n, {step}, {0, step}, 0, n - 1};
  }

  template <class View, class Sized>
  KOKKOS_FORCEINLINE_FUNCTION auto band(index_t kl, index_t ku, View& ab, index_t rows, index_t cols,
                                        const Sized& sized) const {
    const auto view = full(ab);
    self().require(kl >= 0 && ku >= 0, "a number of diagonals must not be negative", ab);
    const index_t diagonals = min(kl, max_diagonals) + min(ku, max_diagonals) + 1;
    self().require(
        view.rows - 1 - kl == ku,
        Rule("band storage must have a row for each diagonal: kl + ku + 1, or k + 1").wanting("it", diagonals, cols),
        ab);
    self().require(view.cols == cols,
                   Rule("band storage must have a column for each column of the matrix").wanting("it", diagonals, cols),
                   ab, sized);
    return decltype(view){cols == 0 || view.data == nullptr ? view.data : &view(ku, 0),
                          rows,
                          cols,
                          view.row,
                          {view.col.step - view.row.step},
                          min(kl, rows - 1),
                          min(ku, cols - 1)};
  }

  template <class View, class Sized>
  KOKKOS_FORCEINLINE_FUNCTION auto band(Uplo uplo, index_t k, View& ab, index_t n, const Sized& sized) const {
    check(uplo);
    return band(uplo == Uplo::Lower ? k : 0, uplo == Uplo::Lower ? 0 : k, ab, n, n, sized);
  }

  template <class View, class Sized>
  KOKKOS_FORCEINLINE_FUNCTION auto stored(InFull /*storage*/, Uplo uplo, View& a, index_t n, const Sized& sized) const {
    return triangle(uplo, a, n, sized);
  }
  template <class View, class Sized>
  KOKKOS_FORCEINLINE_FUNCTION auto stored(InPacked /*storage*/, Uplo uplo, View& ap, index_t n,
                                          const Sized& sized) const {
    return packed(uplo, ap, n, sized);
  }
  template <class View, class Sized>
  KOKKOS_FORCEINLINE_FUNCTION auto stored(InBand storage, Uplo uplo, View& ab, index_t n, const Sized& sized) const {
    return band(uplo, storage.k, ab, n, sized);
  }

  /// Where no other operand gives the order.
  template <class Storage, class View>
  KOKKOS_FORCEINLINE_FUNCTION auto stored(Storage storage, Uplo uplo, View& a) const {
    if constexpr (std::is_same_v<Storage, InPacked>) {
      return packed(uplo, a, static_cast<index_t>(Kokkos::sqrt(2 * static_cast<double>(length(a)))), a);
    } else {
      return stored(storage, uplo, a, full(a).cols, a);
    }
  }

  /// A vector as a matrix.
  template <class View>
  KOKKOS_FORCEINLINE_FUNCTION auto column(View& x) const {
    const auto view = self().template strided<1>(x);
    return full_matrix(view.data(), length(x), 1, view.stride(0), length(x) * view.stride(0));
  }

  /// Either of those.
  template <int Rank, class View>
  KOKKOS_FORCEINLINE_FUNCTION auto columns(View& x) const {
    if constexpr (Rank == 1) {
      return column(x);
    } else {
      return full(x);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION const Form& self() const { return static_cast<const Form&>(*this); }
};

template <class Scalar>
KOKKOS_FUNCTION Operand<std::remove_const_t<Scalar>> structured(const Matrix<Scalar>& stored,
                                                                Structure structure = Structure::General) {
  return {stored.as_const(), structure};
}

}  // namespace weft::blas::detail

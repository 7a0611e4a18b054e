#pragma once

// The terms of a sum: stored, or computed by a user's function. A complex number or a Vec is summed number by number.

#include <weft/detail/base/items.hpp>
#include <weft/detail/for_each/generic.hpp>
#include <weft/detail/sum/accumulator.hpp>
#include <weft/vec.hpp>

namespace weft::detail {

/// A term is `numbers` of `Number`, and `type` is its sum's.
template <class Term>
struct Summed {
  using Number = Term;
  static constexpr int numbers = 1;
  static constexpr bool is_complex = false;
  using Wide = std::conditional_t<std::is_unsigned_v<Term> && !std::is_same_v<Term, bool>, std::uint64_t, std::int64_t>;
  using type = std::conditional_t<std::is_integral_v<Term>, Wide, Term>;
  using Value = Term;  ///< which refers to nothing
};
template <class Real>
struct Summed<Kokkos::complex<Real>> : Summed<Real> {
  static constexpr int numbers = 2;
  static constexpr bool is_complex = true;
  using type = Kokkos::complex<Real>;
  using Value = type;
};
template <AnyVec Term>
struct Summed<Term> : Summed<typename Term::value_type> {
  static constexpr int numbers = vec_length<Term> * Summed<typename Term::value_type>::numbers;
  using type = Vec<typename Summed<typename Term::value_type>::type, vec_length<Term>>;
  using Value = Vec<typename Term::value_type, vec_length<Term>>;
};

template <class Term>
using SumOf = typename Summed<std::remove_cvref_t<Term>>::type;
template <class Term>
using NumberOf = typename Summed<std::remove_cvref_t<Term>>::Number;
template <class Term>
inline constexpr int numbers_in = Summed<std::remove_cvref_t<Term>>::numbers;

template <class Term>
constexpr auto require_summable() {
  static_assert(std::is_arithmetic_v<NumberOf<Term>>, "weft: a term of a sum must be a number or a Vec");
}

template <class Term, class Sum>
constexpr auto require_holds_sum() {
  static_assert((std::is_integral_v<NumberOf<Term>> || !std::is_integral_v<NumberOf<Sum>>)&&(Summed<Sum>::is_complex ||
                                                                                             !Summed<Term>::is_complex),
                "weft: an output of integers cannot hold a sum of reals, nor one of reals a complex sum");
  static_assert(vec_length<Term> == vec_length<Sum>, "weft: a sum of Vecs needs an output of Vecs of that length");
}

template <class Term>
KOKKOS_FORCEINLINE_FUNCTION auto& number_in(Term& term, index_t k) {
  return reinterpret_cast<const_like<Term, NumberOf<Term>>*>(&term)[k];
}

/// What a sum into `Out` adds up. Integers stay exact.
template <class Term, class Out>
using AddedAs = std::conditional_t<std::is_integral_v<NumberOf<Term>>, NumberOf<Term>,
                                   std::common_type_t<NumberOf<Term>, NumberOf<Out>>>;

/// The number of columns of a field of Vecs, or 0.
template <class Values>
inline constexpr int static_width = 0;
template <class Values>
requires(ViewLike<Values>&& rank_of<Values> ==
         2) inline constexpr int static_width<Values> = Values::static_extent(1) < (1U << 16)
                                                            ? static_cast<int>(Values::static_extent(1))
                                                            : 0;

/// A View of rank 1 or 2 as a matrix of numbers.
template <class Operand>
struct NumberMatrix {
  static constexpr int numbers = numbers_in<value_of<Operand>>;
  Operand view;

  KOKKOS_FUNCTION index_t rows() const { return detail::extent_of(view, 0); }
  KOKKOS_FUNCTION index_t columns() const { return numbers * (rank_of<Operand> == 1 ? 1 : detail::extent_of(view, 1)); }

  KOKKOS_FORCEINLINE_FUNCTION auto& operator()(index_t i, index_t column) const {
    if constexpr (rank_of<Operand> == 1) {
      return detail::number_in(view(i), numbers == 1 ? 0 : column);
    } else {
      return detail::number_in(view(i, column / numbers), column % numbers);
    }
  }
};

template <class Operand>
auto numbers_to_read(const Operand& view) {
  return NumberMatrix<decltype(detail::reader(view))>{detail::reader(view)};
}
template <class Operand>
auto numbers_to_write(const Operand& view) {
  return NumberMatrix<decltype(detail::writer(view))>{detail::writer(view)};
}

/// The terms for each column of an output. Where that is complex and they are real, each second column is 0.
template <class Values, class Sum>
struct TermMatrix {
  using Number = AddedAs<value_of<Values>, Sum>;
  static constexpr int spread = numbers_in<Sum> / numbers_in<value_of<Values>>;
  NumberMatrix<Values> values;

  KOKKOS_FORCEINLINE_FUNCTION Number operator()(index_t i, index_t column) const {
    return column % spread == 0 ? values(i, column / spread) : 0;
  }

  /// Null unless the column's terms are adjacent in memory.
  const Number* adjacent([[maybe_unused]] index_t column) const {
    if constexpr (is_strided<Values> && spread == 1 && std::is_same_v<value_of<Values>, Number>) {
      if (values.view.stride(0) == 1 && values.rows() > 0) return &values(0, column);
    }
    return nullptr;
  }
};

// Each kind of terms of a whole sum has their `Term`, and says how many a GPU's thread should load before it adds any.

/// The elements of a View of rank 1, or for a `Width` the rows of one of rank 2, as Vecs.
template <class Values, int Width = 0>
struct StoredTerms {
  using Term = std::conditional_t<Width == 0, value_of<Values>, Vec<value_of<Values>, Width>>;
  static constexpr int in_flight = sizeof(Term) <= 4 ? 16 : sizeof(Term) <= 8 ? 8 : sizeof(Term) <= 32 ? 4 : 1;
  Values values;

  KOKKOS_FUNCTION static const char* routine() { return "sum"; }
  KOKKOS_FORCEINLINE_FUNCTION Term operator()(index_t i) const {
    if constexpr (Width == 0) {
      return values(i);
    } else {
      Term row;
      WEFT_UNROLL
      for (int k = 0; k < Width; ++k) row[k] = values(i, k);
      return row;
    }
  }

  const NumberOf<Term>* adjacent() const {
    if constexpr (numbers_in<Term> == 1) return TermMatrix<Values, value_of<Values>>{{values}}.adjacent(0);
    return nullptr;
  }
};

template <class Items, class Function>
using TermOf = std::invoke_result_t<const Function&, index_t, decltype(detail::element(std::declval<Items>(), 0))>;

template <class Items, class Function>
struct ComputedTerms {
  using Term = typename Summed<std::remove_cvref_t<TermOf<Items, Function>>>::Value;
  /// The fields of an AoS record come through a cache that holds about one record for each thread.
  static constexpr int in_flight = (is_aos<Items> && sizeof(value_of<Items>) >= 32) || sizeof(Term) > 32 ? 1 : 4;
  Items items;
  Function function;

  KOKKOS_FUNCTION static const char* routine() { return "transform_sum"; }
  KOKKOS_FORCEINLINE_FUNCTION Term operator()(index_t i) const {
    if constexpr (is_records<Items>) {
      if constexpr (detail::writes_to_struct<Function, typename Items::value_type, index_t>()) {
        value_of<Items> record = items[i];
        const Term term = function(i, static_cast<value_of<Items>&&>(record));
        items[i] = record;
        return term;
      } else {
        return function(i, items[i]);
      }
    } else {
      return function(i, items(i));
    }
  }

  static const NumberOf<Term>* adjacent() { return nullptr; }
};

}  // namespace weft::detail

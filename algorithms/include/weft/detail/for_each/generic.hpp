#pragma once

#include <weft/detail/exec/loops.hpp>
#include <weft/records.hpp>

namespace weft::detail {

/// Whether `function` names the type of its second parameter and `Argument` suits it. Braces keep a generic lambda from
/// being compiled for that.
template <class Function, class Argument>
concept NamesParameterFor = requires(const Function& function) {
  function(index_t{}, {std::declval<Argument>()});
};

/// Converts to a row, but not on to the struct.
template <class T>
struct OnlyRow {
  KOKKOS_FUNCTION operator Row<T>() const;
};

/// Whether a function takes the struct by a reference that it can write through.
template <class Function, class T>
KOKKOS_FUNCTION constexpr bool writes_to_struct() {
  if constexpr (!std::is_const_v<T> && (NamesParameterFor<Function, T&&> || NamesParameterFor<Function, T&>)) {
    return !std::is_invocable_v<const Function&, index_t, const T&> &&
           !std::is_invocable_v<const Function&, index_t, OnlyRow<T>> &&
           (std::is_invocable_v<const Function&, index_t, T&&> || std::is_invocable_v<const Function&, index_t, T&>);
  } else {
    return false;
  }
}

template <class R, class Function>
struct VisitRow {
  using T = typename R::value_type;
  R records;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const { visit(i, records[i]); }

  KOKKOS_FORCEINLINE_FUNCTION void visit(index_t i, Row<T> row) const {
    if constexpr (writes_to_struct<Function, T>()) {
      T record = row;
      function(i, static_cast<std::conditional_t<std::is_invocable_v<const Function&, index_t, T&>, T&, T&&>>(record));
      row = record;
    } else {
      static_assert(std::is_invocable_v<const Function&, index_t, Row<T>>,
                    "weft: for_each calls its function as a const object, with an index and a row");
      function(i, static_cast<Row<T>&&>(row));
    }
  }
};

template <class Exec, class R, class Function>
void visit_rows(Generic /*schedule*/, std::string_view label, const Exec& exec, const R& records,
                const Function& function) {
  prepare_for_user_code(Schedule<Exec>{}, exec);
  for_each_index(label, exec, records.size(), VisitRow<R, Function>{records, function}, unknown_weight);
}

}  // namespace weft::detail

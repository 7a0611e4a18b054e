#pragma once

#include <weft/detail/exec/loops.hpp>
#include <weft/records.hpp>

namespace weft::detail {

/// Whether `function` names the type of its last parameter and `Argument` suits it. Braces keep a generic lambda from
/// being compiled for that.
template <class Function, class Argument, class... Indices>
concept NamesParameterFor = requires(const Function& function, Indices... indices) {
  function(indices..., {std::declval<Argument>()});
};

/// Converts to a row, but not on to the struct.
template <class Record>
struct OnlyRow {
  KOKKOS_FUNCTION operator Row<Record>() const;
};

/// Whether a function takes the struct by a reference that it can write through.
template <class Function, class Record, class... Indices>
KOKKOS_FUNCTION constexpr bool writes_to_struct() {
  if constexpr (!std::is_const_v<Record> && (NamesParameterFor<Function, Record&&, Indices...> ||
                                             NamesParameterFor<Function, Record&, Indices...>)) {
    return !std::is_invocable_v<const Function&, Indices..., const Record&> &&
           !std::is_invocable_v<const Function&, Indices..., OnlyRow<Record>> &&
           (std::is_invocable_v<const Function&, Indices..., Record&&> ||
            std::is_invocable_v<const Function&, Indices..., Record&>);
  } else {
    return false;
  }
}

/// Whether it takes a copy of the struct or a read-only row, and so can write nothing.
template <class Function, class Record, class... Indices>
KOKKOS_FUNCTION constexpr bool only_reads() {
  if constexpr (NamesParameterFor<Function, const Record&, Indices...> ||
                NamesParameterFor<Function, Row<const Record>, Indices...>) {
    return std::is_invocable_v<const Function&, Indices..., Row<const Record>> &&
           !std::is_invocable_v<const Function&, Indices..., OnlyRow<Record>> &&
           !detail::writes_to_struct<Function, Record, Indices...>();
  } else {
    return false;
  }
}

/// `function(indices..., row)`, of which no write is lost.
template <class Function, class Record, class... Indices>
KOKKOS_FORCEINLINE_FUNCTION void call_on_row(const Function& function, Row<Record> row, Indices... indices) {
  if constexpr (detail::writes_to_struct<Function, Record, Indices...>()) {
    using Passed = std::conditional_t<std::is_invocable_v<const Function&, Indices..., Record&>, Record&, Record&&>;
    Record record = row;
    function(indices..., static_cast<Passed>(record));
    row = record;
  } else {
    constexpr bool suits = std::is_invocable_v<const Function&, Indices..., Row<Record>>;
    static_assert(suits || sizeof...(Indices) != 1,
                  "weft: for_each calls its function as a const object, with an index and a row");
    static_assert(suits || sizeof...(Indices) != 2,
                  "weft: emit calls its function as a const object, with two indices and a row");
    function(indices..., static_cast<Row<Record>&&>(row));
  }
}

template <class Handle, class Function>
struct VisitRow {
  using Record = typename Handle::value_type;
  Handle records;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const { visit(i, records[i]); }
  KOKKOS_FORCEINLINE_FUNCTION void visit(index_t i, Row<Record> row) const { detail::call_on_row(function, row, i); }
};

template <class Exec, class Handle, class Function>
void visit_rows(Generic /*schedule*/, std::string_view label, const Exec& exec, const Handle& records,
                const Function& function) {
  detail::prepare_for_user_code(Schedule<Exec>{}, exec);
  detail::for_each_index(label, exec, records.size(), VisitRow<Handle, Function>{records, function}, unknown_weight);
}

}  // namespace weft::detail

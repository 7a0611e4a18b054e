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
template <class Record>
struct OnlyRow {
  KOKKOS_FUNCTION operator Row<Record>() const;
};

/// Whether a function takes the struct by a reference that it can write through.
template <class Function, class Record>
KOKKOS_FUNCTION constexpr bool writes_to_struct() {
  if constexpr (!std::is_const_v<Record> &&
                (NamesParameterFor<Function, Record&&> || NamesParameterFor<Function, Record&>)) {
    return !std::is_invocable_v<const Function&, index_t, const Record&> &&
           !std::is_invocable_v<const Function&, index_t, OnlyRow<Record>> &&
           (std::is_invocable_v<const Function&, index_t, Record&&> ||
            std::is_invocable_v<const Function&, index_t, Record&>);
  } else {
    return false;
  }
}

template <class Handle, class Function>
struct VisitRow {
  using Record = typename Handle::value_type;
  Handle records;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const { visit(i, records[i]); }

  KOKKOS_FORCEINLINE_FUNCTION void visit(index_t i, Row<Record> row) const {
    if constexpr (detail::writes_to_struct<Function, Record>()) {
      Record record = row;
      function(
          i, static_cast<std::conditional_t<std::is_invocable_v<const Function&, index_t, Record&>, Record&, Record&&>>(
                 record));
      row = record;
    } else {
      static_assert(std::is_invocable_v<const Function&, index_t, Row<Record>>,
                    "weft: for_each calls its function as a const object, with an index and a row");
      function(i, static_cast<Row<Record>&&>(row));
    }
  }
};

template <class Exec, class Handle, class Function>
void visit_rows(Generic /*schedule*/, std::string_view label, const Exec& exec, const Handle& records,
                const Function& function) {
  detail::prepare_for_user_code(Schedule<Exec>{}, exec);
  detail::for_each_index(label, exec, records.size(), VisitRow<Handle, Function>{records, function}, unknown_weight);
}

}  // namespace weft::detail

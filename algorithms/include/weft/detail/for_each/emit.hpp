#pragma once

// New records from sources that each make any number. Threads share out the records, so one busy source delays nobody.

#include <cstring>
#include <weft/detail/for_each/generic.hpp>
#include <weft/detail/select/generic.hpp>

namespace weft::detail {

/// Not `Record{}`, which has the struct's default member values.
struct ZeroComponent {
  template <class Component>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Component& component, const Component& /*same*/) const {
    if constexpr (std::is_scalar_v<Component>) {
      component = Component{};
    } else {
      memset(static_cast<void*>(&component), 0, sizeof(Component));
    }
  }
};

template <class Record>
KOKKOS_FORCEINLINE_FUNCTION void zero_row(const Row<Record>& row) {
  Schema<Record>::weft_zip(ZeroComponent{}, row, row);
}

template <class Counts>
struct WidenCount {
  Counts counts;
  index_t* wide;

  // NOLINTNEXTLINE(bugprone-signed-char-misuse): a count of any width is a number
  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const { wide[i] = static_cast<index_t>(counts(i)); }
};

template <class Exec, class Handle, class Function>
struct EmitRun {
  /// The records of one search for their source. A device's neighbouring threads must write neighbouring records.
  static constexpr index_t length = is_host<Exec> ? 64 : 1;
  const index_t* starts;
  index_t sources;
  Handle records;
  Function function;

  KOKKOS_FUNCTION void operator()(index_t run) const {
    index_t source = detail::first_not_below(starts, 0, sources, run * length + 1) - 1;
    for (index_t j = run * length; j < least(records.size(), (run + 1) * length); ++j) {
      while (source + 1 < sources && starts[source + 1] <= j) ++source;
      detail::zero_row(records[j]);
      detail::call_on_row(function, records[j], source, j - starts[source]);
    }
  }
};

}  // namespace weft::detail

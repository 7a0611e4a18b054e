#pragma once

#include <string>
#include <weft/detail/for_each/frame.hpp>

namespace weft {

/// Calls `function(i, row)` for each record, as Kokkos::parallel_for would, in a loop that suits the layout. A function
/// that takes the struct as a reference that is not const gets a copy that is stored afterwards; one that takes it by
/// value gets only the copy.
template <detail::ExecutionSpace Exec, detail::AnyRecords Handle, class Function>
void for_each(const std::string& label, const Exec& exec, const Handle& records, const Function& function) {
  detail::require_reachable<Exec, Handle>();
  detail::visit_rows(detail::Schedule<Exec>{}, label, exec, detail::writer(records), function);
}

WEFT_USAGE(for_each, "a label, an execution space instance, Records and a function");

}  // namespace weft

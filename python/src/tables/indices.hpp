#pragma once

// C++ trusts its indices, and a wrong one would end the interpreter. On a GPU a check would block, so there is none.

#include <weft/search.hpp>

namespace weft::python {

/// That each index lies in [0, end).
template <class Exec, class Indices>
void require_within([[maybe_unused]] const Exec& exec, [[maybe_unused]] const char* name,
                    [[maybe_unused]] const Indices& indices, [[maybe_unused]] index_t end) {
  if constexpr (detail::is_host<Exec>) {
    const index_t place = weft::find_if(exec, indices, detail::IsOutside{end - 1});
    if (place == detail::extent_of(indices, 0)) return;
    throw std::invalid_argument("each of " + std::string(name) + " must be at least 0 and below " +
                                std::to_string(end) + ", and one is " + std::to_string(indices(place)));
  }
}

}  // namespace weft::python

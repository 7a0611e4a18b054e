#pragma once

#include <weft/blas/detail/scalars.hpp>

namespace weft::blas::detail {

/// `elements`, or none where one core would pass over them in about the time that others take to start and to end.
template <class T>
index_t work_to_share(index_t elements) {
  constexpr index_t min_bytes = index_t{512} << 10;
  return elements < min_bytes / bytes_of<T>(1) ? 0 : elements;
}

}  // namespace weft::blas::detail

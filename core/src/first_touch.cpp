#include <cstring>
#include <weft/detail/exec/host_tasks.hpp>
#include <weft/detail/records/first_touch.hpp>

namespace weft::detail {

void zero_by_owners(void* column, index_t bytes) {
  constexpr index_t page = 4096;
  host_ranges("weft::Records::zero", Kokkos::DefaultHostExecutionSpace(), ceil_div(bytes, page),
              page / bytes_of<double>(1), [=](index_t first, index_t last) {
                std::memset(static_cast<char*>(column) + first * page, 0, min(bytes, last * page) - first * page);
              });
}

}  // namespace weft::detail

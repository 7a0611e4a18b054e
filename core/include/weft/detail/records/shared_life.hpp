#pragma once

// A View that keeps another View's allocation alive, as a subview does. Kokkos has no public way to make one of another
// value type.

#include <Kokkos_Core.hpp>

namespace weft::detail {

template <class Data, class Layout, class Space, class Owner>
KOKKOS_FUNCTION Kokkos::View<Data, Layout, Space> sharing_life_of(
    const Owner& owner, const Kokkos::View<Data, Layout, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>& view) {
  using Managed = Kokkos::View<Data, Layout, Space>;
  if constexpr (requires { view.data_handle(); }) {  // a View that is built on mdspan
    return Managed(typename Managed::data_handle_type(owner.impl_track(), view.data()), view.mapping());
  } else {
    return Managed(owner.impl_track(), view.impl_map());
  }
}

}  // namespace weft::detail

#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <type_traits>
#include <weft/detail/base/arithmetic.hpp>
#include <weft/detail/base/bounds.hpp>
#include <weft/detail/base/stepping.hpp>
#include <weft/detail/records/schema.hpp>

namespace weft {

/// What `field` and `fields` give for an AoSoA, or for pointers, which no View can hold: indexed like a View, and
/// accepted by weft's algorithms like one.
/// `Member` is what one record holds, such as `double` or `const float[3]`. It keeps the records alive.
template <class Member, int Width, class MemorySpace>
class BlockedView {
  using Owner = Kokkos::View<unsigned char*, MemorySpace>;

 public:
  using value_type = std::remove_all_extents_t<Member>;              ///< an element
  using non_const_value_type = std::remove_const_t<value_type>;      ///< the same without const
  using memory_space = MemorySpace;                                  ///< where the records lie
  using const_type = BlockedView<const Member, Width, MemorySpace>;  ///< the read-only form

  BlockedView() = default;

  /// For weft's own use. `origin` is lane 0 of block 0, and index 0 is `first` records past it.
  KOKKOS_FUNCTION BlockedView(const Owner& owner, value_type* origin, index_t block_bytes, index_t step, index_t first,
                              index_t records, const detail::BoundsCheck& check)
      : m_owner(owner),
        m_origin(origin),
        m_block_bytes(block_bytes),
        m_step(step),
        m_first(first),
        m_records(records),
        m_check(check) {}

  /// The read-only form of a writable one.
  template <class Writable, std::enable_if_t<std::is_same_v<const Writable, Member>, int> = 0>
  KOKKOS_FUNCTION BlockedView(const BlockedView<Writable, Width, MemorySpace>& other)
      : BlockedView(other.m_owner, other.m_origin, other.m_block_bytes, other.m_step, other.m_first, other.m_records,
                    other.m_check) {}

  /// One for the records, and one for each axis of the member.
  KOKKOS_FUNCTION static constexpr int rank() { return 1 + std::rank_v<Member>; }
  /// 0 for the first axis, whose extent is known only at run time.
  KOKKOS_FUNCTION static constexpr std::size_t static_extent(int axis) {
    return axis == 0 ? 0 : inner<Member>(axis - 1);
  }
  /// The length of an axis.
  KOKKOS_FUNCTION std::size_t extent(int axis) const { return axis == 0 ? m_records : static_extent(axis); }
  /// The number of elements.
  KOKKOS_FUNCTION std::size_t size() const { return m_records * detail::components_of<Member>; }
  /// That of the records.
  std::string label() const { return m_owner.label(); }

  /// An element of record i's member.
  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION value_type& operator()(index_t i, Indices... indices) const {
    static_assert(sizeof...(Indices) == std::rank_v<Member>, "weft: give a field one index for each of its axes");
    m_check(i, m_records);
    [[maybe_unused]] int axis = 0;
    index_t component = 0;
    ((component = component * static_cast<index_t>(static_extent(++axis)) + static_cast<index_t>(indices)), ...);
    return address(m_first + i)[component * step()];
  }

  template <class Visit>
  friend void weft_for_each_box(const BlockedView& view, const Visit& visit) {
    detail::BlockedField{detail::bytes_at(view.m_origin),
                         sizeof(value_type),
                         detail::components_of<Member>,
                         view.step(),
                         Width,
                         view.m_block_bytes}
        .for_each_box(view.m_first, view.m_first + view.m_records, visit);
  }

  /// The records from i to the end of their block, as a matrix with a column for each component.
  friend detail::Strided<value_type, 2> weft_lanes_from(const BlockedView& view, index_t i) {
    const index_t lanes = detail::min(view.m_records - i, Width - (view.m_first + i) % Width);
    return {view.address(view.m_first + i), {lanes, detail::components_of<Member>}, {1, view.step()}};
  }

  friend detail::Members<value_type, std::rank_v<Member>> weft_members_of(const BlockedView& view) {
    detail::Strided<value_type, std::rank_v<Member>> first{view.address(view.m_first), {}, {}};
    if constexpr (std::is_array_v<Member>) {
      index_t stride = view.step();
      for (int r = rank() - 2; r >= 0; stride *= first.extents[r--]) {
        first.extents[r] = static_cast<index_t>(static_extent(r + 1));
        first.strides[r] = stride;
      }
    }
    return {first, {view.m_block_bytes, Width, view.m_first % Width, sizeof(value_type)}};
  }

 private:
  template <class, int, class>
  friend class BlockedView;

  template <class Array>
  KOKKOS_FUNCTION static constexpr std::size_t inner([[maybe_unused]] int axis) {
    if constexpr (std::is_array_v<Array>) {
      return axis == 0 ? std::extent_v<Array> : inner<std::remove_extent_t<Array>>(axis - 1);
    } else {
      return 1;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION value_type* address(std::uint64_t position) const {
    auto* block = reinterpret_cast<detail::const_like<value_type, char>*>(m_origin) + position / Width * m_block_bytes;
    return reinterpret_cast<value_type*>(block) + position % Width;
  }

  /// From one component to the next. The columns of an SoA pass for blocks of one record.
  KOKKOS_FORCEINLINE_FUNCTION index_t step() const { return Width == 1 ? m_step : Width; }

  Owner m_owner;
  value_type* m_origin = nullptr;
  index_t m_block_bytes = 0;
  index_t m_step = Width;
  index_t m_first = 0;
  index_t m_records = 0;
  detail::BoundsCheck m_check;
};

namespace detail {
template <class Member, int Width, class MemorySpace>
inline constexpr bool is_blocked_view<BlockedView<Member, Width, MemorySpace>> = true;
}

}  // namespace weft

#pragma once

// An array of any rank and order of axes, without its type.

#include <numeric>

#include "common.hpp"
#include "survey/survey.hpp"

namespace perf {

using Extents = std::vector<index_t>;

template <class T>
std::string type_text() {
  return text(std::is_integral_v<T> ? 'i' : std::is_floating_point_v<T> ? 'f' : 'c', sizeof(T));
}

inline std::string text_of(const Extents& extents) {
  std::string all;
  for (const index_t n : extents) all += text(all.empty() ? "" : "x", n);
  return all;
}

/// Thin, tiny or long along any axis, with about that many elements in all.
inline Extents draw_extents(Dice& dice, index_t rank, double elements) {
  Extents extents;
  for (index_t left = rank; left > 1; --left) {
    extents.push_back(dice.extent(2, std::max(2.0, std::pow(elements, 1.3 / static_cast<double>(left)))));
    elements /= static_cast<double>(extents.back());
  }
  extents.push_back(static_cast<index_t>(std::ceil(elements)));
  for (index_t r = rank - 1; r > 0; --r) std::swap(extents[r], extents[dice.below(r + 1)]);
  return extents;
}

enum class Order { ColumnMajor, RowMajor, Any };

struct Tensor {
  static constexpr int max_rank = 6;
  using Index = Kokkos::Array<index_t, max_rank>;

  std::byte* data;
  index_t element_bytes;
  int rank;
  Index extent{1, 1, 1, 1, 1, 1};
  Index stride{};                ///< in elements
  Index axes{0, 1, 2, 3, 4, 5};  ///< the fastest first
  index_t span = 1;

  /// Draws its padding and its start. `shape` gains a word such as L+2@1: the order, the padding and the shift.
  Tensor(Dice& dice, Contest& contest, index_t size_of_element, const Extents& extents, Order order, std::string& shape)
      : element_bytes(size_of_element), rank(static_cast<int>(extents.size())) {
    shape += ' ';
    if (order == Order::Any && rank > 2 && dice.one_in(4)) {
      for (int r = 0; r < rank; ++r) {
        std::swap(axes[r], axes[r + dice.below(rank - r)]);
        shape += text(axes[r]);
      }
    } else if (rank > 1) {
      const bool is_left = order == Order::Any ? dice.one_in(2) : order == Order::ColumnMajor;
      if (!is_left) std::reverse(axes.data(), axes.data() + rank);
      shape += is_left ? 'L' : 'R';
    }
    const index_t padding = rank > 1 ? dice.padding(extents[axes[0]] * element_bytes) : 0;
    for (int r = 0; r < max_rank; ++r) {
      stride[axes[r]] = span;
      if (r < rank) span *= (extent[axes[r]] = extents[axes[r]]) + (r == 0 ? padding : 0);
    }
    const index_t shift = dice.shift();
    data = contest.memory<std::byte>((shift + span) * element_bytes) + shift * element_bytes;
    shape += text(padding != 0 ? text('+', padding) : "", '@', shift);
  }

  KOKKOS_FUNCTION index_t size() const {
    index_t count = 1;
    for (int r = 0; r < rank; ++r) count *= extent[r];
    return count;
  }
  double bytes() const { return static_cast<double>(size() * element_bytes); }

  /// Of the element at that place in row-major order.
  KOKKOS_FUNCTION Index index_of(index_t position) const {
    Index index{};
    for (int r = rank - 1; r >= 0; position /= extent[r--]) index[r] = position % extent[r];
    return index;
  }

  /// An index past an extent wraps.
  KOKKOS_FUNCTION std::byte* at(const Index& index) const {
    index_t offset = 0;
    for (int r = 0; r < rank; ++r) offset += index[r] % extent[r] * stride[r];
    return data + offset * element_bytes;
  }

  /// weft drops the axes of extent 1, so one View of the highest rank stands for all.
  template <class Exec, class T, int Rank = max_rank>
  auto view() const {
    Kokkos::LayoutStride layout;
    for (int r = 0; r < Rank; ++r) {
      layout.dimension[r] = extent[r];
      layout.stride[r] = stride[r];
    }
    return Kokkos::View<typename weft::detail::DynamicData<T, Rank>::type, Kokkos::LayoutStride, Exec>(
        reinterpret_cast<T*>(data), layout);
  }

  /// Overwrites what the peers have written.
  void spoil(const Contest& contest) const { contest.backend().move_bytes(data, nullptr, span * element_bytes); }
};

template <class Holds>
struct AtSample {
  index_t n;
  Holds holds;
  KOKKOS_FUNCTION bool operator()(index_t k) const {
    constexpr index_t at_each_end = 256;
    const index_t drawn = k < 2 * at_each_end ? n + k - at_each_end : weft::draw(weft::Uniform<index_t>{0, n}, {}, k);
    return holds(drawn % n);
  }
};

/// Whether `holds(i)` near both ends of [0, n), and at many random places between.
template <class Exec, class Holds>
bool holds_at_samples(index_t n, const Holds& holds) {
  constexpr index_t samples = 100'000;
  return holds_for_all<Exec>(samples, AtSample<Holds>{n, holds});
}

/// A family's `run` from a functor whose call is a template on the execution space.
template <class Run>
std::string on_its_backend(Dice& dice, Contest& contest) {
  std::string shape;
  on_backend(contest.backend(),
             [&]<class Exec>(const Exec& /*exec*/) { shape = Run::template run<Exec>(dice, contest); });
  return shape;
}

}  // namespace perf

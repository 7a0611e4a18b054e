#pragma once

// Arrays for sweeps. Their layout is a run-time choice, so that one compiled call meets them all.

#include <cstring>
#include <random>
#include <vector>
#include <weft/detail/base/operands.hpp>

#include "support/spaces.hpp"

namespace test {

using Extents = std::vector<index_t>;

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : m_engine(seed) {}

  /// From `low` to `high`, both included.
  index_t roll(index_t low, index_t high) { return low + static_cast<index_t>(m_engine() % (high - low + 1)); }
  bool flip() { return roll(0, 1) == 1; }
  /// In [-1, 1).
  double real() { return static_cast<double>(m_engine() >> 11) * 0x1p-52 - 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[roll(0, static_cast<index_t>(choices.size()) - 1)];
  }

 private:
  std::mt19937_64 m_engine;
};

/// Where an array's elements lie in a buffer that has guards around and between them.
struct Placement {
  Extents extents;
  Extents strides;
  index_t start = 0;
  index_t buffer_size = 0;

  /// LayoutLeft, starting `shift` elements past an aligned address.
  static Placement compact(const Extents& extents, index_t shift = 0);
  /// Any order of axes, with or without padding and a step, at any address.
  static Placement random(const Extents& extents, Dice& dice);

  /// Of each element, with the first index changing fastest. Values are listed in that order everywhere.
  std::vector<index_t> offsets() const;
  std::string describe() const;
};

index_t product_of(const Extents& extents);
/// The indices of the element at `position` in that order.
Extents indices_of(index_t position, const Extents& extents);

template <class Space>
using Bytes = Kokkos::View<char*, Kokkos::LayoutLeft, Space>;

template <class T, class Exec>
class Sample {
  using Space = typename Exec::memory_space;

 public:
  Sample(Placement placement, const std::vector<T>& values, T guard)
      : m_placement(std::move(placement)),
        m_guard(guard),
        m_buffer(Kokkos::view_alloc(Kokkos::WithoutInitializing, "sample"), m_placement.buffer_size * sizeof(T)) {
    assign(values);
  }

  /// All guards.
  Sample(const Placement& placement, T guard)
      : Sample(placement, std::vector<T>(product_of(placement.extents), guard), guard) {}

  explicit Sample(const std::vector<T>& values)
      : Sample(Placement::compact({static_cast<index_t>(values.size())}), values, T{}) {}

  template <int Rank = 1>
  auto view() const {
    Kokkos::LayoutStride layout;
    for (int r = 0; r < Rank; ++r) {
      layout.dimension[r] = m_placement.extents.at(r);
      layout.stride[r] = m_placement.strides.at(r);
    }
    using View = Kokkos::View<typename weft::detail::DynamicData<T, Rank>::type, Kokkos::LayoutStride, Space,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    return View(reinterpret_cast<T*>(m_buffer.data()) + m_placement.start, layout);
  }

  void assign(const std::vector<T>& values) const {
    std::vector<T> image(m_placement.buffer_size, m_guard);
    const std::vector<index_t> offsets = m_placement.offsets();
    for (std::size_t k = 0; k < offsets.size(); ++k) image[offsets[k]] = values.at(k);
    Kokkos::deep_copy(m_buffer, bytes_of(image));
  }

  const Extents& extents() const { return m_placement.extents; }
  const T& guard() const { return m_guard; }

  /// The elements. Fails the test if a guard has changed.
  std::vector<T> values() const {
    std::vector<T> image(m_placement.buffer_size);
    Kokkos::deep_copy(bytes_of(image), m_buffer);
    std::vector<T> elements;
    for (const index_t offset : m_placement.offsets()) elements.push_back(std::exchange(image[offset], m_guard));
    index_t broken_guards = 0;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a guard may be NaN
    for (const T& guard : image) broken_guards += std::memcmp(&guard, &m_guard, sizeof(T)) != 0 ? 1 : 0;
    EXPECT_EQ(broken_guards, 0) << describe();
    return elements;
  }

  std::string describe() const { return m_placement.describe(); }

 private:
  static Bytes<Kokkos::HostSpace> bytes_of(std::vector<T>& image) {
    return Bytes<Kokkos::HostSpace>(reinterpret_cast<char*>(image.data()), image.size() * sizeof(T));
  }

  Placement m_placement;
  T m_guard;
  Bytes<Space> m_buffer;
};

/// Names the first difference, which is easier to read than two long lists.
template <class T>
testing::AssertionResult same_values(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  for (std::size_t k = 0; k < actual.size(); ++k) {
    if (!(actual[k] == expected[k])) {
      return testing::AssertionFailure() << "value " << k << " is " << testing::PrintToString(actual[k]) << ", not "
                                         << testing::PrintToString(expected[k]);
    }
  }
  return testing::AssertionSuccess();
}

/// A copy on the host of a View without gaps, in the order of its memory.
template <class View>
auto memory_of(const View& view) {
  using T = typename View::non_const_value_type;
  std::vector<T> values(view.size());
  const std::size_t bytes = values.size() * sizeof(T);
  Kokkos::deep_copy(Bytes<Kokkos::HostSpace>(reinterpret_cast<char*>(values.data()), bytes),
                    Bytes<typename View::memory_space>(reinterpret_cast<char*>(const_cast<T*>(view.data())), bytes));
  return values;
}

}  // namespace test

#pragma once

// Nested loops of any depth that step several offsets ("streams") at once, known only at run time.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <utility>
#include <weft/detail/base/arithmetic.hpp>
#include <weft/detail/exec/loops.hpp>

namespace weft::detail {

template <int Streams, class Offset = index_t>
using Offsets = Kokkos::Array<Offset, Streams>;

template <int Streams>
struct Axis {
  index_t extent = 1;
  Offsets<Streams> stride{};
};

/// Axis 0 is the innermost loop. Axes past `rank` have extent 1.
template <int Streams>
struct Nest {
  static constexpr int max_rank = 21;  // 16 of a broadcast, one of an element's words, and 4 of a transpose's tiles

  int rank = 0;
  Axis<Streams> axis[max_rank]{};
  Offsets<Streams> origin{};

  void add(const Axis<Streams>& outer) {
    if (outer.extent != 1) axis[rank++] = outer;
  }

  Axis<Streams> remove(int at) {
    const Axis<Streams> removed = axis[at];
    if (at >= rank) return removed;
    for (int r = at; r + 1 < rank; ++r) axis[r] = axis[r + 1];
    axis[--rank] = {};
    return removed;
  }

  index_t size() const {
    index_t count = 1;
    for (int r = 0; r < rank; ++r) count *= axis[r].extent;
    return count;
  }

  /// Orders the axes so that stream 0 rises through memory, and joins neighbours that act as one.
  void simplify() {
    for (int r = 1; r < rank; ++r) {
      for (int at = r; at > 0 && axis[at].stride[0] < axis[at - 1].stride[0]; --at) std::swap(axis[at], axis[at - 1]);
    }
    for (int r = rank - 1; r > 0; --r) {
      bool continues = true;
      for (int s = 0; s < Streams; ++s) continues &= axis[r].stride[s] == axis[r - 1].stride[s] * axis[r - 1].extent;
      if (continues) axis[r - 1].extent *= remove(r).extent;
    }
  }
};

/// Calls `visit(piece)` on parts of the nest that are small enough for a Decoder.
template <int Streams, class Visit>
void for_each_piece(Nest<Streams> nest, const Visit& visit) {  // NOLINT(misc-no-recursion): halves each time
  constexpr index_t largest = Divisor::limit / 2;              // leaves room for a kernel to index past the end
  if (nest.size() <= largest) return visit(nest);
  const Axis<Streams> outer = nest.remove(nest.rank - 1);
  const index_t half = outer.extent / 2;
  for (const auto& [start, extent] : {std::pair{index_t{0}, half}, std::pair{half, outer.extent - half}}) {
    Nest<Streams> piece = nest;
    piece.add({extent, outer.stride});
    for (int s = 0; s < Streams; ++s) piece.origin[s] += start * outer.stride[s];
    detail::for_each_piece(piece, visit);
  }
}

/// Walks a nest from a position on, for one host thread.
template <int Streams>
class Odometer {
 public:
  Odometer(const Nest<Streams>& nest, index_t position) : m_nest(nest), m_offsets(nest.origin) {
    for (int r = 0; r < nest.rank; position /= nest.axis[r++].extent)
      move(r, m_index[r] = position % nest.axis[r].extent);
  }

  const Offsets<Streams>& offsets() const { return m_offsets; }

  void advance() {
    for (int r = 0; r < m_nest.rank; ++r) {
      if (++m_index[r] < m_nest.axis[r].extent) return move(r, 1);
      move(r, 1 - std::exchange(m_index[r], 0));
    }
  }

 private:
  void move(int r, index_t steps) {
    for (int s = 0; s < Streams; ++s) m_offsets[s] += steps * m_nest.axis[r].stride[s];
  }

  const Nest<Streams>& m_nest;
  Offsets<Streams> m_offsets;
  index_t m_index[Nest<Streams>::max_rank];
};

/// Turns a position in a nest's order into its offsets, with no division instruction. `Offset` must hold them all.
template <int Streams, class Offset = index_t>
class Decoder {
 public:
  explicit Decoder(const Nest<Streams>& nest)
      : m_last(nest.rank > 0 ? nest.rank - 1 : 0), m_origin(narrowed(nest.origin)) {
    for (int r = 0; r <= m_last; ++r) m_axis[r] = {Divisor(nest.axis[r].extent), narrowed(nest.axis[r].stride)};
  }

  /// Several at once, so that each axis is fetched once.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint32_t (&position)[Count],
                                              Offsets<Streams, Offset> (&offsets)[Count]) const {
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k) offsets[k] = m_origin;
    WEFT_UNROLL_BY(1)
    for (int r = 0; r < m_last; ++r) {
      const Step step = m_axis[r];
      WEFT_UNROLL
      for (int k = 0; k < Count; ++k) {
        const std::uint32_t outer = step.extent.quotient(position[k]);
        advance(offsets[k], step, position[k] - outer * step.extent.value());
        position[k] = outer;
      }
    }
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k) advance(offsets[k], m_axis[m_last], position[k]);
  }

  KOKKOS_FORCEINLINE_FUNCTION Offsets<Streams, Offset> operator()(std::uint32_t position) const {
    std::uint32_t positions[1] = {position};
    Offsets<Streams, Offset> offsets[1];
    (*this)(positions, offsets);
    return offsets[0];
  }

 private:
  struct Step {
    Divisor extent;
    Offsets<Streams, Offset> stride;
  };

  static Offsets<Streams, Offset> narrowed(const Offsets<Streams>& wide) {
    Offsets<Streams, Offset> result{};
    for (int s = 0; s < Streams; ++s) result[s] = static_cast<Offset>(wide[s]);
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void advance(Offsets<Streams, Offset>& offsets, const Step& step,
                                                  std::uint32_t count) {
    WEFT_UNROLL
    for (int s = 0; s < Streams; ++s) offsets[s] += step.stride[s] * count;
  }

  int m_last;
  Offsets<Streams, Offset> m_origin;
  Step m_axis[Nest<Streams>::max_rank]{};
};

}  // namespace weft::detail

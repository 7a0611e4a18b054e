#pragma once

#include "generic/transpose.hpp"
#include "gpu/lines.hpp"
#include "gpu/transpose.hpp"

namespace weft::detail {

template <class Word, class Exec, class Source>
void move_words(OnGpu /*schedule*/, const char* routine, const Exec& exec, const TransferNest& nest,
                const Source& source, std::byte* dst) {
  constexpr bool is_fill = std::is_same_v<Source, FromConstant<Word>>;
  /// A smaller output is written in the time that it takes to plan tiles and fill the first.
  constexpr index_t fewest_bytes = 1 << 20;
  const bool is_plain =
      is_fill ? output_has_no_gaps(nest, sizeof(Word)) : sizeof(Word) == packet_bytes && nest.rank <= 1;
  if (bytes_of<Word>(nest.size()) >= fewest_bytes && !is_plain) {
    if (const std::optional<LinePlan> plan = plan_lines<Word>(nest)) {
      const Region region(exec, routine, "lines");
      return store_lines<Word>(exec, *plan, source, dst);
    }
    if constexpr (!is_fill) return transpose<Word>(OnGpu{}, routine, exec, nest, source.data, dst);
  }
  stream<Word>(Generic{}, routine, exec, nest, source, dst);
}

}  // namespace weft::detail

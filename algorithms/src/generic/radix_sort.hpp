#pragma once

// A pass for each digit, from the lowest. A host's thread or a device's team counts the digits in its part of the
// pairs, a scan says where each part's pairs of each digit go, and it moves them there in order.

#include <algorithm>
#include <weft/detail/exec/teams.hpp>

#include "algorithms/src/generic/radix_tiles.hpp"
#include "algorithms/src/generic/scan.hpp"

namespace weft::detail {

/// Each digit has two open cache lines on the host, which L2 must hold.
template <class Exec>
inline constexpr int max_digit_bits = is_host<Exec> ? 11 : RadixTile<Place>::digit_bits;

template <class Word>
struct RadixPlan {
  index_t part_size;
  index_t parts;
  int digit_bits;

  template <class Exec>
  RadixPlan(const Exec& exec, index_t size, int bits) {
    part_size = is_host<Exec> ? max(1, ceil_div(size, host_threads(exec, size))) : RadixTile<Word>::size;
    parts = ceil_div(size, part_size);
    const auto affordable = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(part_size))) - 2;
    const index_t passes = ceil_div(bits, std::clamp(affordable, 4, max_digit_bits<Exec>));
    digit_bits = static_cast<int>(ceil_div(bits, max(1, passes)));
  }

  int digits() const { return 1 << digit_bits; }
  index_t counters() const { return parts * digits(); }
};

/// Counts the digits of each part, or moves its pairs.
template <bool Moves, class Exec, class Word>
void run_parts(std::string_view label, const Exec& exec, const DigitPass<Word>& given) {
  if constexpr (is_host<Exec>) {
    host_tasks(label, exec, given.parts, [&](index_t part) {
      const DigitPass<Word> pass = given;  // a store of a Place could change the original
      Place own[1 << max_digit_bits<Exec>];
      for (int d = 0; d < pass.digits; ++d) own[d] = Moves ? pass.counters[d * pass.parts + part] : 0;
      const Span span = part_of(pass.size, pass.part_size, part);
      for (index_t i = span.first; i < span.end; ++i) {
        const Word word = pass.words.keys[i];
        const Place place = own[pass.digit_of(word)]++;
        if (!Moves) continue;
        pass.to.words[place] = word;
        pass.to.places[place] = pass.places[i];
      }
      for (int d = 0; d < pass.digits && !Moves; ++d) pass.counters[d * pass.parts + part] = own[d];
    });
  } else {
    run_radix_tiles<Moves>(label, exec, given);
  }
}

/// Whether the scanned counters show that all pairs have one digit. Only the host can look without a fence.
template <class Word>
bool has_one_digit(const RadixPlan<Word>& plan, const Place* counters, index_t size) {
  for (index_t d = 0; d < plan.digits(); ++d) {
    if (counters[d * plan.parts] != 0 && counters[d * plan.parts] != size) return false;
  }
  return true;
}

template <class Exec, class Word>
bool is_in_order(const Exec& exec, const Word* words, index_t size) {
  std::atomic<bool> is_sorted = true;
  host_ranges("weft::sort::check", exec, size - 1, 1, [&](index_t first, index_t last) {
    if (!std::is_sorted(words + first, words + last + 1)) is_sorted = false;
  });
  return is_sorted;
}

template <class Word>
struct NumberWord {
  GivenWords<Word> given;
  Pairs<Word> pairs;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const {
    pairs.words[i] = given.of(given.keys[i]);
    pairs.places[i] = static_cast<Place>(i);
  }
};

template <class Exec, class Word>
Pairs<Word> numbered(const Exec& exec, const SortJob<Word>& job) {
  for_each_index("weft::sort::number", exec, job.size, NumberWord<Word>{job.given, job.pairs});
  return job.pairs;
}

constexpr const char* sort_path(Generic /*schedule*/) { return "generic"; }

template <class Word, class Exec>
index_t sort_scratch_bytes(Generic /*schedule*/, const Exec& exec, index_t size, int bits) {
  const index_t counters = RadixPlan<Word>(exec, size, bits).counters();
  return bytes_of<Place>(counters + spare_counters<Exec>(counters));
}

template <class Exec, class Word>
Pairs<Word> sort_pairs(Generic /*schedule*/, const Exec& exec, const SortJob<Word>& job) {
  Pairs<Word> from = job.pairs;
  if constexpr (is_host<Exec>) {
    if (is_in_order(exec, numbered(exec, job).words, job.size)) return from;
  }
  const RadixPlan<Word> plan(exec, job.size, job.bits);
  auto* counters = static_cast<Place*>(job.scratch);
  Pairs<Word> to = job.spare;
  for (int shift = 0; shift < job.bits; shift += plan.digit_bits) {
    DigitPass<Word> pass{job.size,     plan.part_size, plan.parts, shift,   plan.digits(),
                         {from.words}, from.places,    to,         counters};
    if (!is_host<Exec> && shift == 0) pass.words = job.given, pass.places = nullptr;
    run_parts<false>("weft::sort::count", exec, pass);
    scan_counters(exec, counters, plan.counters(), counters + plan.counters());
    if (is_host<Exec> && has_one_digit(plan, counters, job.size)) continue;
    run_parts<true>("weft::sort::move", exec, pass);
    std::swap(from, to);
  }
  return from;
}

}  // namespace weft::detail

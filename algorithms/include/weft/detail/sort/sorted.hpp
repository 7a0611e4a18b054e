#pragma once

// Keys become unsigned words in the same order, and those are sorted in the workspace.

#include <bit>
#include <weft/detail/base/items.hpp>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/sort/move_each.hpp>
#include <weft/detail/sort/pairs.hpp>

namespace weft::detail {

template <class Key>
struct ByValue {
  static_assert((std::is_integral_v<Key> || std::is_floating_point_v<Key>)&&sizeof(Key) <= 8,
                "weft: keys must be integers, floats or doubles");
  using Word = std::conditional_t<sizeof(Key) <= 4, std::uint32_t, std::uint64_t>;
  static constexpr Word sign = Word{1} << (8 * sizeof(Key) - 1);

  static constexpr bool keeps_words = false;
  static int bits() { return 8 * sizeof(Key); }
  static GivenWords<Word> given(const Word* keys) { return {keys, std::is_signed_v<Key> ? sign : 0}; }

  KOKKOS_FORCEINLINE_FUNCTION Word operator()(Key key) const {
    if constexpr (std::is_floating_point_v<Key>) {
      // By bits, which no option of a user's compiler changes.
      const auto word = Kokkos::bit_cast<Word>(key);
      const Word size = word & ~sign;
      if (size > Kokkos::bit_cast<Word>(Key{Kokkos::Experimental::infinity_v<Key>})) return ~Word{0};
      return word == size ? sign + size : sign - size;
    } else {
      return static_cast<Word>(key) + (std::is_signed_v<Key> ? Word{sign} : Word{0});
    }
  }
};

/// A key that is in no bin gets the word after the last bin's.
struct ByBin {
  using Word = std::uint32_t;
  static constexpr bool keeps_words = true;
  index_t bins;

  int bits() const { return static_cast<int>(std::bit_width(static_cast<Word>(bins))); }
  /// Null where a negative key would look like a bin's.
  GivenWords<Word> given(const Word* keys) const {
    return {bins >> 31 == 0 ? keys : nullptr, 0, static_cast<Word>(bins)};
  }

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION Word operator()(Key key) const {
    const auto wide = static_cast<index_t>(key);
    return static_cast<Word>(wide >= 0 && wide < bins ? wide : bins);
  }
};

template <class Keys, class Code>
struct EncodeKey {
  Keys keys;
  Code code;
  typename Code::Word* words;

  KOKKOS_FORCEINLINE_FUNCTION auto load(index_t i) const { return code(keys(i)); }
  KOKKOS_FORCEINLINE_FUNCTION void store(index_t i, typename Code::Word word) const { words[i] = word; }
};

/// The View's elements as words, if they are adjacent integers of that size. Otherwise null.
template <class Word, class Integers>
auto* as_words([[maybe_unused]] const Integers& view) {
  std::conditional_t<std::is_const_v<typename Integers::value_type>, const Word, Word>* words = nullptr;
  if constexpr (KokkosView<Integers> && (std::is_same_v<value_of<Integers>, Word> ||
                                         std::is_same_v<value_of<Integers>, std::make_signed_t<Word>>)) {
    if (view.stride(0) == 1) words = reinterpret_cast<decltype(words)>(view.data());
  }
  return words;
}

/// The caller may write over the keys afterwards. The places may end in `order`, which must lie apart from the keys.
template <class Exec, class Code>
class Sorted {
  using Word = typename Code::Word;
  using Sort = PairSort<Exec, Word>;

 public:
  template <class Keys>
  // NOLINTNEXTLINE(readability-non-const-parameter): the sort writes the order
  Sorted(const char* routine, const Exec& exec, const Keys& keys, const Code& code, Place* order = nullptr)
      : m_size(checked_size(routine, keys)),
        m_given(code.given(detail::as_words<Word>(keys))),
        m_region(exec, routine, Sort::path()),
        m_lease(exec, start_of_scratch() + Sort::scratch_bytes(exec, m_size, code.bits())) {
    SortJob<Word> job{m_size,
                      code.bits(),
                      Code::keeps_words,
                      m_given,
                      pairs_at(0),
                      pairs_at(pairs_bytes()),
                      m_lease.as<std::byte>(start_of_scratch())};
    if (order != nullptr) job.pairs.places = order;
    if (m_given.keys == nullptr) {
      Word* words = Code::keeps_words ? m_lease.as<Word>(2 * pairs_bytes()) : job.pairs.words;
      using Encode = EncodeKey<decltype(detail::reader(keys)), Code>;
      detail::move_each("weft::sort::encode", exec, m_size, Encode{detail::reader(keys), code, words});
      job.given = {words};
    }
    m_pairs = Sort::run(exec, job);
  }

  const Word* words() const { return m_pairs.words; }
  /// Where each word came from.
  const Place* places() const { return m_pairs.places; }

 private:
  template <class Keys>
  static index_t checked_size(const char* routine, const Keys& keys) {
    detail::require(detail::extent_of(keys, 0) <= max_sorted, routine, "there must be fewer than 2^32 items", keys);
    return detail::extent_of(keys, 0);
  }

  index_t words_bytes() const { return round_up(bytes_of<Word>(m_size), Lease::alignment); }
  index_t pairs_bytes() const { return words_bytes() + round_up(bytes_of<Place>(m_size), Lease::alignment); }
  index_t start_of_scratch() const {
    return 2 * pairs_bytes() + (Code::keeps_words && m_given.keys == nullptr ? words_bytes() : 0);
  }
  Pairs<Word> pairs_at(index_t offset) const {
    return {m_lease.as<Word>(offset), m_lease.as<Place>(offset + words_bytes())};
  }

  index_t m_size;
  GivenWords<Word> m_given;
  Region m_region;
  Lease m_lease;
  Pairs<Word> m_pairs{};
};

template <class Out>
struct StoreOffset {
  const ByBin::Word* words;
  index_t size;
  Out offsets;

  KOKKOS_FUNCTION void operator()(index_t b) const {
    offsets(b) = static_cast<value_of<Out>>(detail::first_not_below(words, 0, size, b));
  }
};

/// Where each bin starts among sorted words.
template <class Exec, class Out>
void store_offsets(const Exec& exec, const ByBin::Word* words, index_t size, const Out& offsets) {
  constexpr index_t steps_of_a_search = 16;
  detail::for_each_index("weft::sort::offsets", exec, detail::extent_of(offsets, 0),
                         StoreOffset<Out>{words, size, offsets}, steps_of_a_search);
}

}  // namespace weft::detail

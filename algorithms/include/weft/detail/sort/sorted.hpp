#pragma once

// Keys become unsigned words in the same order, and those are sorted in the workspace.

#include <bit>
#include <weft/detail/base/bounds.hpp>
#include <weft/detail/base/items.hpp>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/sort/pairs.hpp>

namespace weft::detail {

template <class Key>
struct ByValue {
  static_assert((std::is_integral_v<Key> || std::is_floating_point_v<Key>)&&sizeof(Key) <= 8,
                "weft: keys must be integers, floats or doubles");
  using Word = std::conditional_t<sizeof(Key) <= 4, std::uint32_t, std::uint64_t>;
  static constexpr Word sign = Word{1} << (8 * sizeof(Key) - 1);

  static int bits() { return 8 * sizeof(Key); }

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
  index_t bins;

  int bits() const { return static_cast<int>(std::bit_width(static_cast<Word>(bins))); }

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
  Pairs<typename Code::Word> pairs;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const {
    pairs.words[i] = code(keys(i));
    pairs.places[i] = static_cast<Place>(i);
  }
};

/// Reads the keys once, so the caller may then write over them.
template <class Exec, class Code>
class Sorted {
  using Word = typename Code::Word;
  using Sort = PairSort<Exec, Word>;

 public:
  template <class Keys>
  Sorted(const char* routine, const Exec& exec, const Keys& keys, const Code& code)
      : m_size(checked_size(routine, keys)),
        m_region(exec, routine, Sort::path()),
        m_lease(exec, 2 * pairs_bytes() + Sort::scratch_bytes(exec, m_size, code.bits())) {
    const SortJob<Word> job{m_size, code.bits(), pairs_at(0), pairs_at(pairs_bytes()),
                            m_lease.as<std::byte>(2 * pairs_bytes())};
    using Encode = EncodeKey<decltype(detail::reader(keys)), Code>;
    detail::for_each_index("weft::sort::encode", exec, m_size, Encode{detail::reader(keys), code, job.pairs});
    m_pairs = Sort::run(exec, job);
  }

  const Word* words() const { return m_pairs.words; }
  /// Where each word came from.
  const Place* places() const { return m_pairs.places; }

 private:
  template <class Keys>
  static index_t checked_size(const char* routine, const Keys& keys) {
    detail::require(detail::extent_of(keys, 0) <= most_sorted, routine, "there must be fewer than 2^32 items", keys);
    return detail::extent_of(keys, 0);
  }

  index_t words_bytes() const { return round_up(bytes_of<Word>(m_size), Lease::alignment); }
  index_t pairs_bytes() const { return words_bytes() + round_up(bytes_of<Place>(m_size), Lease::alignment); }
  Pairs<Word> pairs_at(index_t offset) const {
    return {m_lease.as<Word>(offset), m_lease.as<Place>(offset + words_bytes())};
  }

  index_t m_size;
  Region m_region;
  Lease m_lease;
  Pairs<Word> m_pairs{};
};

}  // namespace weft::detail

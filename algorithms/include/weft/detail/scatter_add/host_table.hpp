#pragma once

// On a host no two threads share an accumulator. Either each has a copy of the table, or each *owns* a range of the
// bins and visits the items that touch it.

#include <algorithm>
#include <functional>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/sum/threads.hpp>
#include <weft/detail/thresholds.hpp>

namespace weft::detail {

/// A source gives this bin to a term that it drops.
inline constexpr std::uint32_t no_bin = ~std::uint32_t{0};

template <class Target, class Sum>
KOKKOS_FORCEINLINE_FUNCTION void store_bin(const Target& target, index_t bin, const Sum& sum, FaultReport* report) {
  target.for_each_output(bin, [&](auto& out) { sum.template store<true>(Target::routine(), report, out); });
}

/// Keeps a term if it falls in a range of bins, without a branch.
template <class Number>
struct ListTerm {
  Span bins;
  std::uint32_t* places;
  Number* terms;
  int& count;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int /*slot*/, std::uint32_t bin, Number term) const {
    places[count] = bin, terms[count] = term;
    count += static_cast<int>(static_cast<std::uint32_t>(bin - bins.first) < bins.size());
  }
};

/// Adds those terms of the items `item_at(k)`, for k in `numbers`, that fall in a range of bins.
template <class Source, class ItemAt, class Sum>
void add_items(const Source& source, Span numbers, const ItemAt& item_at, Span bins, Sum* table) {
  static_assert(Source::slots <= binned_block);
  std::uint32_t places[binned_block];
  typename Source::Number terms[binned_block];
  for (index_t k = numbers.first; k < numbers.end;) {
    int count = 0;
    for (; k < numbers.end && count + Source::slots <= binned_block; ++k) {
      source.emit(source.load(item_at(k)), ListTerm<typename Source::Number>{bins, places, terms, count});
    }
    detail::add_to_bins(table, places, terms, count);
  }
}

/// A bit for each owner that an item touches. A bin times `scale` is its owner times 2^32.
template <class Source>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t owners_of(const Source& source, index_t i, std::uint64_t scale) {
  std::uint64_t owners = 0;
  source.emit(source.load(i), [&](int /*slot*/, std::uint32_t bin, typename Source::Number /*term*/) {
    owners |= std::uint64_t{bin != no_bin} << (bin * scale >> 32 & 63);
  });
  return owners;
}

enum class HostTablePath { Copies, Owners };
constexpr auto labels_of(HostTablePath /*any*/) { return std::array{"copies", "owners"}; }

template <class Exec, class Source>
class HostTable {
  using Number = typename Source::Number;
  using Sum = Accumulator<Number>;
  using Owners = std::uint64_t;  // a bit for each
  static constexpr index_t block = 256;

 public:
  HostTable(const Exec& exec, index_t items, index_t bins)
      : m_exec(exec),
        m_items(items),
        m_bins(bins),
        m_threads(detail::host_threads(exec, items * Source::slots + bins)),
        m_path(choose_path()),
        m_copies(m_path == HostTablePath::Copies ? m_threads : 1),
        m_lease(exec, bytes_of<Sum>(m_copies * bins) +
                          (m_path == HostTablePath::Owners ? bytes_of<Owners>(items + ceil_div(items, block)) : 0)) {}

  HostTablePath path() const { return m_path; }

  template <class Target>
  void add(const Source& source, const Target& target) const {
    m_path == HostTablePath::Copies ? add_to_copies(source) : add_by_owners(source);
    source.report->throw_if_filed();
    detail::host_ranges("weft::scatter::finish", m_exec, m_bins, 4 + m_copies, [&](index_t first, index_t last) {
      for (index_t bin = first; bin < last; ++bin) {
        Sum sum = table()[bin];
        for (index_t copy = 1; copy < m_copies; ++copy) sum.merge(table()[copy * m_bins + bin]);
        detail::store_bin(target, bin, sum, source.report);
      }
    });
  }

 private:
  HostTablePath choose_path() const {
    const bool has_room = bytes_of<Sum>((m_threads - 1) * m_bins) <= HostThresholds::copied_bytes_for_item * m_items;
    return detail::choose<HostTablePath>("table", {{HostTablePath::Copies, has_room}, {HostTablePath::Owners}});
  }

  Sum* table() const { return m_lease.as<Sum>(); }

  void add_to_copies(const Source& given) const {
    detail::host_tasks("weft::scatter::add", m_exec, m_copies, [&](index_t copy) {
      const Source source = given;  // which no store can alias
      Sum* sums = table() + copy * m_bins;
      std::fill_n(sums, m_bins, Sum{});
      const Span own = detail::part_of(m_items, ceil_div(m_items, m_copies), copy);
      detail::add_items(source, own, std::identity(), {0, m_bins}, sums);
    });
  }

  void add_by_owners(const Source& given) const {
    // Twice as many as the threads, for items that cluster.
    const index_t owners = min(2 * m_threads, 8 * sizeof(Owners));
    const auto scale = static_cast<std::uint64_t>((owners << 32) / max(1, m_bins));
    const index_t blocks = ceil_div(m_items, block);
    auto* const of_items = m_lease.as<Owners>(bytes_of<Sum>(m_bins));
    Owners* const of_blocks = of_items + m_items;
    detail::host_ranges("weft::scatter::owners", m_exec, blocks, block * Source::slots,
                        [&](index_t first, index_t last) {
                          const Source source = given;
                          for (index_t b = first; b < last; ++b) {
                            Owners of_block = 0;
                            for (index_t i = b * block; i < min(m_items, (b + 1) * block); ++i)
                              of_block |= of_items[i] = detail::owners_of(source, i, scale);
                            of_blocks[b] = of_block;
                          }
                        });

    const auto first_bin = [&](index_t owner) {
      return owner == owners ? m_bins : min(m_bins, ceil_div(owner << 32, static_cast<index_t>(scale)));
    };
    detail::host_task_queue(
        "weft::scatter::add", m_exec, min(m_threads, owners), owners, [&](index_t owner, index_t /*thread*/) {
          const Source source = given;
          const Span bins{first_bin(owner), first_bin(owner + 1)};
          std::fill_n(table() + bins.first, bins.size(), Sum{});
          // A list spares a branch that random items would make unpredictable.
          index_t listed[2 * block] = {};
          index_t count = 0;
          const auto add_listed = [&] {
            detail::add_items(
                source, {0, std::exchange(count, 0)}, [&](index_t k) { return listed[k]; }, bins, table());
          };
          for (index_t b = 0; b < blocks; ++b) {
            if ((of_blocks[b] >> owner & 1) == 0) continue;
            for (index_t i = b * block; i < min(m_items, (b + 1) * block); ++i) {
              listed[count] = i;
              count += static_cast<index_t>(of_items[i] >> owner & 1);
            }
            if (count >= block) add_listed();
          }
          add_listed();
        });
  }

  const Exec& m_exec;
  index_t m_items;
  index_t m_bins;
  index_t m_threads;
  HostTablePath m_path;
  index_t m_copies;
  Lease m_lease;
};

}  // namespace weft::detail

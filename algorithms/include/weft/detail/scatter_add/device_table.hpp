#pragma once

// On a device the digits are added with atomics, so each bin's level must be known first. Finding it takes a pass over
// the terms, and most data can do without: all bins first take the level of the largest term. That gives a bin its own
// result if it has a term of that level, or if none of its terms loses a bit. Only other bins are summed again.

#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/scatter_add/host_table.hpp>

namespace weft::detail {

template <class Number>
struct TableWords {
  using Format = Digits<Number>;
  /// A bin's words lie in one sector, and neighbouring threads add to them as one access.
  static constexpr int pitch = std::bit_ceil(unsigned{Format::count});
  static constexpr int finished = std::numeric_limits<int>::max();
  struct Header {
    int common_level;
    int has_unfinished;
  };

  Header* header;
  /// While the bins have a common level, this marks those with a term that loses bits. Later it has their own.
  int* levels;
  std::uint64_t* words;
  index_t bins;
  int copies;  ///< of the words, a power of two, among which the teams spread their collisions

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t* words_of(int copy, index_t bin) const {
    return words + (copy * bins + bin) * pitch;
  }
};

struct ClearTable {
  using Zeros = AlignedVector<std::uint64_t, 2>;
  Zeros* table;

  KOKKOS_FUNCTION void operator()(index_t i) const { table[i] = {}; }
};

template <class Source>
struct FindCommonLevel {
  using Format = Digits<typename Source::Number>;
  static constexpr int in_flight = 8;
  struct Scratch {
    int levels[summing_threads];
  };

  Source source;
  int* level;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int step = team.team_size();
    int own = 0;
    for (index_t first = index_t{team.league_rank()} * in_flight * step + team.team_rank(); first < source.size();
         first += index_t{team.league_size()} * in_flight * step) {
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k)
        own = Kokkos::max(own, Format::level_of(source.bound(min(first + k * step, source.size() - 1))));
    }
    scratch.levels[team.team_rank()] = own;
    team.team_barrier();
    // Nearly all threads have one level, and one of those reports it.
    if (team.team_rank() == 0 || own > scratch.levels[0]) Kokkos::atomic_max(level, own);
  }
};

template <class Source>
struct FindOwnLevels {
  using Number = typename Source::Number;
  Source source;
  int* levels;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    source.emit(source.load(i), [&](int /*slot*/, std::uint32_t bin, Number term) {
      const int level = Digits<Number>::level_of(term);
      if (bin != no_bin && level > levels[bin]) Kokkos::atomic_max(levels + bin, level);
    });
  }
};

/// A team lists the terms of a tile of items, slot by slot. Each few threads then walk along a run of that list, one
/// for each digit, and add to the table only where the bin changes. So sorted items need few atomics.
template <class Source>
struct AddTiles {
  using Number = typename Source::Number;
  using Table = TableWords<Number>;
  using Format = Digits<Number>;
  static constexpr int run = 32;
  static constexpr int items = max(1, 2048 / Source::slots / run) * run;
  static constexpr int runs = items / run * Source::slots;
  static constexpr int in_flight = max(1, items / summing_threads);
  struct Scratch {
    typename Format::Scaled terms[runs][run + 1];
    std::uint32_t bins[runs][run + 1];
  };

  Source source;
  Table table;
  bool has_common_level;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int level = table.header->common_level;
    for (index_t tile = team.league_rank(); tile * items < source.size(); tile += team.league_size()) {
      for (int k = team.team_rank(); k < items / in_flight; k += team.team_size())
        list(scratch, tile * items, k, level);
      team.team_barrier();
      std::uint64_t* words = table.words_of(static_cast<int>(tile) & (table.copies - 1), 0);
      for (int k = team.team_rank(); k < runs * Table::pitch; k += team.team_size())
        walk(scratch, k / Table::pitch, k % Table::pitch, words);
      team.team_barrier();
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void list(Scratch& scratch, index_t first, int own, int common_level) const {
    constexpr int apart = items / in_flight;
    typename Source::Item loaded[in_flight];
    WEFT_UNROLL
    for (int k = 0; k < in_flight; ++k) loaded[k] = source.load(min(first + own + k * apart, source.size() - 1));
    WEFT_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      const int item = own + k * apart;
      source.emit(loaded[k], [&](int slot, std::uint32_t bin, Number term) {
        bool is_added = bin != no_bin && first + item < source.size();
        const int level = has_common_level || !is_added ? common_level : table.levels[bin];
        is_added = is_added && level != Table::finished;
        const auto scaled = Format::scaled(term, level);
        if (has_common_level && is_added && !Format::is_exact(term, scaled))
          Kokkos::atomic_store(table.levels + bin, 1);
        scratch.terms[item / run * Source::slots + slot][item % run] = is_added ? scaled : 0;
        scratch.bins[item / run * Source::slots + slot][item % run] = bin;
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void walk(const Scratch& scratch, int number, int digit, std::uint64_t* words) {
    if (digit >= Format::count) return;
    const auto add = [&](std::uint32_t bin, std::int64_t amount) {
      if (amount != 0)
        Kokkos::atomic_add(words + index_t{bin} * Table::pitch + digit, static_cast<std::uint64_t>(amount));
    };
    std::uint32_t next = scratch.bins[number][0];
    std::uint32_t current = next;
    std::int64_t sum = 0;
    WEFT_UNROLL_BY(8)
    for (int k = 0; k < run; ++k) {
      const std::uint32_t bin = next;
      next = k + 1 < run ? scratch.bins[number][k + 1] : no_bin;
      const std::int64_t amount = Format::digit(scratch.terms[number][k], digit);
      if (bin == current) {
        sum += amount;
        continue;
      }
      // A lone stray in a sorted run goes straight to its bin.
      const bool is_stray = next == current;
      add(is_stray ? bin : current, is_stray ? amount : sum);
      current = is_stray ? current : bin;
      sum = is_stray ? sum : amount;
    }
    add(current, sum);
  }
};

template <class Number, class Target>
struct FinishBin {
  using Table = TableWords<Number>;
  using Format = Digits<Number>;
  Table table;
  Target target;
  bool has_common_level;

  KOKKOS_FUNCTION void operator()(index_t bin) const {
    const int mark = table.levels[bin];
    if (mark == Table::finished) return;
    Accumulator<Number> sum{{}, has_common_level ? table.header->common_level : mark};
    for (int copy = 0; copy < table.copies; ++copy) {
      const auto words =
          *reinterpret_cast<const AlignedVector<std::uint64_t, Table::pitch>*>(table.words_of(copy, bin));
      WEFT_UNROLL
      for (int k = 0; k < Format::count; ++k) sum.sums[k] += static_cast<std::int64_t>(words.at[k]);
    }
    if (has_common_level && !is_own_result(bin, sum, mark != 0)) return start_again(bin);
    detail::store_bin(target, bin, sum, nullptr);
    table.levels[bin] = Table::finished;
  }

 private:
  /// Only a term of the common level has a first digit. An output's old value is a term too.
  KOKKOS_FORCEINLINE_FUNCTION bool is_own_result(index_t bin, const Accumulator<Number>& sum, bool has_lost) const {
    bool is_own = true;
    if constexpr (!std::is_integral_v<Number>) {
      target.for_each_output(bin, [&](Number old) {
        is_own = is_own && (sum.sums[0] != 0 || Format::level_of(old) >= sum.level ||
                            (!has_lost && Format::is_exact(old, Format::scaled(old, sum.level))));
      });
    }
    return is_own;
  }

  KOKKOS_FUNCTION void start_again(index_t bin) const {
    for (int copy = 0; copy < table.copies; ++copy) {
      for (int k = 0; k < Format::count; ++k) table.words_of(copy, bin)[k] = 0;
    }
    table.levels[bin] = 0;
    Kokkos::atomic_store(&table.header->has_unfinished, 1);
  }
};

/// Runs `body(i)` for each i below `size` on no more threads than the device holds, since even a kernel that is called
/// off takes long to start on more.
template <class Body>
struct InRounds {
  Body body;
  index_t size;
  index_t threads;

  KOKKOS_FUNCTION void operator()(index_t first) const {
    for (index_t i = first; i < size; i += threads) body(i);
  }
};

enum class DeviceTablePath { CommonLevel, OwnLevels };
constexpr auto labels_of(DeviceTablePath /*any*/) { return std::array{"common level", "own levels"}; }

template <class Exec, class Source>
class DeviceTable {
  using Number = typename Source::Number;
  using Table = TableWords<Number>;
  using Path = DeviceTablePath;

 public:
  DeviceTable(const Exec& exec, index_t items, index_t bins)
      : m_exec(exec),
        m_path(choose_path(items * Source::slots)),
        m_table{nullptr, nullptr, nullptr, bins, copies_for(items, bins)},
        m_bytes(start_of_words() + round_up(bytes_of<std::uint64_t>(m_table.copies * bins * Table::pitch), 16)),
        m_lease(exec, m_bytes) {
    m_table.header = m_lease.as<typename Table::Header>();
    m_table.levels = m_lease.as<int>(Lease::alignment);
    m_table.words = m_lease.as<std::uint64_t>(start_of_words());
  }

  Path path() const { return m_path; }

  template <class Target>
  void add(const Source& source, const Target& target) const {
    const auto in_teams = [&](const char* label, index_t items, const auto& kernel) {
      const index_t teams = min(ceil_div(source.size(), items), detail::many_teams(m_exec));
      detail::for_each_team<summing_threads>(Schedule<Exec>{}, label, m_exec, teams, kernel);
    };
    const auto in_rounds = [&]<class Body>(const char* label, index_t size, const Body& body) {
      const index_t threads = min(size, detail::many_teams(m_exec) * summing_threads);
      detail::for_each_index(label, m_exec, threads, InRounds<Body>{body, size, threads});
    };
    const auto add_and_finish = [&](bool has_common_level) {
      in_teams("weft::scatter::add", AddTiles<Source>::items, AddTiles<Source>{source, m_table, has_common_level});
      in_rounds("weft::scatter::finish", m_table.bins, FinishBin<Number, Target>{m_table, target, has_common_level});
    };

    detail::for_each_index("weft::scatter::clear", m_exec, m_bytes / 16, ClearTable{m_lease.as<ClearTable::Zeros>()});
    if constexpr (std::is_integral_v<Number>) {
      add_and_finish(true);
    } else {
      const auto with_own_levels = [&] {
        in_rounds("weft::scatter::levels", source.size(), FindOwnLevels<Source>{source, m_table.levels});
        add_and_finish(false);
      };
      if (m_path == Path::OwnLevels) return with_own_levels();
      in_teams("weft::scatter::level", FindCommonLevel<Source>::in_flight * summing_threads,
               FindCommonLevel<Source>{source, &m_table.header->common_level});
      add_and_finish(true);
      detail::launch_if(m_exec, &m_table.header->has_unfinished, with_own_levels);
    }
  }

 private:
  static Path choose_path(index_t terms) {
    return detail::choose<Path>(
        "table", {{Path::OwnLevels, terms < GpuThresholds::min_terms_at_common_level}, {Path::CommonLevel}});
  }

  static int copies_for(index_t items, index_t bins) {
    const index_t wanted = min(GpuThresholds::bins_without_collisions, items / 8) / max(1, bins);
    return static_cast<int>(std::bit_floor<std::uint64_t>(std::clamp<index_t>(wanted, 1, GpuThresholds::max_copies)));
  }

  index_t start_of_words() const { return Lease::alignment + round_up(bytes_of<int>(m_table.bins), Lease::alignment); }

  const Exec& m_exec;
  Path m_path;
  Table m_table;
  index_t m_bytes;
  Lease m_lease;
};

}  // namespace weft::detail

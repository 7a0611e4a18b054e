#pragma once

// Sums of segments of any lengths, which the host need not know. Each column of each segment is one *job*. A few
// threads take each job, and list it if it is too long for them. Whole teams then take the listed ones in chunks.
//
// `Segments` gives their `count()`, the span of one by its number, and can `store` its sum. `Terms` is a `TermMatrix`.

#include <weft/detail/exec/lease.hpp>
#include <weft/detail/sum/threads.hpp>

namespace weft::detail {

template <class Terms, class Segments>
struct SegmentJobs {
  using Number = typename Terms::Number;
  Terms terms;
  Segments segments;

  struct Job {
    index_t segment;
    index_t column;
    Span span;
  };

  struct OfColumn {
    const Terms& terms;
    index_t column;
    KOKKOS_FORCEINLINE_FUNCTION Number operator()(index_t i) const { return terms(i, column); }
  };

  KOKKOS_FUNCTION index_t count() const { return segments.count() * segments.out.columns(); }

  KOKKOS_FORCEINLINE_FUNCTION Job operator[](index_t number) const {
    const index_t columns = segments.out.columns();
    const index_t segment = columns == 1 ? number : number / columns;
    return {segment, number - segment * columns, segments[segment]};
  }

  KOKKOS_FORCEINLINE_FUNCTION OfColumn terms_of(const Job& job) const { return {terms, job.column}; }

  /// A lane's share of a span.
  KOKKOS_FORCEINLINE_FUNCTION Accumulator<Number> add(const Job& job, Span span, int lane, int lanes) const {
    constexpr int in_flight = sizeof(Number) <= 4 ? 8 : 4;
    Sums<Number> sums{};
    detail::add_strided<in_flight>(sums, {span.first + lane, span.end}, lanes, in_flight * lanes, terms_of(job));
    return sums[0];
  }

  template <class Sum>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Job& job, const Sum& sum) const {
    segments.store(job.segment, job.span, job.column, sum);
  }
};

/// The long jobs, in any order. One word counts them and their chunks, so that their first chunks ascend.
struct LongJobs {
  struct Entry {
    index_t job;
    index_t first_chunk;
  };

  index_t capacity;
  index_t chunk;  ///< in terms
  std::uint64_t* counts;
  Entry* entries;

  KOKKOS_FUNCTION index_t count() const { return min(capacity, static_cast<index_t>(*counts >> 32)); }
  KOKKOS_FUNCTION index_t chunks() const { return static_cast<std::uint32_t>(*counts); }
  KOKKOS_FUNCTION index_t operator[](index_t entry) const { return entries[entry].first_chunk; }

  KOKKOS_FUNCTION void add(index_t job, Span span) const {
    const std::uint64_t before =
        Kokkos::atomic_fetch_add(counts, (std::uint64_t{1} << 32) + ceil_div(span.size(), chunk));
    // Offsets that overlap could overrun the list before their fault is found.
    if (const auto entry = static_cast<index_t>(before >> 32); entry < capacity)
      entries[entry] = {job, static_cast<std::uint32_t>(before)};
  }

  KOKKOS_FUNCTION void operator()(index_t /*only*/) const { *counts = 0; }
};

template <class Jobs>
struct AddShortJobs {
  using Sum = Accumulator<typename Jobs::Number>;
  struct Scratch {
    Sum sums[summing_threads];
  };

  Jobs jobs;
  int lane_bits;
  index_t longest;
  LongJobs listed;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int rank = team.team_rank();
    const int lanes = Kokkos::min(1 << lane_bits, team.team_size());
    const int groups = Kokkos::max(team.team_size() >> lane_bits, 1);
    const Span own = detail::part_of(jobs.count(), summing_threads >> lane_bits, team.league_rank());
    for (index_t first = own.first; first < own.end; first += groups) {
      Sum sum{};
      if (const index_t number = first + (rank >> lane_bits); number < own.end) {
        const auto job = jobs[number];
        if (job.span.size() <= longest) sum = jobs.add(job, job.span, rank & (lanes - 1), lanes);
      }
      if (first != own.first) team.team_barrier();
      sum = detail::merge_groups(team, scratch.sums, sum, lanes);
      if (rank >= groups || first + rank >= own.end) continue;
      const auto job = jobs[first + rank];
      job.span.size() <= longest ? jobs.store(job, sum) : listed.add(first + rank, job.span);
    }
  }
};

template <class Jobs>
struct AddChunks {
  using Sum = Accumulator<typename Jobs::Number>;
  struct Scratch {
    Sum sums[summing_threads];
  };

  Jobs jobs;
  LongJobs listed;
  Sum* of_chunks;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (index_t chunk = team.league_rank(); chunk < listed.chunks(); chunk += team.league_size()) {
      const LongJobs::Entry entry = listed.entries[detail::first_not_below(listed, 0, listed.count(), chunk + 1) - 1];
      const auto job = jobs[entry.job];
      const index_t first = job.span.first + (chunk - entry.first_chunk) * listed.chunk;
      Sum sum = jobs.add(job, job.span.within({first, first + listed.chunk}), team.team_rank(), team.team_size());
      team.team_barrier();
      sum = detail::merge_groups(team, scratch.sums, sum, team.team_size());
      if (team.team_rank() == 0) job.span.size() <= listed.chunk ? jobs.store(job, sum) : void(of_chunks[chunk] = sum);
    }
  }
};

template <class Jobs>
struct MergeChunks {
  struct Scratch {
    WideAccumulator<typename Jobs::Number> sums[summing_threads];
  };

  Jobs jobs;
  LongJobs listed;
  const Accumulator<typename Jobs::Number>* of_chunks;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (index_t entry = team.league_rank(); entry < listed.count(); entry += team.league_size()) {
      const index_t chunks = (entry + 1 < listed.count() ? listed[entry + 1] : listed.chunks()) - listed[entry];
      if (chunks == 1) continue;
      team.team_barrier();
      const auto total = detail::merge_stored(team, scratch.sums, of_chunks + listed[entry], chunks, 1);
      if (team.team_rank() == 0) jobs.store(jobs[listed.entries[entry].job], total);
    }
  }
};

template <class Exec, class Jobs>
void sum_jobs_on_device(const Exec& exec, index_t size, const Jobs& jobs) {
  using Sum = Accumulator<typename Jobs::Number>;
  /// A lane gets about so many terms, which repay its merging, and takes up to so many.
  constexpr index_t usual_terms = 12;
  constexpr index_t most_terms = 256;
  const index_t terms = size * jobs.segments.out.columns();
  const auto lanes = std::bit_floor<std::uint64_t>(std::clamp<index_t>(terms / jobs.count() / usual_terms, 1, 32));
  const int lane_bits = std::countr_zero(lanes);
  const index_t longest = most_terms << lane_bits;

  const index_t teams = detail::many_teams(exec);
  const index_t chunk = std::clamp(terms / (2 * teams), 2 * longest + 4096, max_terms_in_word);
  const index_t capacity = size <= longest ? 0 : min(jobs.count(), terms / longest);
  const index_t chunks = capacity == 0 ? 0 : capacity + terms / chunk;
  const index_t list_bytes = Lease::alignment + bytes_of<LongJobs::Entry>(capacity);
  const Lease lease(exec, capacity == 0 ? 0 : list_bytes + bytes_of<Sum>(chunks));
  LongJobs listed{capacity, chunk, nullptr, nullptr};
  if (capacity != 0) {
    listed.counts = lease.as<std::uint64_t>();
    listed.entries = lease.as<LongJobs::Entry>(Lease::alignment);
    detail::for_each_index("weft::sum::clear", exec, 1, listed);
  }
  const auto launch = [&](const char* label, index_t count, const auto& kernel) {
    detail::for_each_team<summing_threads>(Schedule<Exec>{}, label, exec, count, kernel);
  };
  launch("weft::sum::segments", ceil_div(jobs.count(), summing_threads >> lane_bits),
         AddShortJobs<Jobs>{jobs, lane_bits, longest, listed});
  if (capacity == 0) return;
  Sum* of_chunks = lease.as<Sum>(list_bytes);
  launch("weft::sum::chunks", min(chunks, teams), AddChunks<Jobs>{jobs, listed, of_chunks});
  launch("weft::sum::merge", min(capacity, teams / 3 + 1), MergeChunks<Jobs>{jobs, listed, of_chunks});
}

template <class Exec, class Jobs>
void sum_jobs_on_host(const Exec& exec, index_t size, const Jobs& jobs) {
  /// Fewer terms do not repay the call of a vectorised loop.
  constexpr index_t min_vectorised = 12;
  constexpr index_t max_tasks = 1024;
  const index_t terms = size * jobs.segments.out.columns();
  const index_t threads = detail::host_threads(exec, terms + 8 * jobs.count());
  const index_t tasks = min(jobs.count(), threads == 1 ? 1 : min(8 * threads, max_tasks));
  const index_t longest = min(threads == 1 ? terms : max(terms / min(4 * threads, max_tasks), 1), max_terms_in_word);
  index_t listed[2 * max_tasks];
  std::atomic<index_t> long_jobs = 0;
  detail::host_task_queue("weft::sum::segments", exec, min(threads, tasks), tasks,
                          [&](index_t task, index_t /*thread*/) {
                            const Jobs own = jobs;  // which no store can alias
                            const Span numbers = detail::part_of(own.count(), ceil_div(own.count(), tasks), task);
                            for (index_t number = numbers.first; number < numbers.end; ++number) {
                              const auto job = own[number];
                              if (job.span.size() > longest) {
                                listed[long_jobs++] = number;
                                continue;
                              }
                              Sums<typename Jobs::Number> sums{};
                              if (job.span.size() >= min_vectorised) {
                                detail::add_span(sums, job.span, own.terms.adjacent(job.column), own.terms_of(job));
                              } else {
                                for (index_t i = job.span.first; i < job.span.end; ++i)
                                  sums[0].add(own.terms(i, job.column));
                              }
                              own.store(job, sums[0]);
                            }
                          });
  for (index_t k = 0; k < long_jobs; ++k) {
    const auto job = jobs[listed[k]];
    jobs.store(job, detail::add_on_host(exec, job.span, jobs.terms.adjacent(job.column), jobs.terms_of(job))[0]);
  }
}

/// The segments lie in [0, size), and do not overlap.
template <class Exec, class Terms, class Segments>
void sum_segments(const Exec& exec, index_t size, const Terms& terms, const Segments& segments) {
  const SegmentJobs<Terms, Segments> jobs{terms, segments};
  if (jobs.count() == 0) return;
  if constexpr (is_host<Exec>) {
    detail::sum_jobs_on_host(exec, size, jobs);
  } else {
    detail::sum_jobs_on_device(exec, size, jobs);
  }
}

}  // namespace weft::detail

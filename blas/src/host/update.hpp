#pragma once

#include "blas/src/generic/update_block.hpp"

#include "blas/src/host/columns.hpp"
#include "blas/src/host/sharing.hpp"

namespace weft::blas::detail {

/// The arguments are copies, which no store can alias.
template <class T, bool RankTwo>
void update_columns(Update<T, RankTwo> update, Matrix<T> a, index_t first_col, index_t end_col) {
  constexpr index_t page = page_bytes / sizeof(T);
  /// Between prefetches, which a core keeps only so many of in flight.
  constexpr index_t lines_in_stretch = 8;
  const index_t step = a.row.step;
  const bool prefetches = step == 1 && a.rows > page;
  const index_t stretch = prefetches ? lines_in_stretch * cache_line / bytes_of<T>(1) : a.rows;
  for (index_t j = first_col; j < end_col; ++j) {
    const auto factors = update.factors(j);
    T* column = a.data + a.col(j);
    for (index_t first = a.first_row(j); first < a.end_row(j); first += stretch) {
      const index_t end = min(a.end_row(j), first + stretch);
      if (prefetches) prefetch_lines(column + first + page, bytes_of<T>(end - first));
      WEFT_SIMD
      for (index_t i = first; i < end; ++i) column[i * step] = update.updated(column[i * step], i, factors);
    }
    if (update.hermitian) a(j, j) = real_part(a(j, j));
  }
}

template <class Exec, class T, bool RankTwo>
void run_update(OnHost /*schedule*/, const char* routine, const Exec& exec, const Update<T, RankTwo>& update,
                const Matrix<T>& a) {
  const Region region(exec, routine, "columns");
  const index_t size = work_to_share<T>(triangle_number(a.rows));
  const index_t threads = host_threads(exec, size);
  const index_t parts = parts_for(threads, size, usual_parts_per_thread);
  host_task_queue("weft::blas::update", exec, threads, parts, [&](index_t part, index_t /*thread*/) {
    update_columns(update, a, balanced_split(a, part, parts), balanced_split(a, part + 1, parts));
  });
}

}  // namespace weft::blas::detail

#pragma once

// The host's schedules of a product.

#include <algorithm>
#include <span>
#include <weft/detail/exec/lease.hpp>

#include "blas/src/generic/stored_matvec.hpp"
#include "blas/src/host/columns.hpp"
#include "blas/src/host/sharing.hpp"
#include "blas/src/host/store.hpp"

namespace weft::blas::detail {

/// The outputs whose sums stay in the L1 cache while a thread adds to them.
template <class T>
inline constexpr index_t host_block = 12288 / sizeof(T);

/// `Matvec::store` for a block of outputs, in vectors where it can.
template <class T>
[[gnu::always_inline]] inline void store_outputs(const Matvec<T>& matvec, Span rows, T* __restrict sums) {
  const Structure structure = matvec.whole.structure;
  if (matvec.y.stride(0) != 1) {
    for (index_t i = rows.first; i < rows.end; ++i) matvec.store(i, 0, sums[i - rows.first], matvec.load_rest(i));
    return;
  }
  if (structure == Structure::UnitDiagonal) {
    for (index_t i = rows.first; i < rows.end; ++i)
      sums[i - rows.first] = matvec.x(i, 0) - (T(0) - sums[i - rows.first]);
  }
  const Span lone = rows.within(matvec.lone);
  for (index_t i = lone.first; i < lone.end; ++i) {
    if (sums[i - rows.first] == T(0)) sums[i - rows.first] = matvec.whole.diagonal(i) * matvec.x(i, 0);
  }
  if (matvec.whole.is_symmetric()) {
    const Matrix<const T>& a = matvec.whole.stored;
    const bool is_real = structure == Structure::Hermitian;
    const auto add_diagonal = [&](const auto& element) {
      for (index_t i = rows.first; i < rows.end; ++i)
        add_product(sums[i - rows.first],
                    is_real ? real_part(element(i)) : conjugate_if(matvec.whole.conjugated, element(i)),
                    matvec.x(i, 0));
    };
    a.is_packed() ? add_diagonal([&](index_t i) { return a(i, i); })
                  : add_diagonal([&, step = a.row.step + a.col.step](index_t i) { return a.data[i * step]; });
  }
  store_run(matvec.scaling, &matvec.y(rows.first, 0), sums, rows.size());
}

/// Calls `add(sums, first, end)` for each block of outputs, with `sums` indexed as y is, and stores the results.
template <class Exec, class T, class Add>
void for_each_output_block(const Exec& exec, const Matvec<T>& matvec, index_t weight, const Add& add) {
  if (work_to_share<T>(matvec.outputs() * weight) == 0) weight = 0;
  host_ranges("weft::blas::matvec::outputs", exec, matvec.outputs(), weight, [&](index_t begin, index_t last) {
    const Matvec<T> local = matvec;
    alignas(Lease::alignment) std::byte storage[host_block<T> * sizeof(T)];  // an array of complex would be zeroed
    for (index_t first = begin; first < last; first += host_block<T>) {
      const index_t end = min(last, first + host_block<T>);
      T* sums = reinterpret_cast<T*>(storage);
      std::fill_n(sums, end - first, T(0));
      add(sums, first, end);
      store_outputs(local, {first, end}, sums);
    }
  });
}

/// For narrow bands, and those whose memory runs along the diagonals.
template <class Exec, class T>
void multiply_by_diagonals(const Exec& exec, Matvec<T> matvec) {
  const bool overwrites_input = matvec.is_in_place() && matvec.whole.stored.diagonals() > 1;
  const Lease lease(exec, overwrites_input ? bytes_of<T>(matvec.outputs()) : 0);
  if (overwrites_input) copy_input(exec, matvec, lease.as<T>());

  const auto add_diagonals = [x = matvec.x](const Matrix<const T> a, bool conjugate, T* sums, index_t first,
                                            index_t end) {
    const index_t step = a.row.step + a.col.step;
    // A block of a diagonal is too short for the CPU's own prefetcher, so each piece asks for its part of the next.
    constexpr index_t lines_in_piece = 8;
    const index_t piece = step == 1 ? lines_in_piece * cache_line / bytes_of<T>(1) : host_block<T>;
    for (index_t d = max(-a.below, 1 - end); d <= min(a.above, a.cols - 1 - first); ++d) {
      const T* diagonal = a.data + d * a.col.step;
      const index_t stop = min(end, a.cols - d);
      for (index_t top = max(first, -d); top < stop; top += piece) {
        if (step == 1) prefetch_lines(diagonal + a.col.step + top, bytes_of<T>(piece));
        const index_t bottom = min(stop, top + piece);
        for (index_t i = top; i < bottom; ++i)
          add_product(sums[i - first], conjugate_if(conjugate, diagonal[i * step]), x(i + d, 0));
      }
    }
  };
  for_each_output_block(exec, matvec, 1 + matvec.longest_line(), [&](T* sums, index_t first, index_t end) {
    if (matvec.by_rows) add_diagonals(matvec.a, matvec.conjugate_by_rows, sums, first, end);
    if (matvec.by_columns) add_diagonals(matvec.a.transposed(), matvec.conjugate_by_columns, sums, first, end);
  });
}

/// Each share is a range of columns, with sums of its own for the rows that those hold.
template <bool ByRows, bool ByColumns, class Exec, class T>
void multiply_by_columns(const Exec& exec, Matvec<T> matvec) {
  const Matrix<const T> a = matvec.a;
  /// The sums must stay under 2% of a triangle, and a thread must get more than one share.
  constexpr index_t narrowest_share = 80;
  constexpr index_t min_columns_per_thread = 128;
  /// A share costs more where it has sums of its own for the rows.
  constexpr index_t shares_per_thread = ByRows ? 6 : 12;
  const index_t max_shares = ceil_div(a.cols, narrowest_share);
  const index_t work = work_to_share<T>(a.cols * matvec.longest_line() / 2);
  const index_t threads = min(host_threads(exec, work), ceil_div(a.cols, min_columns_per_thread));
  struct Share {
    index_t first_col, end_col, first_row, end_row, sums_at;
  };
  const index_t count = min(parts_for(threads, work, shares_per_thread), max_shares);
  const Lease several(exec, count > 1 ? bytes_of<Share>(count) : 0);
  Share only;
  const std::span<Share> shares(count > 1 ? several.as<Share>() : &only, count);
  index_t elements = ByColumns ? a.cols : 0;  // the column sums come first
  for (index_t s = 0, first = 0; s < std::ssize(shares); first = shares[s++].end_col) {
    const index_t end = balanced_split(a, s + 1, std::ssize(shares));
    const index_t top = min(a.rows, a.first_row(first));
    const index_t bottom = ByRows ? max(top, a.end_row(end - 1)) : top;
    shares[s] = {first, end, top, bottom, elements};
    elements += bottom - top;
  }
  const bool strided = matvec.x.stride(0) != 1;
  const Lease lease(exec, bytes_of<T>(max(1, elements + (strided ? matvec.x.extent(0) : 0))));  // never null
  T* sums = lease.as<T>();
  if (strided) copy_input(exec, matvec, sums + elements);

  const index_t ahead = columns_ahead(a);
  // If it were read with the outputs, the diagonal of a narrow band would fetch most of the band again.
  const Operand<T> whole = matvec.whole;
  if (whole.is_symmetric() && ahead != 0) matvec.whole.structure = Structure::General;

  const auto add_share = [&](index_t s, index_t /*thread*/) {
    const Share& share = shares[s];
    if (ByColumns) std::fill(sums + share.first_col, sums + share.end_col, T(0));
    std::fill_n(sums + share.sums_at, share.end_row - share.first_row, T(0));
    const T* x = matvec.x.data();
    T* row_sums = sums + share.sums_at - share.first_row;
    const ColumnPass<T, ByRows, ByColumns> pass{
        a, matvec.conjugate_by_rows, matvec.conjugate_by_columns, x, x, row_sums, sums, ahead};
    if (ahead == 0) return pass(share.first_col, share.end_col, 0, a.rows);
    // Short columns come from memory fastest one after the other.
    for (index_t j = share.first_col; j < share.end_col; ++j) {
      if constexpr (ByRows && ByColumns) add_product(sums[j], whole.diagonal(j), x[j]);
      pass.add_column(j, a.first_row(j), a.end_row(j));
    }
  };
  host_task_queue("weft::blas::matvec::columns", exec, threads, std::ssize(shares), add_share);
  for_each_output_block(exec, matvec, threads, [&](T* total, index_t first, index_t end) {
    for (const Share& share : shares) {
      const index_t stop = min(end, share.end_row);
      for (index_t i = max(first, share.first_row); i < stop; ++i)
        total[i - first] += sums[share.sums_at + i - share.first_row];
    }
    if constexpr (ByColumns) {
      for (index_t i = first; i < end; ++i) total[i - first] += sums[i];
    }
  });
}

}  // namespace weft::blas::detail

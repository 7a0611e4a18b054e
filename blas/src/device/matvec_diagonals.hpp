#pragma once

// A product on a device with a band that has a few diagonals, or whose memory runs along them. Setting up a walk for
// each output would take longer than the memory does. So a team keeps its part of x in scratch, and each thread adds
// one diagonal at a time to a few outputs.

#include "blas/src/device/halos.hpp"

namespace weft::blas::detail {

/// The diagonals on either side of the main one.
inline constexpr int max_diagonals_aside = 128;

template <class T, bool IsSymmetric>
struct MatvecDiagonals {
  static constexpr int per_thread = 4;
  static constexpr int outputs = team_size * per_thread;
  static constexpr int margin = max_diagonals_aside;
  /// 40 registers a thread, or 64 for complex doubles. A mirror's elements take 8 or 16 more.
  static constexpr int occupancy = (sizeof(T) == 16 ? 4 : 6) - (IsSymmetric && sizeof(T) > 4 ? 1 : 0);
  struct Scratch {
    T x[margin + outputs + margin];
  };

  Matvec<T> matvec;
  Halos<T> halos;

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    T* x = team.scratch<Scratch>().x + margin;
    const int rank = team.team_rank();
    const index_t first = index_t{team.league_rank()} * outputs;
    // The team's inputs and outputs that exist, counted from its first.
    const int first_input = static_cast<int>(max(-margin, -first));
    const int end_input = static_cast<int>(max(-margin, min(outputs + margin, matvec.x.extent(0) - first)));
    const int end_output = static_cast<int>(min(outputs, matvec.outputs() - first));

    T sum[per_thread];
    const Cursor<const T> own_x(&matvec.x(first + rank, 0));
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      sum[k] = rank + k * team_size < end_input ? *own_x.at(bytes_of<T>(k * team_size) * matvec.x.stride(0)) : T(0);
    }
    halos.load(matvec, team, outputs, static_cast<int>(max(matvec.a.below, matvec.a.above)), x);
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      x[rank + k * team_size] = sum[k];
      if (matvec.whole.structure != Structure::UnitDiagonal) sum[k] = T(0);
    }
    team.team_barrier();

    const index_t step = matvec.a.row.step + matvec.a.col.step;
    const auto diagonal_of = [&](const Matrix<const T>& a, int d) {
      return Cursor<const T>(a.data + (first + rank) * step + d * a.col.step);
    };
    const auto load = [&](const Cursor<const T>& diagonal, int d) {
      const int begin = first_input - d;
      const int end = Kokkos::min(end_output, end_input - d);
      Kokkos::Array<T, per_thread> element;
      WEFT_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        const int i = rank + k * team_size;
        element[k] = i >= begin && i < end ? *diagonal.at(bytes_of<T>(k * team_size) * step) : T(0);
      }
      return element;
    };
    const auto add = [&](const Kokkos::Array<T, per_thread>& element, int d, bool conjugate, bool real = false) {
      WEFT_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        add_product(sum[k], real ? real_part(element[k]) : conjugate_if(conjugate, element[k]),
                    x[rank + k * team_size + d]);
      }
    };
    const Matrix<const T> a = matvec.by_rows ? matvec.a : matvec.a.transposed();
    const bool conjugate = matvec.by_rows ? matvec.conjugate_by_rows : matvec.conjugate_by_columns;
    const auto highest = static_cast<int>(a.above);
    auto d = static_cast<int>(-a.below);
    Cursor<const T> own = diagonal_of(a, d);
    const auto load_own = [&](int number) {
      const auto element = load(own, number);
      own.advance(bytes_of<T>(a.col.step));
      return element;
    };
    if constexpr (IsSymmetric) {
      // A diagonal's second read follows its first at once, and so hits the cache.
      Cursor<const T> mirror = diagonal_of(a.transposed(), -d);
      WEFT_UNROLL_BY(1)
      for (; d <= highest; ++d, mirror.advance(-bytes_of<T>(a.row.step))) {
        const auto element = load_own(d);
        const auto mirrored = load(mirror, -d);
        add(element, d, conjugate);
        add(mirrored, -d, matvec.conjugate_by_columns);
      }
      add(load(diagonal_of(a, 0), 0), 0, matvec.whole.conjugated, matvec.whole.structure == Structure::Hermitian);
    } else {
      // One diagonal of floats would keep too few bytes in flight.
      WEFT_UNROLL_BY(1)
      for (; sizeof(T) == 4 && d < highest; d += 2) {
        const auto element = load_own(d);
        const auto next = load_own(d + 1);
        add(element, d, conjugate);
        add(next, d + 1, conjugate);
      }
      WEFT_UNROLL_BY(1)
      for (; d <= highest; ++d) add(load_own(d), d, conjugate);
    }

    // A row that is its diagonal alone keeps the sign of a zero.
    if (matvec.is_in_place()) {
      WEFT_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        const index_t i = first + rank + k * team_size;
        if (sum[k] != T(0) || i >= matvec.outputs()) continue;
        const T input = x[rank + k * team_size];
        if (matvec.lone.contains(i)) sum[k] = matvec.whole.diagonal(i) * input;
        if (matvec.whole.structure == Structure::UnitDiagonal && input == T(0)) sum[k] = input;
      }
    }

    T* y = &matvec.y(first + rank, 0);
    const index_t to_next_y = team_size * matvec.y.stride(0);
    T old[per_thread];
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k)
      old[k] = rank + k * team_size < end_output ? matvec.scaling.old(y[k * to_next_y]) : T(0);
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (rank + k * team_size < end_output) y[k * to_next_y] = matvec.scaling(sum[k], old[k]);
    }
  }
};

template <bool IsSymmetric, class Exec, class T>
void launch_diagonals(const Exec& exec, const Matvec<T>& matvec) {
  using Kernel = MatvecDiagonals<T, IsSymmetric>;
  const SavedHalos<T> saved(exec, matvec, Kernel::outputs);
  launch_teams<Kernel::occupancy>("weft::blas::matvec::diagonals", exec, ceil_div(matvec.outputs(), Kernel::outputs),
                                  Kernel{matvec, saved.get()});
}

template <class Exec, class T>
void multiply_by_device_diagonals(const Exec& exec, const Matvec<T>& matvec) {
  matvec.whole.is_symmetric() ? launch_diagonals<true>(exec, matvec) : launch_diagonals<false>(exec, matvec);
}

}  // namespace weft::blas::detail

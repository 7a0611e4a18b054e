#include <weft/detail/host_writer.hpp>

#include "host_columns.hpp"

namespace weft::blas::detail {
namespace {

template <class T, bool RankTwo>
struct Update {
  bool hermitian;
  T alpha;
  Vector<const T> x;
  Vector<const T> y;  // x again for rank 1

  /// What column j multiplies x and y by.
  struct Factors {
    T of_x;
    T of_y;
  };

  KOKKOS_FORCEINLINE_FUNCTION Factors factors(index_t j) const {
    return {alpha * conjugate_if(hermitian, y(j)), RankTwo ? conjugate_if(hermitian, alpha * x(j)) : T(0)};
  }

  KOKKOS_FORCEINLINE_FUNCTION T updated(T element, index_t i, const Factors& column) const {
    add_product(element, x(i), column.of_x);
    if constexpr (RankTwo) add_product(element, y(i), column.of_y);
    return element;
  }
};

/// Walks the packed array itself, so every warp's access is whole and aligned. The order is that of an upper triangle;
/// a lower one is the same from its far end, with x and y reversed.
template <class T, bool RankTwo>
struct UpdateElements {
  /// 32 bytes or more in flight for each thread.
  static constexpr int per_thread = sizeof(T) == 4 ? 8 : 4;
  Update<T, RankTwo> update;
  Vector<T> packed;
  int lead;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const index_t first = index_t{team.league_rank()} * (team_size * per_thread) + team.team_rank() - lead;
    const auto is_inside = [&](int k) {
      return static_cast<std::uint64_t>(first + k * team_size) < static_cast<std::uint64_t>(packed.extent(0));
    };
    T element[per_thread];
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) element[k] = is_inside(k) ? packed(first + k * team_size) : T(0);

    // An estimate that is never too high, which the loop then raises. No memory holds an order past 2^31.
    int j = static_cast<int>(Kokkos::sqrt(static_cast<float>(2 * greatest(first, 0))) * 0.999999F - 0.5F);
    int i = static_cast<int>(first - triangle_number(j));
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k, i += team_size) {
      while (i > j) i -= ++j;
      if (is_inside(k)) element[k] = update.updated(element[k], i, update.factors(j));
      if (update.hermitian && i == j) element[k] = real_part(element[k]);
    }
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (is_inside(k)) packed(first + k * team_size) = element[k];
    }
  }
};

/// On the host. The arguments are copies, which no store can alias.
template <class T, bool RankTwo>
void update_columns(Update<T, RankTwo> update, Matrix<T> a, index_t first_col, index_t end_col) {
  /// The CPU's own prefetcher stops at the end of each page.
  constexpr index_t page = 4096 / sizeof(T);
  const index_t step = a.row.step;
  const bool prefetches = step == 1 && a.rows > page;
  const index_t stretch = prefetches ? page / 8 : a.rows;
  for (index_t j = first_col; j < end_col; ++j) {
    const auto factors = update.factors(j);
    T* column = a.data + a.col(j);
    for (index_t first = a.first_row(j); first < a.end_row(j); first += stretch) {
      const index_t end = least(a.end_row(j), first + stretch);
      if (prefetches) prefetch_lines(column + first + page, bytes_of<T>(end - first));
      WEFT_SIMD
      for (index_t i = first; i < end; ++i) column[i * step] = update.updated(column[i * step], i, factors);
    }
    if (update.hermitian) a(j, j) = real_part(a(j, j));
  }
}

template <class Exec, class T, bool RankTwo>
void run_update(const Exec& exec, Update<T, RankTwo> update, const Matrix<T>& a) {
  const index_t size = triangle_number(a.rows);
  if constexpr (is_gpu<Exec>) {
    using Kernel = UpdateElements<T, RankTwo>;
    Vector<T> packed{a.data, {size}, {a.row.step}};
    const auto past_boundary = [](const T* address) {
      return misalignment(address, bytes_of<T>(warp_size)) / bytes_of<T>(1);
    };
    index_t lead = past_boundary(packed.data());
    if (a.above == 0) {
      packed = reversed(packed);
      update.x = reversed(update.x);
      update.y = reversed(update.y);
      lead = warp_size - 1 - past_boundary(packed.data());
    }
    launch_teams("weft::blas::update", exec, ceil_div(lead + size, team_size * Kernel::per_thread),
                 Kernel{update, packed, static_cast<int>(lead)});
  } else {
    const index_t threads = host_threads(exec, size);
    const index_t parts = parts_for(threads, size, 8);
    host_task_queue("weft::blas::update", exec, threads, parts, [&](index_t part, index_t /*thread*/) {
      update_columns(update, a, balanced_split(a, part, parts), balanced_split(a, part + 1, parts));
    });
  }
}

}  // namespace

template <class Exec, class T>
void update_packed(const char* routine, const Exec& exec, Structure structure, T alpha, const Vector<const T>& x,
                   const Vector<const T>* y, const Matrix<T>& a) {
  if (a.rows == 0 || alpha == T(0)) return;
  const Region region(region_label(routine, is_gpu<Exec> ? "elements" : "columns"));
  const bool hermitian = structure == Structure::Hermitian;
  if (y == nullptr) {
    run_update(exec, Update<T, false>{hermitian, alpha, x, x}, a);
  } else {
    run_update(exec, Update<T, true>{hermitian, alpha, x, *y}, a);
  }
}

#define WEFT_INSTANTIATE(Exec, T)                                                                                     \
  template void update_packed(const char*, const Exec&, Structure, T, const Vector<const T>&, const Vector<const T>*, \
                              const Matrix<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

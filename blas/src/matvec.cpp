#include "product_host.hpp"
#include "product_lines.hpp"
#include "product_narrow.hpp"
#include "product_tiles.hpp"

namespace weft::blas::detail {
namespace {

template <class T>
struct ScaleVector {
  T beta;
  Vector<T> y;
  KOKKOS_FUNCTION void operator()(index_t i) const { y(i) = beta == T(0) ? T(0) : beta * y(i); }
};

/// Calls `run(by_rows, by_columns)` with the product's directions as types.
template <class T, class Run>
void with_directions(const Product<T>& product, const Run& run) {
  if (!product.by_columns) return run(std::true_type{}, std::false_type{});
  if (!product.by_rows) return run(std::false_type{}, std::true_type{});
  run(std::true_type{}, std::true_type{});
}

template <class T>
bool suits_tiles(const Product<T>& product) {
  /// A shorter line would leave most of a tile's lanes idle.
  constexpr index_t shortest_line = 192;
  // Tiles need a second kernel, and so do lines in place.
  return !product.a.runs_along_diagonals() && product.longest_line() >= shortest_line &&
         (!is_small(product) || (product.is_in_place() && product.outputs() > 512));
}

template <class T>
bool suits_diagonals(const Product<T>& product) {
  /// A shorter column is too short for a vector loop.
  constexpr index_t shortest_column = 12;
  return product.a.runs_along_diagonals() || (!product.a.is_packed() && product.a.diagonals() < shortest_column);
}

}  // namespace

template <class Exec, class T>
void multiply_vector(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Vector<const T>& x,
                     T beta, const Vector<T>& y) {
  if (y.extent(0) == 0) return;
  if (alpha == T(0) || x.extent(0) == 0) {
    const Region region(region_label(routine, "scale"));
    if (beta != T(1)) for_each_index("weft::blas::scale", exec, y.extent(0), ScaleVector<T>{beta, y});
    return;
  }

  const Product<T> product(alpha, a, one_column(x), beta, one_column(y));
  if constexpr (is_gpu<Exec>) {
    const bool tiles = suits_tiles(product);
    const bool narrow = !tiles && suits_narrow_band(product);
    const Region region(region_label(routine, tiles ? "tiles" : narrow ? "diagonals" : "lines"));
    if (narrow) return multiply_narrow_band(exec, product);
    if (!tiles) return multiply_by_lines(exec, product);
    with_directions(product, [&](auto by_rows, auto by_columns) {
      constexpr bool both = decltype(by_rows)::value && decltype(by_columns)::value;
      TiledProduct<T, std::conditional_t<both, TwoWayTiles<T>, OneWayTiles<T>>>(exec, product)
          .template run<decltype(by_rows)::value, decltype(by_columns)::value>(exec);
    });
  } else {
    const bool diagonals = suits_diagonals(product);
    const Region region(region_label(routine, diagonals ? "diagonals" : "columns"));
    if (diagonals) return multiply_by_diagonals(exec, product);
    with_directions(product, [&](auto by_rows, auto by_columns) {
      multiply_by_columns<decltype(by_rows)::value, decltype(by_columns)::value>(exec, product);
    });
  }
}

#define WEFT_INSTANTIATE(Exec, T)                                                                          \
  template void multiply_vector(const char*, const Exec&, T, const Operand<T>&, const Vector<const T>&, T, \
                                const Vector<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

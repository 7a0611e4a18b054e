// One product or one triangle on a whole device: by level 2, or in blocks.

#include "blas/src/frame/steps.hpp"
#include "blas/src/generic/instantiate.hpp"
#ifdef WEFT_TUNED_GPU
#include "blas/src/gpu/matvec_tiles.hpp"
#endif

namespace weft::blas::detail {
namespace {

enum class ProductPath { PackedUpdate, FewColumns, EachColumn, Blocked };
constexpr auto labels_of(ProductPath /*any*/) {
  return std::array{"packed update", "tiles of few columns", "each column", "blocked"};
}

/// For a matrix with structural zeros.
template <class T>
bool wants_each_column(const Operand<T>& a, index_t columns, Action action) {
  using Limits = Thresholds;
  if (columns == 1) return true;
  if (a.stored.diagonals() > Limits::max_diagonals_by_columns || a.stored.rows <= Limits::rows_for_each_column)
    return false;
  return columns <= Limits::few_columns ||
         (action == Action::Multiply && columns * Limits::rows_for_each_column < a.stored.rows);
}

/// A device's generic leaves go down a triangle row by row, where level 2 multiplies all of its rows at once.
template <class Exec, class T>
bool columns_beat_chain(const Triangles<T>& t) {
  using Limits = GpuThresholds;
  if (is_host<Exec> || !std::is_same_v<Schedule<Exec>, Generic> || t.action != Action::Multiply) return false;
  const index_t rows_in_a_pass = t.b.rows * bytes_of<T>(t.a.stored.diagonals()) / Limits::bytes_in_a_window_row;
  return t.b.cols <= t.b.rows / (Limits::rows_in_a_launch + rows_in_a_pass);
}

template <class Exec, class T>
void multiply_each_column(const char* routine, const Exec& exec, const Matmul<T>& p) {
  for (index_t j = 0; j < p.n(); ++j)
    multiply_vector(routine, exec, p.alpha, p.a, column_of(p.b.stored, j), p.beta, column_of(p.c, j));
}

/// With a few columns the time goes to reading a symmetric A, and a GPU's tiles read its triangle once for all. No
/// other machine has that path.
template <class Kind, class Exec, class T>
struct FewColumns {
  static Candidate<ProductPath> candidate(const Exec& /*exec*/, const Matmul<T>& /*p*/) {
    return {ProductPath::Blocked, false, false};
  }
  static void run(const Exec& /*exec*/, const Matmul<T>& /*p*/) {}
};

#ifdef WEFT_TUNED_GPU
template <class Exec, class T>
struct FewColumns<OnGpu, Exec, T> {
  /// The sums of more would not fit in the registers.
  static constexpr int most = 4;

  static Candidate<ProductPath> candidate(const Exec& exec, const Matmul<T>& p) {
    const auto fits = [&](const auto& tiles) { return tiles.workspace_bytes() <= max_workspace_bytes; };
    const bool is_valid = p.a.is_symmetric() && !p.a.has_structural_zeros() && p.n() > 1 && p.n() <= most &&
                          (p.n() == 2 ? fits(tiled<2>(exec, p)) : fits(tiled<most>(exec, p)));
    const bool is_small = has_tensor_cores<Exec, T> && p.m() <= GpuThresholds::max_small_symmetric_order;
    return {ProductPath::FewColumns, !is_small && !p.a.stored.runs_along_diagonals(), is_valid};
  }

  static void run(const Exec& exec, const Matmul<T>& p) {
    p.n() == 2 ? tiled<2>(exec, p).template run<true, true>(exec) : tiled<most>(exec, p).template run<true, true>(exec);
  }

 private:
  template <int Columns>
  static TiledMatvec<T, FewColumnTiles<T, Columns>> tiled(const Exec& exec, const Matmul<T>& p) {
    const auto dense = []<class Element>(const Matrix<Element>& a) {
      return Strided<Element, 2>{a.data, {a.rows, a.cols}, {a.row.step, a.col.step}};
    };
    return {exec, {p.a, dense(p.b.stored), {p.alpha, p.beta}, dense(p.c)}};
  }
};
#endif

template <class Exec, class T>
ProductPath choose_product(const Exec& exec, const Matmul<T>& p) {
  using Path = ProductPath;
  const bool is_update = p.c.is_packed() && p.k() == 1 && p.beta == T(1) && !p.a.conjugated;
  const bool has_columns = !p.has_triangle() && !p.b.conjugated;
  const bool avoids_mirror =
      std::is_same_v<Schedule<Exec>, OnHost> && p.a.is_symmetric() && p.n() <= HostThresholds::max_symmetric_columns;
  const bool wants_columns =
      p.n() == 1 || avoids_mirror || (p.a.has_structural_zeros() && wants_each_column(p.a, p.n(), Action::Multiply));
  // The blocks around the structural zeros of a general band could not scale C.
  const bool has_blocks = p.a.is_symmetric() || !p.a.has_structural_zeros();
  return choose<Path>("product", {{Path::PackedUpdate, true, is_update},
                                  FewColumns<Schedule<Exec>, Exec, T>::candidate(exec, p),
                                  {Path::EachColumn, wants_columns, has_columns},
                                  {Path::Blocked, true, has_blocks}});
}

}  // namespace

template <class Exec>
bool has_vendor_gemm() {
  return reaches_vendor<Exec>;
}

template <class Exec, class T>
void run_single(const char* routine, const Exec& exec, const Product<T>& task) {
  using Path = ProductPath;
  const Matmul<T> p = Matmul<T>::of(task);
  if (p.m() == 0 || p.n() == 0) return;
  if (p.alpha == T(0) || p.k() == 0)
    return p.n() == 1 && !p.has_triangle() ? multiply_each_column(routine, exec, p)
                                           : scale(routine, exec, p.beta, p.c, p.c_structure);
  const Path path = choose_product(exec, p);
  if (path == Path::EachColumn) return multiply_each_column(routine, exec, p);
  if (path == Path::Blocked) return Steps<Exec, T>::run_product(routine, exec, p);
  if (path == Path::PackedUpdate) {
    const Vector<const T> y = column_of(p.b.stored.transposed(), 0);
    return update_packed(routine, exec, p.c_structure, p.alpha, column_of(p.a.stored, 0), p.adds_adjoint ? &y : nullptr,
                         p.c);
  }
  const Region region(exec, routine, path);
  FewColumns<Schedule<Exec>, Exec, T>::run(exec, p);
}

template <class Exec, class T>
void apply_triangle(const char* routine, const Exec& exec, const Triangles<T>& t) {
  using Path = ProductPath;
  if (t.b.rows == 0 || t.b.cols == 0) return;
  if (t.alpha == T(0)) return scale(routine, exec, T(0), t.b);
  const bool wants_columns = wants_each_column(t.a, t.b.cols, t.action) || columns_beat_chain<Exec>(t);
  const Path path = choose<Path>("triangle", {{Path::EachColumn, wants_columns}, {Path::Blocked}});
  if (path == Path::Blocked)
    return Steps<Exec, T>::run(routine, exec, [&](Steps<Exec, T>& steps) { steps.apply_all(t); });
  if (t.action == Action::Multiply)
    return multiply_each_column(routine, exec, Matmul<T>{t.alpha, t.a, {t.b.as_const()}, T(0), t.b});
  for (index_t j = 0; j < t.b.cols; ++j) {
    solve(routine, exec, t.a, column_of(t.b, j));
    if (t.is_factor) solve(routine, exec, t.a.adjoint(), column_of(t.b, j));
  }
  scale(routine, exec, t.alpha, t.b);
}

#define WEFT_INSTANTIATE(Exec, T)                                        \
  template class Steps<Exec, T>;                                         \
  template void run_single(const char*, const Exec&, const Product<T>&); \
  template void apply_triangle(const char*, const Exec&, const Triangles<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE
#define WEFT_INSTANTIATE_QUERY(Exec) template bool has_vendor_gemm<Exec>();
WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE_QUERY)

}  // namespace weft::blas::detail

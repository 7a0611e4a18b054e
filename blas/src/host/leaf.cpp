#include "blas/src/host/leaf.hpp"

#include <weft/detail/host/transpose.hpp>
#include "blas/src/generic/instantiate.hpp"

#include "blas/src/host/panel_row.hpp"

namespace weft::blas::detail {
namespace {

template <class T>
Matrix<T> upside_down(const Matrix<T>& a) {
  const Spacing row{-a.row.step - a.row.curve * a.rows, a.row.curve};
  return {a.data + a.row(a.rows - 1), a.rows, a.cols, row, a.col, a.below, a.above};
}

/// A panel is `width` columns of B, row after row. A is packed once, in groups of rows with each term's rows side by
/// side. The arithmetic of the terms that a whole group holds is real: a complex row of A counts as two.
template <class T>
class Panels {
  using Real = typename RealOf<T>::type;
  using Kernel = MicroKernel<Real>;
  static constexpr int parts = is_complex<T> ? 2 : 1;
  static constexpr int group = Kernel::count / parts;

 public:
  static constexpr int width = PanelRow<T>::width;
  using Row = T[width];

  Panels(const Matmul<T>& p, Action action)
      : m_a(p.a), m_b(p.b.stored), m_out(p.output()), m_solves(action == Action::Solve) {
    if (m_solves && !runs_forward(m_a)) {
      m_a.stored = upside_down(upside_down(m_a.stored).transposed()).transposed();
      std::swap(m_a.stored.below, m_a.stored.above);
      m_b = upside_down(m_b);
      m_out.c = upside_down(m_out.c);
    }
    m_shape = m_a.stored;
    if (m_a.is_symmetric()) m_shape.below = m_shape.above = max(m_shape.below, m_shape.above);
    m_terms = m_solves || is_unit() ? m_shape.strict() : m_shape;
  }

  index_t groups() const { return ceil_div(m_shape.rows, group); }
  index_t group_size() const { return group * min(m_shape.cols, m_shape.diagonals() + group - 1); }
  /// Of a thread's panels of B and of C.
  index_t rows_in_buffer() const { return round_up(m_b.rows + (m_solves ? 0 : m_out.c.rows), Lease::alignment); }

  /// Only what a row holds is set, and all of the terms that the group shares.
  void pack(index_t number, T* packed) const {
    const Span rows = part_of(m_shape.rows, group, number);
    const Span shared = shared_by(rows);
    T* const to = packed + number * group_size() - terms_of(rows).first * group;
    const bool copies = !m_a.is_symmetric() && shared.size() > 0;
    if (copies) copy_terms(m_a, rows, shared, to + shared.first * group);
    const Matrix<const T>& held = is_unit() ? m_terms : m_shape;
    for (index_t r = 0; r < (copies ? rows.size() : group); ++r) {
      const index_t i = padded_row(rows, r);
      const T* const row = m_a.stored.data + m_a.stored.row(i);
      const auto pack_terms = [&](index_t first, index_t end) {
        for (index_t l = first; l < end; ++l)
          to[l * group + r] = m_a.is_symmetric() ? m_a(i, l) : conjugate_if(m_a.conjugated, row[m_a.stored.col(l)]);
      };
      pack_terms(held.first_col(i), copies ? shared.first : held.end_col(i));
      if (copies) pack_terms(shared.end, held.end_col(i));
    }
  }

  void apply(index_t panel, const T* packed, Row* x) const {
    const Span cols = part_of(m_b.cols, width, panel);
    Row* result = m_solves ? x : x + m_b.rows;
    load(m_b, cols, x);
    if (m_out.scaling.reads_old()) load(m_out.c.as_const(), cols, result);
    for (index_t number = 0; number < groups(); ++number)
      apply_group(part_of(m_shape.rows, group, number), packed + number * group_size(), x, result);
    store(result, cols, m_out.c);
  }

 private:
  bool is_unit() const { return m_a.structure == Structure::UnitDiagonal; }
  Span terms_of(Span rows) const { return {m_shape.first_col(rows.first), m_shape.end_col(rows.end - 1)}; }
  Span shared_by(Span rows) const { return {m_terms.first_col(rows.end - 1), m_terms.end_col(rows.first)}; }

  /// Padding repeats a row, since a zero would meet an infinity in a product that nobody asked for.
  static index_t padded_row(Span rows, index_t r) { return min(rows.first + r, rows.end - 1); }

  [[gnu::noinline]] static void copy_terms(const Operand<T>& operand, Span rows, Span terms, T* __restrict to) {
    const Matrix<const T> a = operand.stored;
    const bool conjugates = operand.conjugated;
    const T* start[group];
    for (int r = 0; r < group; ++r) start[r] = a.data + a.row(padded_row(rows, r));
    const auto copy = [&](const auto& element) {
      Spacing::Walk walk = a.col.walk(terms.first, 1);
      for (index_t l = 0, offset = a.col(terms.first); l < terms.size(); ++l, offset += walk.next()) {
        for (int r = 0; r < group; ++r) to[l * group + r] = conjugate_if(conjugates, element(r, offset));
      }
    };
    const bool is_whole = rows.size() == group && a.row.curve == 0;
    if (is_whole && a.row.step == 1) return copy([&](int r, index_t offset) { return start[0][offset + r]; });
    if (is_whole && a.row.step == -1) return copy([&](int r, index_t offset) { return start[0][offset - r]; });
    copy([&](int r, index_t offset) { return start[r][offset]; });
  }

  /// In the order of its memory.
  template <class Element, class Visit>
  static void for_each_element(const Matrix<Element> matrix, Span cols, const Visit visit) {
    /// Either way the lines of memory are short, so each asks for a later one.
    constexpr index_t lines_ahead = 8;
    const auto visit_rows = [&](auto count, auto step) {
      for (index_t i = 0; i < matrix.rows; ++i) {
        Element* row = &matrix(i, cols.first);
        if (i + lines_ahead < matrix.rows)
          prefetch_lines(&matrix(i + lines_ahead, cols.first), sizeof(Row) + cache_line - 1);
        for (index_t lane = 0; lane < count; ++lane) visit(row[lane * step], i, lane);
      }
    };
    if (!matrix.runs_down_columns()) {
      return cols.size() == width && matrix.col.step == 1 ? visit_rows(constant<width>, constant<1>)
                                                          : visit_rows(cols.size(), matrix.col.step);
    }
    for (index_t lane = 0; lane < cols.size(); ++lane) {
      Element* column = &matrix(0, cols.first + lane);
      if (const index_t next = cols.first + lane + 1; next < matrix.cols && std::abs(matrix.row.step) == 1)
        prefetch_lines(&matrix(matrix.row.step == 1 ? 0 : matrix.rows - 1, next), bytes_of<T>(matrix.rows));
      for (index_t i = 0; i < matrix.rows; ++i) visit(column[i * matrix.row.step], i, lane);
    }
  }

  /// Whether a panel is the transpose of whole columns, which may be upside down.
  template <class Element>
  static bool transposes(const Matrix<Element>& matrix) {
    return !matrix.is_packed() && std::abs(matrix.row.step) == 1;
  }

  static void store(const Row* rows, Span cols, const Matrix<T>& matrix) {
    if (!transposes(matrix))
      return for_each_element(matrix, cols, [rows](T& element, index_t i, index_t lane) { element = rows[i][lane]; });
    const index_t step = matrix.row.step, top = step == 1 ? 0 : matrix.rows - 1;
    transpose_block<T>([=](index_t i) { return bytes_at(rows + top + i * step); }, sizeof(T), matrix.rows, cols.size(),
                       bytes_at(&matrix(top, cols.first)), constant<sizeof(T)>, bytes_of<T>(matrix.col.step));
  }

  static void load(const Matrix<const T>& matrix, Span cols, Row* rows) {
    if (transposes(matrix)) {
      const index_t top = matrix.row.step == 1 ? 0 : matrix.rows - 1;
      const T* const first = &matrix(top, cols.first);
      transpose_block<T>([first, step = matrix.col.step](index_t lane) { return bytes_at(first + lane * step); },
                         sizeof(T), cols.size(), matrix.rows, bytes_at(rows + top), constant<sizeof(T)>,
                         bytes_of<Row>(matrix.row.step));
    } else {
      for_each_element(matrix, cols, [rows](const T& element, index_t i, index_t lane) { rows[i][lane] = element; });
    }
    for (index_t i = 0; i < matrix.rows && cols.size() < width; ++i)
      std::fill(rows[i] + cols.size(), rows[i] + width, rows[i][0]);
  }

  [[gnu::flatten]] void apply_group(Span rows, const T* packed, const Row* x, Row* result) const {
    /// Fewer terms do not repay the registers' way through memory.
    constexpr index_t min_shared = 4;
    const T* a = packed - terms_of(rows).first * group;
    const Span shared = shared_by(rows);
    const bool shares = shared.size() >= min_shared;
    alignas(cache_line) typename Kernel::Sums block;
    if (shares) {
      Kernel::template multiply<Kernel::count>(reinterpret_cast<const Real*>(x + shared.first),
                                               reinterpret_cast<const Real*>(a + shared.first * group), shared.size(),
                                               false, block);
    }
    const Scaling<T> scaling = m_out.scaling;
    for (index_t i = rows.first, r = 0; i < rows.end; ++i, ++r) {
      // From this zero, a lone term of -0 keeps its sign.
      PanelRow<T> sum(m_solves ? Real(0) : -Real(0));
      if (shares) sum.take_sums(block, r);
      const auto add = [&](index_t first, index_t end) {
        for (index_t l = first; l < end; ++l) sum.add_product(a[l * group + r], PanelRow<T>(x[l]));
      };
      add(m_terms.first_col(i), shares ? shared.first : m_terms.end_col(i));
      if (shares) add(shared.end, m_terms.end_col(i));
      if (m_solves) {
        PanelRow<T> rest(result[i]);
        rest.scale(scaling.alpha);
        rest -= sum;
        is_unit() ? rest.store(result[i]) : rest.store_quotient(a[i * group + r], result[i]);
        continue;
      }
      if (is_unit()) sum += PanelRow<T>(x[i]);
      sum.scale(scaling.alpha);
      if (scaling.reads_old()) {
        PanelRow<T> old(result[i]);
        old.scale(scaling.beta);
        sum += old;
      }
      sum.store(result[i]);
    }
  }

  Operand<T> m_a;
  Matrix<const T> m_b;
  Output<T> m_out;
  bool m_solves;
  Matrix<const T> m_shape;  // which elements A has
  Matrix<const T> m_terms;  // those that multiply
};

}  // namespace

template <class Exec, class T>
PanelLeaf<Exec, T>::PanelLeaf(const Exec& exec, const Matmul<T>& matmul, Action action)
    : m_matmul(matmul), m_action(action) {
  /// A thread adds about this many terms in the time that it moves an element.
  constexpr index_t terms_per_element = 16;
  const index_t work = matmul.m() * matmul.n() * (1 + matmul.a.stored.diagonals() / terms_per_element);
  m_threads = min(host_threads(exec, work), ceil_div(matmul.n(), Panels<T>::width));
}

template <class Exec, class T>
PerOperand<index_t> PanelLeaf<Exec, T>::workspace() const {
  const Panels<T> panels(m_matmul, m_action);
  return {round_up(panels.groups() * panels.group_size(), Lease::alignment),
          m_threads * panels.rows_in_buffer() * Panels<T>::width, 0};
}

template <class Exec, class T>
void PanelLeaf<Exec, T>::run(const char* /*routine*/, const Exec& exec, const Buffers<T>& buffer) const {
  const Panels<T> panels(m_matmul, m_action);
  for_each_block("weft::blas::leaf::pack", exec, panels.groups(), panels.group_size(), {},
                 [&](Sequential /*alone*/, index_t number) { panels.pack(number, buffer.a); });
  auto* rows = reinterpret_cast<typename Panels<T>::Row*>(buffer.b);
  host_task_queue(
      "weft::blas::leaf::panels", exec, m_threads, ceil_div(m_matmul.n(), Panels<T>::width),
      [&](index_t panel, index_t thread) { panels.apply(panel, buffer.a, rows + thread * panels.rows_in_buffer()); });
}

#define WEFT_INSTANTIATE(Exec, T) template class PanelLeaf<Exec, T>;
WEFT_FOR_EACH_SCALAR(WEFT_FOR_EACH_HOST_SPACE, WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

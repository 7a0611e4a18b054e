#pragma once

// A triangle applied in place. A team takes a few columns of B down it, a strip of A's columns at a time. Each row of a
// window that starts at the strip has a thread, which keeps the row's sums in its registers.

#include <weft/detail/exec/device_teams.hpp>

#include "blas/src/device/pivot.hpp"
#include "blas/src/device/strip_loader.hpp"
#include "blas/src/generic/matmul.hpp"
#include "blas/src/generic/reversed.hpp"

namespace weft::blas::detail {

template <class T, int Height, int ColumnsForThread>
struct Windows {
  static constexpr int height = Height;
  static constexpr int columns_for_thread = ColumnsForThread;
  static constexpr int columns = team_size / Height * ColumnsForThread;
  /// Of a strip, two of which must fit in scratch.
  static constexpr int width = Height * sizeof(T) > 2048 ? 4 : 8;
  /// The halves of a team take turns to load a strip. A GPU's thread would await an earlier load with a later one.
  static constexpr int loaders = team_size / 2;

  /// Whether the window holds all the rows that a strip reaches.
  static bool fits(const Matrix<const T>& a) { return a.rows <= Height || a.diagonals() + width <= Height; }
};

/// A team for each column.
template <class T>
using TallWindows = Windows<T, team_size, 1>;
template <class T>
using WideWindows = Windows<T, 64, 4>;

template <class T, class Window, bool Solves>
class ApplyInWindows {
  static constexpr int height = Window::height;
  static constexpr int width = Window::width;
  static constexpr int columns = Window::columns;
  static constexpr int pivots_at_once = sizeof(T) == 16 ? min(height, 128) : height;
  using Loader = StripLoader<T, Window>;
  using Rows = T[columns][width + 1];

 public:
  struct Scratch {
    T strips[2][width][height + 4];
    Rows inputs[2];
    Rows sums;
    Rows results;
    Pivot<T> pivots[Solves ? pivots_at_once : 1];
  };

  explicit ApplyInWindows(const Triangular<T>& t)
      : m_t(as_lower(t)),
        m_teams_for_member(ceil_div(t.b.cols, columns)),
        m_below(static_cast<int>(min(height, m_t.a.stored.below))),
        m_is_unit(t.a.structure == Structure::UnitDiagonal) {}

  void launch(const Device& exec) const {
    launch_teams("weft::blas::leaf::windows", exec, m_t.b.stack.members * m_teams_for_member.value(), *this);
  }

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    const int rank = team.team_rank();
    const index_t member = m_teams_for_member.quotient(team.league_rank());
    const index_t left = index_t{m_teams_for_member.remainder(team.league_rank())} * columns;
    const Matrix<T> b = m_t.b.member(member).block(0, left, m_t.b.rows, min(columns, m_t.b.cols - left));
    const Operand<T> a = m_t.a.member(member);
    Scratch& scratch = team.scratch<Scratch>();
    const int half = rank / Window::loaders;
    const int in_half = rank % Window::loaders;
    Loader loader(a.stored, b, half * width, in_half, !Solves && !m_is_unit);
    Staged staged = half == 0 ? stage(scratch, half, loader) : Staged{};
    Row row{rank % height, rank / height * Window::columns_for_thread, {}, {}};
    WEFT_UNROLL
    for (T& sum : row.sums) sum = -T(0);

    int turn = 0;
    WEFT_UNROLL_BY(1)
    for (index_t top = 0; top < b.rows; top += width, turn ^= 1, row.place = (row.place - width) & (height - 1)) {
      const auto first_pivot = static_cast<int>(top & (pivots_at_once - 1));
      if (Solves && first_pivot == 0 && rank < pivots_at_once)
        scratch.pivots[rank] = Pivot<T>(top + rank < b.rows ? a.diagonal(top + rank) : T(1));
      if constexpr (Solves) row.hand_over(scratch.sums);
      team.team_barrier();

      const bool exists = row.place < b.rows - top;
      WEFT_UNROLL
      for (int j = 0; j < width; ++j) row.elements[j] = scratch.strips[turn][j][row.place];
      if (half != turn) staged = stage(scratch, half, loader);
      if constexpr (Solves) {
        if (half == turn && in_half < columns) solve(scratch, turn, in_half, first_pivot);
      } else {
        if (exists) add_terms(row, scratch.inputs[turn]);
        row.hand_over(scratch.results);
      }
      team.team_barrier();

      if (Solves && exists && row.place >= width) add_terms(row, scratch.results);
      if (half == turn && staged.output != nullptr) store(staged, scratch.results[loader.in_b.j][loader.in_b.i]);
    }
  }

 private:
  /// A thread's row of the window. When it leaves at the top, the thread takes the one that enters at the bottom.
  struct Row {
    int place;
    int first_column;
    T elements[width];
    T sums[Window::columns_for_thread];

    KOKKOS_FORCEINLINE_FUNCTION void hand_over(Rows& to) {
      if (place >= width) return;
      WEFT_UNROLL
      for (int c = 0; c < Window::columns_for_thread; ++c) to[first_column + c][place] = sums[c], sums[c] = -T(0);
    }
  };

  /// An element of B that waits for its result.
  struct Staged {
    T input;
    T* output;
  };

  /// Puts a share in scratch, and starts to load the next.
  KOKKOS_FORCEINLINE_FUNCTION Staged stage(Scratch& scratch, int buffer, Loader& loader) const {
    loader.for_each_element([&](int i, int j, const T& element) {
      scratch.strips[buffer][j][i] = conjugate_if(m_t.a.conjugated, element);
    });
    const Staged staged{loader.input, loader.output};
    if (const auto [i, j] = loader.in_b; i < width && j < columns)
      scratch.inputs[buffer][j][i] = Solves ? scaled(m_t.alpha, staged.input) : staged.input;
    loader.load_next();
    return staged;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Staged& staged, const T& result) const {
    *staged.output = Solves ? result : scaled(m_t.alpha, select(m_is_unit, result + staged.input, result));
  }

  /// It skips the structural zeros, which would make a NaN of an infinity.
  KOKKOS_FORCEINLINE_FUNCTION void add_terms(Row& row, const Rows& x) const {
    const int first = row.place - m_below;
    const int end = Solves ? width : row.place + (m_is_unit ? 0 : 1);
    WEFT_UNROLL
    for (int c = 0; c < Window::columns_for_thread; ++c) {
      T inputs[width];
      WEFT_UNROLL
      for (int j = 0; j < width; ++j) inputs[j] = x[row.first_column + c][j];
      WEFT_UNROLL
      for (int j = 0; j < width; ++j) {
        if (j >= first && j < end) add_product(row.sums[c], Solves ? -row.elements[j] : row.elements[j], inputs[j]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve(Scratch& scratch, int buffer, int column, int first_pivot) const {
    T x[width];
    const auto substitute = [&](auto divides, int below) {
      bool finite = true;
      WEFT_UNROLL
      for (int i = 0; i < width; ++i) {
        T rest = scratch.inputs[buffer][column][i] + scratch.sums[column][i];
        WEFT_UNROLL
        for (int j = 0; j < i; ++j) {
          if (i - j <= below) add_product(rest, -scratch.strips[buffer][j][i], x[j]);
        }
        constexpr bool is_slow = decltype(divides)::value;
        x[i] = scratch.pivots[first_pivot + i].template quotient<is_slow>(rest);
        if (is_slow || is_complex<T>) x[i] = select(m_is_unit, rest, x[i]);  // a finite real over 1 keeps its bits
        finite &= is_finite(x[i]);
      }
      return finite;
    };
    // A constant spares each term its test.
    if (!(m_below >= width ? substitute(std::false_type{}, width) : substitute(std::false_type{}, m_below)))
      substitute(std::true_type{}, m_below);
    WEFT_UNROLL
    for (int i = 0; i < width; ++i) scratch.results[column][i] = x[i];
  }

  Triangular<T> m_t;
  Divisor m_teams_for_member;
  int m_below;
  bool m_is_unit;
};

/// Where B is C.
template <class Window, class T>
struct WindowsLeaf {
  const Matmul<T>& matmul;
  Action action;

  PerOperand<index_t> workspace() const { return {}; }
  void run(const char* /*routine*/, const Device& exec, const Buffers<T>& /*buffer*/) const {
    const Triangular<T> t{action, matmul.alpha, matmul.a, matmul.c};
    action == Action::Solve ? ApplyInWindows<T, Window, true>(t).launch(exec)
                            : ApplyInWindows<T, Window, false>(t).launch(exec);
  }
};

}  // namespace weft::blas::detail

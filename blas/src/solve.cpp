#include <algorithm>

#include "host_columns.hpp"
#include "solve_teams.hpp"

namespace weft::blas::detail {
namespace {

/// Substitution by blocks on one host thread. It holds -x in the unknowns' place, so that ColumnPass's sums subtract.
template <class T>
class HostSolve {
 public:
  HostSolve(const Operand<T>& a, T* x) : m_a(a), m_x(x), m_forward(a.stored.above <= 0) {}

  void operator()() const {
    const index_t n = m_a.stored.rows;
    for (index_t done = 0; done < n; done += block) {
      const index_t first = m_forward ? done : greatest(0, n - done - block);
      const index_t end = m_forward ? least(n, done + block) : n - done;
      const Matrix<const T>& stored = m_a.stored;
      if (stored.runs_down_columns()) {
        solve_block(first, end);
        const ColumnPass<T, true, false> push{stored, m_a.conjugated, false, m_x, nullptr, m_x, nullptr};
        push(first, end, m_forward ? end : 0, m_forward ? n : first);
      } else {
        const ColumnPass<T, false, true> pull{stored.transposed(), false, m_a.conjugated, nullptr, m_x, nullptr, m_x};
        pull(first, end, m_forward ? 0 : end, m_forward ? first : n);
        solve_block(first, end);
      }
    }
  }

 private:
  static constexpr index_t block = ColumnPass<T, true, false>::group;

  void solve_block(index_t first, index_t end) const {
    for (index_t k = 0; k < end - first; ++k) {
      const index_t i = m_forward ? first + k : end - 1 - k;
      T sum = m_x[i];
      const index_t stop = m_forward ? i : least(end, m_a.stored.end_col(i));
      for (index_t j = m_forward ? greatest(first, m_a.stored.first_col(i)) : i + 1; j < stop; ++j) {
        add_product(sum, conjugate_if(m_a.conjugated, m_a.stored(i, j)), m_x[j]);
      }
      m_x[i] = m_a.structure == Structure::UnitDiagonal ? -sum : -sum / m_a.diagonal(i);
    }
  }

  Operand<T> m_a;
  T* m_x;
  bool m_forward;
};

}  // namespace

template <class Exec, class T>
void solve(const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x) {
  const index_t n = x.extent(0);
  if (n == 0) return;
  const Region region(region_label(routine, "blocks"));
  if constexpr (is_gpu<Exec>) {
    solve_by_teams(exec, a, x);
  } else {
    const bool strided = x.stride(0) != 1;
    const Lease lease(exec, strided ? bytes_of<T>(n) : 0);
    T* work = strided ? lease.as<T>() : x.data();
    for (index_t i = 0; strided && i < n; ++i) work[i] = x(i);
    HostSolve<T>(a, work)();
    for (index_t i = 0; i < n; ++i) x(i) = -work[i];
  }
}

#define WEFT_INSTANTIATE(Exec, T) template void solve(const char*, const Exec&, const Operand<T>&, const Vector<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

}  // namespace weft::blas::detail

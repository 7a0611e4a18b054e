// A tree of sums in doubles, whose shape only the order decides.

#include <weft/detail/exec/lease.hpp>
#include <weft/detail/exec/teams.hpp>
#include <weft/lapack/detail/generic/cholesky.hpp>
#include "blas/src/generic/instantiate.hpp"

namespace weft::lapack::detail {

constexpr index_t terms_in_sum = 32;

template <class T>
struct AddLogarithms {
  Matrix<const T> a;
  const double* terms;  // null at the first level, which reads the diagonal
  index_t count;
  double* sums;
  typename RealOf<T>::type* result;

  KOKKOS_FUNCTION void operator()(index_t number) const {
    const Span own = part_of(count, terms_in_sum, number);
    double sum = 0;
    for (index_t i = own.first; i < own.end; ++i)
      sum += terms != nullptr ? terms[i] : Kokkos::log(static_cast<double>(Kokkos::real(a(i, i))));
    if (count > terms_in_sum) {
      sums[number] = sum;
    } else {
      *result = static_cast<typename RealOf<T>::type>(2 * sum);
    }
  }
};

template <class Exec, class T>
void run_single(const char* routine, const Exec& exec, const LogDeterminant<T>& task,
                typename RealOf<T>::type* result) {
  const Matrix<const T>& a = task.a;
  const Region region(exec, routine, "generic");
  const Lease lease(exec, bytes_of<double>(2 * ceil_div(a.rows, terms_in_sum)));
  for (AddLogarithms<T> level{a, nullptr, a.rows, lease.as<double>(), result};;) {
    const index_t sums = max(1, ceil_div(level.count, terms_in_sum));
    for_each_index("weft::lapack::log_determinant", exec, sums, level, terms_in_sum);
    if (sums == 1) return;
    level = {a, level.sums, sums, level.sums + sums, result};
  }
}

#define WEFT_INSTANTIATE(Exec, T) \
  template void run_single(const char*, const Exec&, const LogDeterminant<T>&, RealOf<T>::type*);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::lapack::detail

#include <weft/blas/detail/generic/batch.hpp>
#include <weft/blas/detail/instantiate.hpp>
#include <weft/lapack/detail/generic/band_lu.hpp>
#include <weft/lapack/detail/generic/cholesky.hpp>

#ifdef WEFT_ENABLE_TUNED
#include "host/batch.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "gpu/batch_band.hpp"
#include "gpu/batch_cholesky.hpp"
#include "gpu/batch_tridiagonal.hpp"
#endif

namespace weft::lapack::detail {

template <class Exec, class T>
void require_valid_data(const char* routine, const Exec& exec, const BandSolve<T>& task, const BatchPlan& plan) {
  const Matrix<const T>& lu = task.factors.stored;
  const Stepping& stepping = plan.of_pointer[1];
  const auto pivot = [&](index_t member, index_t k) { return *moved(&task.pivots(k), stepping(member)); };
  const auto first_bad = [&](index_t member) {
    index_t k = 0;
    while (k < lu.rows && is_pivot_row(pivot(member, k), k, lu.end_row(k))) ++k;
    return k;
  };
  const index_t members = stepping.is_shared() ? 1 : plan.size;
  const index_t bad = host_find(
      "weft::check_pivots", exec, members, [&](index_t member) { return first_bad(member) != lu.rows; }, lu.rows);
  if (bad == members) return;
  const index_t k = first_bad(bad);
  Message message(routine);
  say_pivot(message, pivot(bad, k), k, lu.end_row(k), lu.rows);
  throw_fault(message);
}

}  // namespace weft::lapack::detail

#define WEFT_INSTANTIATE(Exec, T)                                            \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::Factorisation<T>)       \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::LogDeterminant<T>)      \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::Inversion<T>)           \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::GeneralTridiagonal<T>)  \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::DefiniteTridiagonal<T>) \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::BandFactorisation<T>)   \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::BandSolve<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

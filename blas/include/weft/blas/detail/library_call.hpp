#pragma once

// The boundary of a call on an instance, for one problem or for a batch. The routine describes its first problem as a
// task, on the host, and the compiled library runs that.

#include <weft/blas/detail/generic/tasks.hpp>
#include <weft/blas/detail/operands.hpp>
#include <weft/detail/base/abort.hpp>
#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/base/checks.hpp>
#include <weft/detail/base/stepping.hpp>
#include <weft/detail/exec/lease.hpp>

namespace weft::blas::detail {

/// Where each member finds its operands.
struct BatchPlan {
  static constexpr int max_pointers = 4;

  index_t size;
  Stepping of_pointer[max_pointers];
  /// Whether the members of the largest operand that they do not share are neighbours in memory.
  bool interleaves;
  void* results;
  Stepping of_results;
};

/// weft::blas and weft::lapack hold it compiled for each task and execution space.
template <class Exec, class Task>
void run_batch(const char* routine, const Exec& exec, const Task& task, const BatchPlan& plan);

/// Whether KokkosKernels was built with a vendor's library for this space.
template <class Exec>
bool has_vendor_gemm();

template <class Task>
using ResultOf = decltype(std::declval<Task>()(Sequential{}, 0, 0));

/// Stands for the View of results where a call has none, or returns its result.
struct NoResults {};

/// The first argument that a batched or an asynchronous form gives its routine.
template <class Exec, int BatchAxes, class Results = NoResults>
struct Launch {
  const char* routine;
  const Exec& exec;
  const Results* results = nullptr;
};

/// It passes through functions for kernels, but only on the host.
template <class Exec, int BatchAxes, class Results, class Scalar>
class LibraryCall : public Shapes<LibraryCall<Exec, BatchAxes, Results, Scalar>, Scalar> {
 public:
  static constexpr int batch_axes = BatchAxes;
  static constexpr bool is_in_kernel = false;

  KOKKOS_FUNCTION explicit LibraryCall(const Launch<Exec, BatchAxes, Results>& launch) : m_launch(launch) {
    KOKKOS_IF_ON_DEVICE(
        (weft::detail::abort_with("weft: inside a kernel, a routine takes a team's member or weft::seq");))
  }

  /// The first `Outputs` are written. It returns `auto`, so that it is compiled at once and gives the first error.
  template <int Outputs, class... Operands>
  auto check_operands(const Operands&... operands) {
    constexpr bool are_views = BatchAxes == 0 ? (KokkosView<Operands> && ...) : (ViewLike<Operands> && ...);
    static_assert(are_views, "weft: the operands of a BLAS routine must be Views, or in a batch also fields");
    if constexpr (are_views && std::is_same_v<Results, NoResults>) {
      require_reachable<Exec, Operands...>();
      check_all<Outputs>(operands...);
    } else if constexpr (are_views) {
      require_reachable<Exec, Results, Operands...>();
      check_all<Outputs + 1>(*m_launch.results, operands...);
    }
  }

  template <class... Operands>
  KOKKOS_FUNCTION void require([[maybe_unused]] bool holds, [[maybe_unused]] const Rule& rule,
                               [[maybe_unused]] const Operands&... operands) const {
    if constexpr ((ViewLike<Operands> && ...)) {
      KOKKOS_IF_ON_HOST(
          (if (!holds) weft::detail::refuse(m_launch.routine, rule.message(), {weft::detail::describe(operands)...});))
    }
  }

  /// Of the first member. A wrong operand gets one sentence, and gives no more errors.
  template <int Rank, class Value = Scalar, class Operand>
  KOKKOS_FUNCTION auto strided([[maybe_unused]] Operand& operand) const {
    if constexpr (detail::is_operand<Rank, BatchAxes, Value, Operand>() && ViewLike<std::remove_const_t<Operand>>) {
      Strided<ElementIn<Operand>, Rank> reduced{};
      KOKKOS_IF_ON_HOST((const auto given = first_member(operand);
                         reduced = {reinterpret_cast<ElementIn<Operand>*>(given.first), given.extents, given.strides};))
      return reduced;
    } else {
      return Strided<Value, Rank>{};
    }
  }

  /// The operands are those of the task's pointers. Where a View takes the result, what this returns means nothing.
  template <class Task, class... Operands>
  KOKKOS_FUNCTION ResultOf<Task> run([[maybe_unused]] const Task& task,
                                     [[maybe_unused]] const Operands&... operands) const {
    KOKKOS_IF_ON_HOST((
        if constexpr (BatchAxes == 0) { return run_one(task); } else { run_each(task, operands...); }))
    if constexpr (BatchAxes != 0) return ResultOf<Task>();
    KOKKOS_IF_ON_DEVICE((return ResultOf<Task>();))
  }

 private:
  template <class Operand>
  static auto first_member(const Operand& operand) {
    if constexpr (BatchAxes == 0) {
      return weft::detail::writer(operand);
    } else {
      return weft::detail::members_of(operand).first;
    }
  }

  template <int Outputs, class First, class... Others>
  void check_all(const First& first, const Others&... others) {
    if constexpr (BatchAxes != 0) m_size = extent_of(first, 0);
    check_each<Outputs>(first, first, others...);
  }

  template <int Outputs, class Sized, class First, class... Others>
  void check_each(const Sized& sized, const First& first, const Others&... others) const {
    if constexpr (BatchAxes != 0) {
      const index_t size = extent_of(first, 0);
      require(size == m_size || Outputs <= 0, "the outputs must have one batch size", sized, first);
      require(size == m_size || size == 1, "an input's batch size must be the output's, or 1", first, sized);
    }
    if constexpr (Outputs > 0) require_disjoint(m_launch.routine, first, others...);
    if constexpr (KokkosView<First> && !std::is_same_v<value_of<First>, ScalarIn<First>>) {
      require(misalignment(first.data(), alignof(Scalar)) == 0,
              "a View of std::complex must start at an address that is aligned as Kokkos::complex is", first);
    }
    if constexpr (sizeof...(Others) != 0) check_each<Outputs - 1>(sized, others...);
  }

  template <class Task>
  ResultOf<Task> run_one(const Task& task) const {
    using Result = ResultOf<Task>;
    const auto& [routine, exec, result] = m_launch;
    if constexpr (std::is_void_v<Result>) {
      run_single(routine, exec, task);
    } else if constexpr (std::is_same_v<Results, NoResults>) {
      return weft::detail::fenced_result<Result>(
          routine, exec, [&](Result* at) { run_single(m_launch.routine, m_launch.exec, task, at); });
    } else {
      static_assert(ResultView<Results, Result>,
                    "weft: the result must be a View of rank 0: of weft::index_t for info, or of the matrix's real "
                    "type for a log-determinant");
      require(result->data() != nullptr, "the result View must be allocated", *result);
      run_single(routine, exec, task, reinterpret_cast<Result*>(weft::detail::bytes_at(result->data())));
      return {};
    }
  }

  template <class Task, class... Operands>
  void run_each(const Task& task, const Operands&... operands) const {
    BatchPlan plan{m_size, {weft::detail::members_of(operands).stepping...}, false, nullptr, {}};
    const index_t sizes[] = {static_cast<index_t>(operands.size())...};
    index_t largest = 0;
    for (std::size_t k = 0; k < sizeof...(Operands); ++k) {
      if (plan.of_pointer[k].is_shared() || sizes[k] <= largest) continue;
      largest = sizes[k];
      plan.interleaves = plan.of_pointer[k].interleaves();
    }
    if constexpr (!std::is_void_v<ResultOf<Task>>) {
      static_assert(rank_of<Results> == 1 && std::is_same_v<typename Results::value_type, ResultOf<Task>>,
                    "weft: the results of a batch must have rank 1: of weft::index_t for info, or of the matrix's real "
                    "type for log-determinants");
      const auto results = weft::detail::members_of(*m_launch.results);
      plan.results = weft::detail::bytes_at(results.first.first);
      plan.of_results = results.stepping;
    }
    if (m_size != 0) detail::run_batch(m_launch.routine, m_launch.exec, task, plan);
  }

  Launch<Exec, BatchAxes, Results> m_launch;
  index_t m_size = 1;
};

}  // namespace weft::blas::detail

#pragma once

// The boundary of a batched call. The routine's form for kernels describes the first member as a task, on the host, and
// the library then runs that on each.

#include <weft/blas/detail/kernel_call.hpp>
#include <weft/detail/base/stepping.hpp>

namespace weft::blas::detail {

/// Where each member finds its operands.
struct BatchPlan {
  static constexpr int most_pointers = 4;

  index_t size;
  Stepping of_pointer[most_pointers];
  /// Whether the members of the largest operand that they do not share are neighbours in memory.
  bool interleaves;
  void* results;
  Stepping of_results;
};

/// weft::blas and weft::lapack hold it compiled for each task and execution space.
template <class Exec, class Task>
void run_batch(const char* routine, const Exec& exec, const Task& task, const BatchPlan& plan);

struct NoResults {};

template <class Exec, class Results, class Scalar>
class BatchCall : public Shapes<BatchCall<Exec, Results, Scalar>, Scalar> {
 public:
  static constexpr int batch_axes = 1;

  KOKKOS_FUNCTION explicit BatchCall(const Batch<Exec, Results>& batch) : m_batch(batch) {}

  template <int Outputs, class First, class... Others>
  void check_batch(const First& first, const Others&... others) {
    static_assert((ViewLike<First> && ... && ViewLike<Others>),
                  "weft: the operands of a batch must be Views or fields");
    require_reachable<Exec, First, Others...>();
    m_size = extent_of(first, 0);
    check_each<Outputs>(first, first, others...);
  }

  template <class... Operands>
  KOKKOS_FUNCTION void require(bool holds, const char* rule, const Operands&... operands) const {
    KOKKOS_IF_ON_HOST((weft::detail::require(holds, m_batch.routine, rule, operands...);))
  }

  /// Of the first member.
  template <int Rank, class Value = Scalar, class Operand>
  KOKKOS_FUNCTION auto strided([[maybe_unused]] const Operand& operand) const {
    static_assert(Rank != 1 || rank_of<Operand> == 2,
                  "weft: a batch of vectors or of packed matrices must have rank 2");
    static_assert(Rank != 2 || rank_of<Operand> == 3, "weft: a batch of full or band matrices must have rank 3");
    static_assert(std::is_same_v<ScalarIn<Operand>, Value>,
                  "weft: an operand does not have the value type that it must");
    using Element = const_like<typename Operand::value_type, Value>;
    Strided<Element, Rank> reduced{};
    if constexpr (rank_of<Operand> == Rank + 1) {
      KOKKOS_IF_ON_HOST((const auto given = weft::detail::members_of(operand).first;
                         reduced = {reinterpret_cast<Element*>(given.first), given.extents, given.strides};))
    }
    return reduced;
  }

  /// A result goes to the batch's View, and what this returns means nothing.
  template <class Task, class... Operands>
  KOKKOS_FUNCTION auto run([[maybe_unused]] const Task& task, [[maybe_unused]] const Operands&... operands) const {
    KOKKOS_IF_ON_HOST((launch(task, operands...);))
    return ResultOf<Task>();
  }

 private:
  template <class Task>
  using ResultOf = decltype(std::declval<Task>()(Sequential{}, 0, 0));

  template <int Outputs, class Sized, class First, class... Others>
  void check_each(const Sized& sized, const First& first, const Others&... others) const {
    const index_t size = extent_of(first, 0);
    if constexpr (Outputs > 0) {
      require(size == m_size, "the outputs must have one batch size", sized, first);
      require_disjoint(m_batch.routine, first, others...);
    } else {
      require(size == m_size || size == 1, "an input's batch size must be the output's, or 1", first, sized);
    }
    detail::require_aligned<Scalar>(m_batch.routine, first);
    if constexpr (sizeof...(Others) != 0) check_each<Outputs - 1>(sized, others...);
  }

  template <class Task, class... Operands>
  void launch(const Task& task, const Operands&... operands) const {
    BatchPlan plan{m_size, {weft::detail::members_of(operands).stepping...}, false, nullptr, {}};
    const index_t sizes[] = {static_cast<index_t>(operands.size())...};
    index_t largest = 0;
    for (std::size_t k = 0; k < sizeof...(Operands); ++k) {
      if (plan.of_pointer[k].is_shared() || sizes[k] <= largest) continue;
      largest = sizes[k];
      plan.interleaves = plan.of_pointer[k].interleaves();
    }
    if constexpr (Task::grain == Grain::Whole) {
      static_assert(rank_of<Results> == 1 && std::is_same_v<typename Results::value_type, ResultOf<Task>>,
                    "weft: the results of a batch must have rank 1: of weft::index_t for info, or of the matrix's real "
                    "type for log-determinants");
      const auto results = weft::detail::members_of(*m_batch.results);
      plan.results = weft::detail::bytes_at(results.first.first);
      plan.of_results = results.stepping;
    }
    if (m_size != 0) detail::run_batch(m_batch.routine, m_batch.exec, task, plan);
  }

  const Batch<Exec, Results>& m_batch;
  index_t m_size = 0;
};

/// It passes through functions for kernels, but only on the host.
template <class Exec, class Results = NoResults>
struct Batch {
  static_assert(Kokkos::is_execution_space_v<Exec>, "weft: the first argument must be an execution space instance");

  const char* routine;
  const Exec& exec;
  const Results* results = nullptr;

  template <int Outputs, class Scalar, class... Operands>
  KOKKOS_FUNCTION auto call([[maybe_unused]] const Operands&... operands) const {
    BatchCall<Exec, Results, Scalar> made(*this);
    if constexpr (std::is_same_v<Results, NoResults>) {
      KOKKOS_IF_ON_HOST((made.template check_batch<Outputs>(operands...);))
    } else {
      KOKKOS_IF_ON_HOST((made.template check_batch<Outputs + 1>(*results, operands...);))
    }
    return made;
  }
};

}  // namespace weft::blas::detail

#pragma once

// Describes the arrays of one operation as the library's tasks need them, and runs those tasks.

#include <weft/lapack/detail/families.hpp>

#include "linalg/slots.hpp"
#include "tables/parameters.hpp"

namespace weft::python::linalg {

/// The first member of a batch, and the way to the others.
template <class First>
struct Batch {
  First first;
  Stepping stepping;
};

/// The first axis of each array counts the members.
template <class Exec, class T>
class Job : public Shapes<Job<Exec, T>, T> {
 public:
  static constexpr const char* routine = "linalg";

  Job(const Exec& exec, const Form& form, blas::Op op) : m_exec(exec), m_form(form), m_op(op) {}

  const Exec& exec() const { return m_exec; }
  const Form& form() const { return m_form; }
  blas::Op op() const { return m_op; }
  index_t members() const { return m_members; }

  template <int Rank, class Element, class Space>
  Strided<Element, Rank> whole(const RawArray<Element, Space>& given) {
    require(given.array.rank == Rank, "an array has the wrong number of axes");
    const auto all = writer(view_of<Element, Rank, Space>(given.array));
    require(m_members < 0 || m_members == all.extent(0), "the arrays must have one batch size");
    m_members = all.extent(0);
    return all;
  }

  /// A packed matrix gets one row.
  template <class Element, class Space>
  Strided<Element, 3> slots(const RawArray<Element, Space>& a) {
    if (m_form.storage != Storage::Packed) return whole<3>(a);
    const auto ap = whole<2>(a);
    return {ap.first, {ap.extent(0), 1, ap.extent(1)}, {ap.stride(0), 0, ap.stride(1)}};
  }

  template <class Element, class Space>
  Batch<Matrix<Element>> matrix(const RawArray<Element, Space>& given) {
    const auto all = slots(given);
    const auto a = first_of(all);
    const Vector<Element> ap{a.first, {a.extent(1)}, {a.stride(1)}};
    const index_t n = a.extent(1);
    if (m_form.storage == Storage::Full) return {this->stored(InFull{}, m_form.uplo, a), stepping_of(all)};
    if (m_form.storage == Storage::Packed) return {this->stored(InPacked{}, m_form.uplo, ap), stepping_of(all)};
    return {this->band(a.extent(0) - 1 - m_form.ku, m_form.ku, a, n, n, a), stepping_of(all)};
  }

  /// As Cholesky's routines take a triangle.
  template <class Raw>
  auto lower(const Raw& a) {
    const auto [first, stepping] = matrix(a);
    return Batch<std::remove_const_t<decltype(first)>>{lapack::detail::as_lower(m_form.uplo, first), stepping};
  }

  template <class Element, class Space>
  Batch<Matrix<Element>> columns(const RawArray<Element, Space>& given, index_t order) {
    const auto all = whole<3>(given);
    const auto x = first_of(all);
    require(x.extent(0) == order, "the order of the matrix must be what the other operands need");
    return {this->full(x), stepping_of(all)};
  }

  template <class Element, class Space>
  Batch<Vector<Element>> vector(const RawArray<Element, Space>& given, index_t order) {
    const auto all = whole<2>(given);
    require(all.extent(1) == order, "the order of the matrix must be what the other operands need");
    return {{all.first, {order}, {all.stride(1)}}, stepping_of(all)};
  }

  /// The operands are those of the task's pointers.
  BatchPlan plan(const auto&... operands) const { return {m_members, {operands.stepping...}, false, nullptr, {}}; }

  template <class Task>
  void run(const Task& task, const auto&... operands) const {
    if (m_members == 1) run_single(routine, m_exec, task);
    if (m_members > 1) run_batch(routine, m_exec, task, plan(operands...));
  }

  template <class Task, class Result>
  void run_into(const Strided<Result, 1>& results, const Task& task, const auto&... operands) const {
    BatchPlan with_results = plan(operands...);
    with_results.results = results.first;
    with_results.of_results = stepping_of(results);
    if (m_members == 1) run_single(routine, m_exec, task, results.first);
    if (m_members > 1) run_batch(routine, m_exec, task, with_results);
  }

  // What `Shapes` asks for.
  template <class... Operands>
  KOKKOS_FUNCTION void require([[maybe_unused]] bool holds, [[maybe_unused]] const Rule& rule,
                               const Operands&... /*operands*/) const {
    KOKKOS_IF_ON_HOST((weft::detail::require(holds, routine, rule.text);))
  }
  template <int Rank, class Element>
  KOKKOS_FUNCTION auto strided(const Strided<Element, Rank>& operand) const {
    return operand;
  }

 private:
  template <class Element>
  static Strided<Element, 2> first_of(const Strided<Element, 3>& all) {
    return {all.first, {all.extent(1), all.extent(2)}, {all.stride(1), all.stride(2)}};
  }

  template <class Element, int Rank>
  static Stepping stepping_of(const Strided<Element, Rank>& all) {
    return {all.extent(0) == 1 ? 0 : bytes_of<Element>(all.stride(0))};
  }

  const Exec& m_exec;
  Form m_form;
  blas::Op m_op;
  index_t m_members = -1;
};

}  // namespace weft::python::linalg

// The operations of weft.linalg, each in one call and for each storage. They are private: python/weft/linalg gives them
// outputs of the right shapes, and has their rules of differentiation.

#include <weft/detail/copy/repeat.hpp>

#include "linalg/derivative.hpp"
#include "linalg/job.hpp"
#include "tables/blas.hpp"

namespace weft::python {
namespace linalg {
namespace {

using blas::Op;
using namespace lapack::detail;  // NOLINT(google-build-using-namespace): both are weft's own private names

template <class Exec, class T>
Slots<T> slots_of(Job<Exec, T>& job, Meaning meaning, const auto& out) {
  Form form = job.form();
  form.meaning = meaning;
  return {form, job.matrix(out).first.rows, job.slots(out)};
}

/// The elements that are read, as `Slots` weighs them, and zeros.
template <class Exec, class T>
Slots<T> copy_of(Job<Exec, T>& job, Meaning meaning, const auto& a, const auto& out, int factor = 1) {
  Slots<T> slots = slots_of(job, meaning, out);
  slots.from = job.slots(a);
  job.require(slots.from.extent(1) == slots.out.extent(1) && slots.from.extent(2) == slots.out.extent(2),
              "the two matrices must have one shape");
  slots.factor = factor;
  return slots;
}

/// It halves a Hermitian diagonal, which a sum over both triangles has counted twice.
template <class Exec, class T, class Space>
void weigh_in_place(Job<Exec, T>& job, const RawArray<T, Space>& a) {
  copy_of(job, job.form().meaning, RawArray<const T, Space>{a.array}, a).launch(job.exec());
}

/// `x` may be `b`.
template <class Exec, class T>
Batch<Matrix<T>> copied(Job<Exec, T>& job, const auto& b, const auto& x, index_t order) {
  const auto from = job.columns(b, order);
  const auto to = job.columns(x, order);
  job.require(from.first.cols == to.first.cols, "b and x must have one shape");
  if (from.first.data != to.first.data)
    repeat_into(job.routine, job.exec(), job.template whole<3>(b), job.template whole<3>(x));
  return to;
}

template <class T>
struct Conjugate {
  Strided<T, 3> x;

  KOKKOS_FUNCTION void operator()(index_t k) const {
    const index_t row = k / x.extent(2);
    T& element = x(row / x.extent(1), row % x.extent(1), k % x.extent(2));
    element = conjugate_if(true, element);
  }
};

template <class Exec, class T>
void keep_read(Job<Exec, T>& job, const auto& a, const auto& out) {
  const Meaning meaning = job.form().meaning;
  copy_of(job, meaning, a, out, meaning == Meaning::Hermitian ? 2 : 1).launch(job.exec());
}

/// Between a full triangle and the packed storage of the job.
template <class Exec, class T>
Job<Exec, T> in_full(const Job<Exec, T>& job) {
  return {job.exec(), {Storage::Full, Meaning::Triangular, job.form().uplo, 0}, job.op()};
}

template <class Exec, class T>
void convert(Job<Exec, T>& of_a, const auto& a, Job<Exec, T>& of_out, const auto& out) {
  const auto from = of_a.matrix(a);
  const auto to = of_out.matrix(out);
  of_a.require(from.first.rows == to.first.rows && of_a.members() == of_out.members(), "the orders must be one");
  of_a.run(Assignment<T>{from.first, to.first}, from, to);
}

template <class Exec, class T>
void pack(Job<Exec, T>& job, const auto& a, const auto& ap) {
  auto full = in_full(job);
  convert(full, a, job, ap);
}

template <class Exec, class T>
void unpack(Job<Exec, T>& job, const auto& ap, const auto& a) {
  auto full = in_full(job);
  slots_of(full, Meaning::Triangular, a).launch(job.exec());
  convert(job, ap, full, a);
}

template <class Exec, class T>
void factor(Job<Exec, T>& job, const auto& a, const auto& f, const auto& info) {
  copy_of(job, Meaning::Triangular, a, f).launch(job.exec());
  const auto l = job.lower(f);
  job.run_into(job.template whole<1>(info), Factorisation<T>{{l.first}}, l);
}

/// The job's `ku` counts the diagonals of U.
template <class Exec, class T>
void factor_lu(Job<Exec, T>& job, const auto& a, const auto& lu, const auto& pivots, const auto& info) {
  Slots<T> slots = slots_of(job, Meaning::General, lu);
  slots.from = job.slots(a);
  job.require(slots.from.extent(2) == slots.order, "the two matrices must have one order");
  slots.launch(job.exec());
  const auto band = job.matrix(lu);
  const auto rows = job.vector(pivots, slots.order);
  const index_t ku = job.form().ku - (slots.out.extent(1) - slots.from.extent(1));
  job.run_into(job.template whole<1>(info), BandFactorisation<T>{band.first, rows.first, ku}, band, rows);
}

/// With a triangle, or with the factor of a Hermitian matrix.
template <class Exec, class T>
void substitute(Job<Exec, T>& job, const auto& f, const auto& b, const auto& x) {
  const auto a = job.matrix(f);
  const auto sides = copied(job, b, x, a.first.rows);
  const auto [storage, meaning, uplo, ku] = job.form();
  const bool is_factor = meaning == Meaning::Hermitian;
  const Op op = !is_factor ? job.op() : uplo == blas::Uplo::Lower ? Op::NoTrans : Op::ConjTrans;
  const auto first = job.applied(op, a.first, meaning == Meaning::Unit ? blas::Diag::Unit : blas::Diag::NonUnit);
  job.run(Triangles<T>{{Action::Solve, T(1), first, sides.first}, is_factor}, a, sides);
}

template <class Exec, class T>
void solve_lu(Job<Exec, T>& job, const auto& lu, const auto& pivots, const auto& b, const auto& x) {
  const auto a = job.matrix(lu);
  const auto rows = job.vector(pivots, a.first.rows);
  const auto sides = copied(job, b, x, a.first.rows);
  const bool is_adjoint = job.op() != Op::NoTrans;
  job.run(BandSolve<T>{{a.first, Structure::General, is_adjoint}, rows.first, sides.first, is_adjoint}, a, rows, sides);
}

template <class Exec, class T>
void solve_tridiagonal(Job<Exec, T>& job, const auto& ab, const auto& b, const auto& x, const auto& info) {
  job.require(job.slots(ab).extent(1) == 3 && job.form().ku == 1, "a tridiagonal must have three rows");
  const auto band = job.matrix(ab);
  const Operand<T> a = job.applied(job.op(), band.first);
  const auto diagonal = [&](index_t right) {
    return Vector<const T>{&a.stored(0, right), {a.stored.rows}, {a.stored.row.step + a.stored.col.step}};
  };
  const auto sides = copied(job, b, x, a.stored.rows);
  // The elimination conjugates nothing.
  const auto conjugate_sides = [&] {
    if constexpr (is_complex<T>) {
      const index_t count = job.members() * sides.first.rows * sides.first.cols;
      if (a.conjugated) for_each_index("weft::linalg::conjugate", job.exec(), count, Conjugate<T>{job.slots(x)});
    }
  };
  conjugate_sides();
  const Vector<T> work{nullptr, {3 * a.stored.rows}, {1}};
  job.run_into(job.template whole<1>(info),
               GeneralTridiagonal<T>{diagonal(-1), diagonal(0), diagonal(1), sides.first, work}, band, band, band,
               sides);
  conjugate_sides();
}

template <class Exec, class T>
void log_determinant(Job<Exec, T>& job, const auto& f, const auto& out) {
  const auto l = job.lower(f);
  job.run_into(job.template whole<1>(out), LogDeterminant<T>{{l.first}}, l);
}

template <class Exec, class T>
void invert(Job<Exec, T>& job, const auto& f, const auto& z, const auto& info) {
  copy_of(job, Meaning::Triangular, f, z).launch(job.exec());
  const auto l = job.lower(z);
  const auto infos = job.template whole<1>(info);
  if (job.form().storage != Storage::Banded) return job.run_into(infos, Inversion<T>{{l.first}}, l);
  job.run_into(infos, BandInversion<T>{{l.first}, {nullptr, {max(0, l.first.below)}, {1}}}, l);
}

template <class Exec, class T>
void multiply(Job<Exec, T>& job, const auto& given, const auto& x, const auto& y) {
  const auto a = job.matrix(given);
  const Meaning meaning = job.form().meaning;
  const Operand<T> first =
      meaning == Meaning::Hermitian ? structured(a.first, Structure::Hermitian) : job.applied(job.op(), a.first);
  if (meaning == Meaning::Triangular) {
    const auto sides = copied(job, x, y, a.first.rows);
    return job.run(Triangles<T>{{Action::Multiply, T(1), first, sides.first}}, a, sides);
  }
  const auto in = job.columns(x, a.first.rows);
  const auto out = job.columns(y, a.first.rows);
  job.require(in.first.cols == out.first.cols, "x and y must have one shape");
  job.run(Product<T>{first, structured(in.first), {{T(1), T(0)}, out.first}}, a, in, out);
}

/// A few columns go in the same pass as what `slots` copies, and more through GEMM.
template <class Exec, class T>
void launch_with_outer(Job<Exec, T>& job, Slots<T> slots, const auto& u, const auto& v, const auto& out) {
  constexpr index_t few_columns = 4;
  const auto a = job.columns(u, slots.order);
  const auto b = job.columns(v, slots.order);
  job.require(a.first.cols == b.first.cols, "u and v must have one shape");
  if (job.form().storage == Storage::Banded || a.first.cols <= few_columns) {
    slots.u = job.template whole<3>(u);
    slots.v = job.template whole<3>(v);
    return slots.launch(job.exec());
  }
  const bool adds = slots.from.first != nullptr;
  slots.form.meaning = Meaning::Triangular;
  if (adds) slots.launch(job.exec());
  const auto c = job.matrix(out);
  const bool is_hermitian = job.form().meaning == Meaning::Hermitian;
  const Output<T> triangle{{T(1), T(adds ? 1 : 0)}, c.first, is_hermitian};
  job.run(Product<T>{structured(a.first), structured(b.first).adjoint(), triangle, is_hermitian, true}, a, b, c);
  weigh_in_place(job, out);
}

template <class Exec, class T>
void outer(Job<Exec, T>& job, const auto& u, const auto& v, const auto& out) {
  launch_with_outer(job, slots_of(job, job.form().meaning, out), u, v, out);
}

/// Adds the gradient of a log-determinant, from its `scale` and the inverse.
template <class Exec, class T>
void outer_plus(Job<Exec, T>& job, const auto& u, const auto& v, const auto& scale, const auto& z, const auto& out) {
  Slots<T> slots = copy_of(job, Meaning::Hermitian, z, out, 2);
  slots.scale = job.template whole<1>(scale);
  launch_with_outer(job, slots, u, v, out);
}

template <class Exec, class T>
void factor_derivative(Job<Exec, T>& job, const auto& f, const auto& given, const auto& out) {
  copy_of(job, Meaning::Triangular, given, out).launch(job.exec());
  const auto l = job.lower(f);
  const auto d = job.lower(out);
  job.require(l.first.rows == d.first.rows && l.first.below == d.first.below, "the two matrices must have one shape");
  const bool is_backward = job.op() != Op::NoTrans;
  differentiate(job.routine, job.exec(), FactorDerivative<T>{l.first, d.first, is_backward}, job.plan(l, d));
  if (is_backward) weigh_in_place(job, out);
}

template <class Operation>
struct WithJob {
  template <class Exec, class T, class Space>
  void operator()(const Exec& exec, Storage storage, Meaning meaning, blas::Uplo triangle, index_t above, Op applied,
                  const RawArray<const T, Space>& first, const auto&... others) const {
    Job<Exec, T> job(exec, {storage, meaning, triangle, above}, applied);
    Operation()(job, first, others...);
  }
};

template <class Operation, class... Arrays>
void add(Table& table, const char* name, Operation /*operation*/, const Arrays&... arrays) {
  const Rows<Scalars> add_row{table, "weft.linalg"};
  add_row(name, WithJob<Operation>{}, "Private.", Letter<Storage>{"storage", "FPB"}, Letter<Meaning>{"meaning", "GTUH"},
          uplo, ku, op, arrays...);
}

}  // namespace
}  // namespace linalg

#define WEFT_OPERATION(name) #name, [](auto& job, const auto&... arrays) { linalg::name(job, arrays...); }

void add_linalg(Table& table) {
  using linalg::add;
  constexpr AnyIn in{"a", 3}, f{"f", 3}, b{"b", 3}, u{"u", 3}, v{"v", 3};
  constexpr AnyOut out{"out", 3};
  constexpr OfOwnRank<Kind::Output, Typed::Index> info{"info", 1};
  add(table, WEFT_OPERATION(keep_read), in, out);
  add(table, WEFT_OPERATION(pack), in, out);
  add(table, WEFT_OPERATION(unpack), in, out);
  add(table, WEFT_OPERATION(factor), in, out, info);
  add(table, WEFT_OPERATION(factor_lu), in, out, OfOwnRank<Kind::Output, Typed::Index>{"pivots", 2}, info);
  add(table, WEFT_OPERATION(substitute), f, b, out);
  add(table, WEFT_OPERATION(solve_lu), f, OfOwnRank<Kind::Input, Typed::Index>{"pivots", 2}, b, out);
  add(table, WEFT_OPERATION(solve_tridiagonal), in, b, out, info);
  add(table, WEFT_OPERATION(log_determinant), f, OfOwnRank<Kind::Output, Typed::RealOfFirst>{"out", 1});
  add(table, WEFT_OPERATION(invert), f, out, info);
  add(table, WEFT_OPERATION(multiply), in, b, out);
  add(table, WEFT_OPERATION(outer), u, v, out);
  add(table, WEFT_OPERATION(outer_plus), u, v, OfOwnRank<Kind::Input, Typed::RealOfFirst>{"scale", 1}, in, out);
  add(table, WEFT_OPERATION(factor_derivative), f, in, out);
}

}  // namespace weft::python

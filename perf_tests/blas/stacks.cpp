// Dense problems of any order, beside the vendor's batched call and loops over its single one. The peers always have
// column-major members, one after the other, whatever weft's layout is.

#include <weft/lapack.hpp>

#include "blas/operands.hpp"
#include "blas/vendor_lapack.hpp"

namespace perf {
namespace {

using Kind = Stacked::Kind;
constexpr Uplo lower = Uplo::Lower;

template <class Exec, class T>
struct Stack {
  using View = Kokkos::View<T***, Kokkos::LayoutStride, Exec>;
  Elements<Exec, T> elements;
  View view;

  Stack(Contest& contest, index_t members, index_t rows, index_t cols,
        Stacked::Layout layout = Stacked::Layout::Columns)
      : elements(contest.memory<T>(members * rows * cols), members * rows * cols) {
    const bool interleaves = layout == Stacked::Layout::Interleaved;
    const index_t step = interleaves ? members : 1;
    const bool by_rows = layout == Stacked::Layout::Rows;
    view = View(elements.data(), Kokkos::LayoutStride(members, interleaves ? 1 : rows * cols, rows,
                                                      by_rows ? cols : step, cols, by_rows ? 1 : rows * step));
  }

  WithStep<T> member(index_t number) const {
    return {elements.data() + number * view.stride(0), static_cast<int>(view.extent(1))};
  }
};

/// A lower triangle with a dominant diagonal. Over it is its mirror, or zeros.
template <class View>
struct SetDominant {
  View a;
  bool mirrors;
  double spread;

  KOKKOS_FUNCTION void operator()(index_t k) const {
    using T = typename View::value_type;
    const auto n = static_cast<index_t>(a.extent(1)), cols = static_cast<index_t>(a.extent(2));
    const index_t i = k % n, j = k / n % cols, member = k / n / cols;
    const index_t place = mirrors && i < j ? k + (j - i) * (1 - n) : k;
    const auto part = [&](int seed) {
      return static_cast<RealOf<T>>(spread * weft::draw(weft::Uniform<double>{-1, 1}, {.seed = seed}, place));
    };
    T value(part(1));
    if constexpr (is_complex<T>) value.imag(i < j ? -part(2) : part(2));
    a(member, i, j) = spread == 1 ? value : i == j ? T(1.5) : i < j && !mirrors ? T(0) : value;
  }
};

template <class View>
struct AgreesWithPeer {
  View own;
  View of_peer;
  bool is_triangle;
  double tolerance;

  KOKKOS_FUNCTION bool operator()(index_t k) const {
    const auto n = static_cast<index_t>(own.extent(1)), cols = static_cast<index_t>(own.extent(2));
    const index_t i = k % n, j = k / n % cols, member = k / n / cols;
    return (is_triangle && i < j) || Kokkos::abs(own(member, i, j) - of_peer(member, i, j)) <= tolerance;
  }
};

template <class T>
struct PointAtMember {
  T** pointers;
  T* first;
  index_t step;
  KOKKOS_FUNCTION void operator()(index_t member) const { pointers[member] = first + member * step; }
};

/// C is the output, and starts as a copy of A or of B where the routine works in place.
template <class Exec, class T>
struct Operands {
  Stack<Exec, T> a, b, c;
};

template <class Exec, class T>
void call_weft(const Stacked& p, const Operands<Exec, T>& o, const Stack<Exec, T>& packed,
               const Kokkos::View<index_t*, Exec>& info) {
  namespace lapack = weft::lapack;
  const Exec exec;
  const auto &a = o.a.view, &b = o.b.view, &c = o.c.view;
  const auto ap = Kokkos::subview(packed.view, Kokkos::ALL, Kokkos::ALL, 0);
  if (p.members == 1) {
    const auto only = [](const auto& all) { return Kokkos::subview(all, 0, Kokkos::ALL, Kokkos::ALL); };
    const auto column = [](const auto& all) { return Kokkos::subview(all, 0, Kokkos::ALL, 0); };
    if (p.kind == Kind::Potri) return lapack::potri_async(exec, lower, only(c), Kokkos::subview(info, 0));
    if (p.kind == Kind::Pptri) return lapack::pptri_async(exec, lower, column(packed.view), Kokkos::subview(info, 0));
    if (p.columns == 1) return blas::gemv(exec, Op::NoTrans, 1, only(a), column(b), 0, column(c));
    return blas::gemm(exec, Op::NoTrans, Op::NoTrans, 1, only(a), only(b), 0, only(c));
  }
  if (p.kind == Kind::Potrf) lapack::batched::potrf(exec, lower, c, info);
  if (p.kind == Kind::Pptrf) lapack::batched::pptrf(exec, lower, ap, info);
  if (p.kind == Kind::Potri) lapack::batched::potri(exec, lower, c, info);
  if (p.kind == Kind::Potrs) lapack::batched::potrs(exec, lower, a, c);
  if (p.kind == Kind::Trsm) blas::batched::trsm(exec, Side::Left, lower, Op::NoTrans, Diag::NonUnit, 1, a, c);
  if (p.kind == Kind::Trmm) blas::batched::trmm(exec, Side::Left, lower, Op::NoTrans, Diag::NonUnit, 1, a, c);
  if (p.kind == Kind::Gemm) blas::batched::gemm(exec, Op::NoTrans, Op::NoTrans, 1, a, b, 0, c);
  if (p.kind == Kind::Hemm) blas::batched::hemm(exec, Side::Left, lower, 1, a, b, 0, c);
  if (p.kind == Kind::Herk) blas::batched::herk(exec, lower, Op::NoTrans, 1, b, 0, c);
  if (p.kind == Kind::Her2k) blas::batched::her2k(exec, lower, Op::NoTrans, 1, a, b, 0, c);
}

/// The vendor's own routine on one member.
template <class Exec, class T>
std::function<void(index_t)> single_call(Contest& contest, const Stacked& p, const Operands<Exec, T>& o) {
  const index_t n = p.order, m = p.columns;
  if (p.is_on_triangle()) {
    return [&o, call = vendor_cholesky<Exec>(contest, p.inverts(), o.c.elements.data(), static_cast<int>(n))](
               index_t k) { call(o.c.member(k).data); };
  }
  return [&p, &o, n, m](index_t k) {
    const WithStep<T> a = o.a.member(k), b = o.b.member(k), c = o.c.member(k);
    const RealOf<T> one = 1, zero = 0;
    if (p.kind == Kind::Potrs || p.kind == Kind::Trsm)
      VENDOR_BLAS(trsm, trsm, Side::Left, lower, Op::NoTrans, Diag::NonUnit, n, m, T(1), a, c);
    if (p.kind == Kind::Potrs)
      VENDOR_BLAS(trsm, trsm, Side::Left, lower, Op::ConjTrans, Diag::NonUnit, n, m, T(1), a, c);
    if constexpr (!on_gpu<Exec>) {
      if (p.kind == Kind::Trmm)
        return HOST_BLAS(trmm, trmm, Side::Left, lower, Op::NoTrans, Diag::NonUnit, n, m, T(1), a, c);
    }
    if (p.kind == Kind::Gemm && m == 1)
      return VENDOR_BLAS(gemv, gemv, Op::NoTrans, n, n, T(1), a, WithStep<T>{b.data, 1}, T(0), WithStep<T>{c.data, 1});
    if (p.kind == Kind::Gemm || p.kind == Kind::Trmm)
      VENDOR_BLAS(gemm, gemm, Op::NoTrans, Op::NoTrans, n, m, n, T(1), a, b, T(0), c);
    if (p.kind == Kind::Hemm) VENDOR_BLAS(symm, hemm, Side::Left, lower, n, m, T(1), a, b, T(0), c);
    if (p.kind == Kind::Herk) VENDOR_BLAS(syrk, herk, lower, Op::NoTrans, n, m, one, b, zero, c);
    if (p.kind == Kind::Her2k) VENDOR_BLAS(syr2k, her2k, lower, Op::NoTrans, n, m, T(1), a, b, zero, c);
  };
}

#ifdef KOKKOS_ENABLE_CUDA
/// NVIDIA has no batched inverse. Its peer solves for the inverse of L, in B, and multiplies.
template <class T>
Entrant batched_call(Contest& contest, const Stacked& p, const Operands<Kokkos::Cuda, T>& o) {
  const auto pointers_to = [&](const Stack<Kokkos::Cuda, T>& stack) {
    T** pointers = contest.memory<T*>(p.members);
    Kokkos::parallel_for(Range<Kokkos::Cuda>(0, p.members),
                         PointAtMember<T>{pointers, stack.elements.data(), static_cast<index_t>(stack.view.stride(0))});
    return reinterpret_cast<decltype(cublas_pointer(stack.elements.data()))*>(pointers);
  };
  return {
      "NVIDIA's batched call", [&p, &o, a = pointers_to(o.a), b = pointers_to(o.b), c = pointers_to(o.c),
                                infos = contest.memory<int>(p.members)] {
        const auto n = static_cast<int>(p.order), m = static_cast<int>(p.columns), count = static_cast<int>(p.members);
        const T one(1);
        const auto solve = [&](cublasOperation_t op, auto** x) {
          must_succeed(FOR_SCALAR(cublas, trsmBatched)(cublas_handle(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, op,
                                                       CUBLAS_DIAG_NON_UNIT, n, m, cublas_pointer(&one), a, n, x, n,
                                                       count));
        };
        const auto multiply = [&](cublasOperation_t op_x, const auto& x, cublasOperation_t op_y, const auto& y,
                                  T beta) {
          const auto stride = [](const auto& stack) { return static_cast<long long>(stack.view.stride(0)); };
          must_succeed(FOR_SCALAR(cublas, gemmStridedBatched)(
              cublas_handle(), op_x, op_y, n, o.c.view.extent_int(2), op_y == CUBLAS_OP_N ? n : m, cublas_pointer(&one),
              cublas_pointer(x.elements.data()), n, stride(x), cublas_pointer(y.elements.data()), n, stride(y),
              cublas_pointer(&beta), cublas_pointer(o.c.elements.data()), n, stride(o.c), count));
        };
        if (p.inverts()) return solve(CUBLAS_OP_N, b), multiply(CUBLAS_OP_C, o.b, CUBLAS_OP_N, o.b, 0);
        if (p.is_on_triangle())
          return must_succeed(
              FOR_SCALAR(cusolverDn, potrfBatched)(cusolver_handle(), CUBLAS_FILL_MODE_LOWER, n, c, n, infos, count));
        if (p.kind == Kind::Potrs && m == 1)
          return must_succeed(FOR_SCALAR(cusolverDn, potrsBatched)(cusolver_handle(), CUBLAS_FILL_MODE_LOWER, n, 1, a,
                                                                   n, c, n, infos, count));
        if (p.kind == Kind::Potrs) return solve(CUBLAS_OP_N, c), solve(CUBLAS_OP_C, c);
        if (p.kind == Kind::Trsm) return solve(CUBLAS_OP_N, c);
        if (p.kind == Kind::Herk) return multiply(CUBLAS_OP_N, o.b, CUBLAS_OP_C, o.b, 0);
        if (p.kind == Kind::Her2k)
          return multiply(CUBLAS_OP_N, o.a, CUBLAS_OP_C, o.b, 0), multiply(CUBLAS_OP_N, o.b, CUBLAS_OP_C, o.a, 1);
        multiply(CUBLAS_OP_N, o.a, CUBLAS_OP_N, o.b, 0);
      }};
}
#endif

template <class Exec, class T>
void run_stacked_as(Contest& contest, const Stacked& p) {
  using Members = Stack<Exec, T>;
  const Exec exec;
  const index_t n = p.order;
  const auto operands_in = [&](Stacked::Layout layout, bool has_inputs) {
    const index_t members = has_inputs ? p.members : 0;
    return Operands<Exec, T>{Members(contest, members, n, p.kind == Kind::Her2k ? p.columns : n, layout),
                             Members(contest, p.members > 1 || !p.inverts() ? members : 0, n, p.columns, layout),
                             Members(contest, p.members, n, p.writes_triangle() ? n : p.columns, layout)};
  };
  const Operands<Exec, T> own = operands_in(p.layout, !p.is_on_triangle()),
                          of_peer = operands_in(Stacked::Layout::Columns, true);
  const Members packed(contest, p.members, p.is_packed() ? blas::packed_size(n) : 0, 1, p.layout);
  const auto ap = Kokkos::subview(packed.view, Kokkos::ALL, Kokkos::ALL, 0);
  const Kokkos::View<index_t*, Exec> info(contest.memory<index_t>(p.members), p.members);
  const auto set = [](const Members& stack, bool mirrors, double spread) {
    Kokkos::parallel_for(Range<Exec>(0, stack.elements.size()),
                         SetDominant<typename Members::View>{stack.view, mirrors, spread});
  };
  set(of_peer.a, p.kind == Kind::Hemm, 0.5 / static_cast<double>(n));
  set(of_peer.b, false, 1);
  if (!p.is_on_triangle()) weft::copy(exec, of_peer.a.view, own.a.view), weft::copy(exec, of_peer.b.view, own.b.view);
  const auto restart = [&] {
    if (p.kind >= Kind::Gemm) return;
    for (const Members* c : {&own.c, &of_peer.c})
      weft::copy(exec, p.is_on_triangle() ? of_peer.a.view : of_peer.b.view, c->view);
    if (p.is_packed()) blas::batched::pack(exec, lower, own.c.view, ap);
    if (p.inverts() && on_gpu<Exec> && p.members > 1) {
      weft::fill(exec, of_peer.b.elements, T(0));
      weft::fill(exec,
                 Kokkos::View<T**, Kokkos::LayoutStride, Exec>(of_peer.b.elements.data(),
                                                               Kokkos::LayoutStride(p.members, n * n, n, n + 1)),
                 T(1));
    }
  };

  std::vector<Entrant> entrants{{"weft", [&] { call_weft(p, own, packed, info); }}};
  const auto single = single_call(contest, p, of_peer);
  /// With more, a loop of calls that each take the whole machine has no chance.
  constexpr index_t max_looped = 64;
  if (p.members <= max_looped || !has_vendor<Exec>) {
    entrants.push_back(vendor_entrant<Exec>([&] {
      for (index_t k = 0; k < p.members; ++k) single(k);
    }));
    if (on_gpu<Exec> && p.is_on_triangle()) entrants.back().name = "cuSOLVER";
    if (p.members > 1) entrants.back().name += " in turn";
  }
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (on_gpu<Exec>) {
    if (p.members > 1) entrants.push_back(batched_call(contest, p, of_peer));
  }
#endif
  if constexpr (!on_gpu<Exec>) {
    if (p.members > 1)
      entrants.push_back(kokkos_loop<Exec>("a parallel loop over OpenBLAS", p.members, [&](index_t k) { single(k); }));
  }
  if (p.members > 4 * max_looped) contest.rule_out("loop");
  if (n > 128) contest.rule_out("one kernel"), contest.rule_out("generic");
  contest.run(contest.backend().copy, 0, entrants, restart);

  if (p.is_packed()) blas::batched::unpack(exec, lower, ap, own.c.view);
  entrants.back().call();
  const double size = p.kind == Kind::Herk ? static_cast<double>(p.columns) : 1;
  const double tolerance =
      16 * std::sqrt(static_cast<double>(n + p.columns)) * size * std::numeric_limits<RealOf<T>>::epsilon();
  contest.check(holds_for_all<Exec>(
      own.c.elements.size(),
      AgreesWithPeer<typename Members::View>{own.c.view, of_peer.c.view, p.writes_triangle(), tolerance}));
}

}  // namespace

void run_stacked(Contest& contest, const Stacked& problem) {
  with_types(contest.backend(), problem.scalar, [&]<class Exec, class T>(const Exec& /*exec*/, T /*scalar*/) {
    run_stacked_as<Exec, T>(contest, problem);
  });
}

}  // namespace perf

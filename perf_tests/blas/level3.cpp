#include <benchmark/benchmark.h>

#include <iostream>
#include <map>

#include "blas/operands.hpp"

namespace perf {

/// On the leading blocks of three matrices of order `largest`, each as often as gives the largest one's work.
template <class Exec, class T>
void run_gemm(Contest& contest, index_t largest) {
  const auto square = [&](int seed) {
    return Placed<Exec, T>(contest, largest, largest).randomized(seed).column_major(contest);
  };
  const WithStep<T> a = square(1);
  const WithStep<T> b = square(2);
  const WithStep<T> c = square(3);
  std::vector<Entrant> entrants;
  for (const index_t terms : {largest, largest / 4}) {
    for (const auto& [name, ops] : std::map<std::string, std::pair<Op, Op>>{
             {"NN", {Op::NoTrans, Op::NoTrans}}, {"NT", {Op::NoTrans, Op::Trans}}, {"TN", {Op::Trans, Op::NoTrans}}}) {
      entrants.push_back(vendor_entrant<Exec>([=, op_a = ops.first, op_b = ops.second] {
        for (index_t done = 0; done < largest; done += terms) {
          const WithStep<T> of_a{a.data + done * (op_a == Op::NoTrans ? largest : 1), a.step};
          const WithStep<T> of_b{b.data + done * (op_b == Op::NoTrans ? 1 : largest), b.step};
          VENDOR_BLAS(gemm, gemm, op_a, op_b, largest, largest, terms, T(1), of_a, of_b, T(done == 0 ? 0 : 1), c);
        }
      }));
      entrants.back().name += ' ' + name + ", k " + count_text(terms);
    }
  }
  if constexpr (!has_vendor<Exec>) {
    const auto view = [=](const WithStep<T>& x) { return Kokkos::View<T**, Left, Exec>(x.data, largest, largest); };
    entrants = {{"weft", [=] { blas::gemm(Exec(), Op::NoTrans, Op::NoTrans, 1, view(a), view(b), 0, view(c)); }}};
  }
  const double flops = Level3{Level3::Kind::Symm, largest, largest, Scalar(test::scalar_number<T>)}.flops();
  contest.run({}, flops, entrants, rest_before<Exec>(flops));
  entrants[0].call();
  contest.check(holds_for_all<Exec>(
      largest, KOKKOS_LAMBDA(index_t i) {
        T sum = 0;
        for (index_t l = 0; l < largest; ++l) sum += a.data[i + l * largest] * b.data[l];
        return Kokkos::abs(sum - c.data[i]) < 1e-2;
      }));
}

const Ceiling& gemm_ceiling(const Backend& backend, Scalar scalar) {
  static std::map<std::pair<bool, Scalar>, Ceiling> ceilings;
  Ceiling& ceiling = ceilings[{backend.is_gpu, scalar}];
  if (ceiling.rate) return ceiling;
  const index_t n = backend.fitted_order(8192, 1024, 3 * size_of(scalar));
  return ceiling =
             add_ceiling(backend, "ceiling: gemm" + suffix_of(scalar), count_text(n), "GFLOP/s", [=](Contest& contest) {
               with_types(contest.backend(), scalar,
                          [&]<class Exec, class T>(const Exec&, T) { run_gemm<Exec, T>(contest, n); });
             });
}

template <class Exec, class T>
void call_weft(const Level3& p, const Placed<Exec, T>& square, const Placed<Exec, T>& first,
               const Placed<Exec, T>& second, RealOf<T> alpha, RealOf<T> beta) {
  const Exec exec;
  const Side side = p.is_tall ? Side::Left : Side::Right;
  const Op op = p.is_tall ? Op::NoTrans : p.hermitian ? Op::ConjTrans : Op::Trans;
  const auto& [s, a, b] = std::tie(square.view, first.view, second.view);
  switch (p.kind) {
    case Level3::Kind::Symm:
      return p.hermitian ? blas::hemm(exec, side, p.uplo, alpha, s, a, beta, b)
                         : blas::symm(exec, side, p.uplo, alpha, s, a, beta, b);
    case Level3::Kind::RankK:
      return p.hermitian ? blas::herk(exec, p.uplo, op, alpha, a, beta, s)
                         : blas::syrk(exec, p.uplo, op, alpha, a, beta, s);
    case Level3::Kind::Rank2K:
      return p.hermitian ? blas::her2k(exec, p.uplo, op, alpha, a, b, beta, s)
                         : blas::syr2k(exec, p.uplo, op, alpha, a, b, beta, s);
  }
}

template <class Exec, class T>
void call_vendor(const Level3& p, const WithStep<T>& s, const WithStep<T>& a, const WithStep<T>& b, RealOf<T> alpha,
                 RealOf<T> beta) {
  const Side side = p.is_tall ? Side::Left : Side::Right;
  const Op op = p.is_tall ? Op::NoTrans : p.hermitian ? Op::ConjTrans : Op::Trans;
  const index_t rows = p.is_tall ? p.order : p.other;
  const index_t cols = p.is_tall ? p.other : p.order;
  switch (p.kind) {
    case Level3::Kind::Symm:
      return p.hermitian ? VENDOR_BLAS(symm, hemm, side, p.uplo, rows, cols, T(alpha), s, a, T(beta), b)
                         : VENDOR_BLAS(symm, symm, side, p.uplo, rows, cols, T(alpha), s, a, T(beta), b);
    case Level3::Kind::RankK:
      return p.hermitian ? VENDOR_BLAS(syrk, herk, p.uplo, op, p.order, p.other, alpha, a, beta, s)
                         : VENDOR_BLAS(syrk, syrk, p.uplo, op, p.order, p.other, T(alpha), a, T(beta), s);
    case Level3::Kind::Rank2K:
      return p.hermitian ? VENDOR_BLAS(syr2k, her2k, p.uplo, op, p.order, p.other, T(alpha), a, b, beta, s)
                         : VENDOR_BLAS(syr2k, syr2k, p.uplo, op, p.order, p.other, T(alpha), a, b, T(beta), s);
  }
}

template <class Exec, class T>
void run_level3_as(Contest& contest, const Level3& p, const Ceiling& ceiling, double work) {
  using Matrix = Placed<Exec, T>;
  const auto oblong = [&](const Placing& placing) {
    return p.is_tall ? Matrix(contest, p.order, p.other, placing) : Matrix(contest, p.other, p.order, placing);
  };
  const Matrix square = Matrix(contest, p.order, p.order, p.square).randomized(1);
  const Matrix first = oblong(p.first).randomized(2);
  const Matrix second = p.kind == Level3::Kind::RankK ? first : oblong(p.second).randomized(3);
  const Matrix& out = p.kind == Level3::Kind::Symm ? second : square;
  const RealOf<T> alpha = 0.75;
  const auto beta = static_cast<RealOf<T>>(p.beta);

  // For a row-major output the vendor gets the transposed problem.
  const bool turned = out.row_major;
  Level3 of_vendor = p;
  of_vendor.is_tall = p.is_tall != turned;
  of_vendor.uplo = (p.uplo == Uplo::Lower) != turned ? Uplo::Lower : Uplo::Upper;
  const WithStep<T> s = square.column_major(contest, turned);
  const WithStep<T> a = first.column_major(contest, turned);
  const WithStep<T> b = p.kind == Level3::Kind::RankK ? a : second.column_major(contest, turned);

  if (!blas::detail::has_vendor_gemm<Exec>()) contest.remark("KokkosKernels has no vendor GEMM");
  std::vector<Entrant> entrants{{"weft", [&] { call_weft(p, square, first, second, alpha, beta); }}};
  if (p.kind == Level3::Kind::Symm) {
    // This peer may overwrite the other triangle, which weft may not. Its result is not checked, so it never
    // conjugates.
    const Matrix whole = Matrix(contest, p.order, p.order).randomized(1);
    entrants.push_back(vendor_entrant<Exec>([&, whole, full = whole.column_major(contest)] {
      blas::symmetrize(Exec(), of_vendor.uplo, whole.view);
      const index_t rows = of_vendor.is_tall ? p.order : p.other;
      VENDOR_BLAS(gemm, gemm, Op::NoTrans, Op::NoTrans, rows, p.order + p.other - rows, p.order, T(alpha),
                  of_vendor.is_tall ? full : a, of_vendor.is_tall ? a : full, T(beta), b);
    }));
    entrants.back().name = "a mirror and GEMM";
  }
  entrants.push_back(vendor_entrant<Exec>([&] { call_vendor<Exec>(of_vendor, s, a, b, alpha, beta); }));
  run_and_compare<Exec, T>(contest, ceiling, work, entrants, out.elements,
                           p.kind == Level3::Kind::Symm ? p.order : 2 * p.other, rest_before<Exec>(p.flops()));
}

void run_level3(Contest& contest, const Level3& problem, const Ceiling& ceiling, double work) {
  with_types(contest.backend(), problem.scalar, [&]<class Exec, class T>(const Exec& /*exec*/, T /*scalar*/) {
    run_level3_as<Exec, T>(contest, problem, ceiling, work);
  });
}

void describe_host_blas() {
  const std::string host_blas = std::string(openblas_get_config()) + ", " + std::to_string(host_blas_threads) +
                                " threads" +
                                (openblas_get_parallel() == OPENBLAS_OPENMP ? " of OpenMP's" : " of its own");
  std::cout << "Host BLAS: " << host_blas << '\n';
  benchmark::AddCustomContext("Host BLAS", host_blas);
  if (host_blas_threads < Host().concurrency()) {
    std::cout << "It has fewer threads than Kokkos, so its rows flatter weft. Run with OMP_PROC_BIND=false.\n";
  }
}

}  // namespace perf

// Large products on normal data, back to back, beside the vendor's GEMM in native arithmetic.

#include "blas/operands.hpp"

namespace perf {
namespace {

enum class Large { Symm, FailingSymm, Syrk, Trsm, Gemm, Spmm, Syr2k, Trmm };
constexpr const char* names_of_large[] = {"symm", "symm, failing the guard", "syrk", "trsm", "gemm", "spmm", "syr2k",
                                          "trmm"};

template <class Exec, class T>
void run_large_as(Contest& contest, Large routine, index_t n) {
  using Matrix = Placed<Exec, T>;
  using Real = RealOf<T>;
  const Exec exec;
  const auto normal = [&](int seed, double deviation) {
    const Matrix x(contest, n, n);
    const Elements<Exec, Real> parts(reinterpret_cast<Real*>(x.elements.data()), n * n * (is_complex<T> ? 2 : 1));
    weft::fill_random(exec, parts, weft::Normal<Real>{0, static_cast<Real>(deviation)}, {.seed = seed});
    return x;
  };
  const bool solves = routine == Large::Trsm;
  const Matrix a = normal(1, solves ? 1 / static_cast<double>(n) : 0.5);
  const Matrix b = normal(2, 0.5);
  const Matrix c = normal(3, 0.5);
  // A dominant term in each column of B, which meets only tiny ones of A.
  if (routine == Large::FailingSymm) {
    weft::fill(exec, Kokkos::subview(a.view, Kokkos::ALL, 0), T(1e-9F));
    weft::fill(exec, Kokkos::subview(b.view, 0, Kokkos::ALL), T(1e9F));
  }
  const Elements<Exec, T> packed(a.elements.data(), blas::packed_size(n));

  constexpr Side left = Side::Left;
  constexpr Uplo lower = Uplo::Lower;
  constexpr Op plain = Op::NoTrans;
  const auto call = [&] {
    if (routine == Large::Symm || routine == Large::FailingSymm)
      blas::hemm(exec, left, lower, 1, a.view, b.view, 0, c.view);
    if (routine == Large::Spmm) blas::hpmm(exec, left, lower, 1, packed, b.view, 0, c.view);
    if (routine == Large::Gemm) blas::gemm(exec, plain, plain, 1, a.view, b.view, 0, c.view);
    if (routine == Large::Syrk) blas::herk(exec, lower, plain, 1, a.view, 0, c.view);
    if (routine == Large::Syr2k) blas::her2k(exec, lower, plain, 1, a.view, b.view, 0, c.view);
    if (routine == Large::Trmm) blas::trmm(exec, left, lower, plain, Diag::NonUnit, 1, a.view, c.view);
    if (solves) blas::trsm(exec, left, lower, plain, Diag::Unit, 1, a.view, c.view);
  };
  const Entrant native{"weft, native", [&] {
                         blas::set_arithmetic(blas::Arithmetic::Native);
                         call();
                         blas::set_arithmetic(blas::Arithmetic::Fastest);
                       }};
  const bool needs_half = solves || routine == Large::Trmm || routine == Large::Syrk;
  Entrant gemm = vendor_entrant<Exec>([&] {
    VENDOR_BLAS(gemm, gemm, plain, plain, n, n, n, T(1), a.column_major(contest), b.column_major(contest), T(0),
                c.column_major(contest));
  });
  gemm.name += " GEMM";
  gemm.share_of_work = needs_half ? 2 : 1;

  const Matrix start = normal(3, 0.5);
  const auto restart = [&] { weft::copy(exec, start.elements, c.elements); };
  const double flops = (is_complex<T> ? 8 : 2) * std::pow(static_cast<double>(n), 3) / gemm.share_of_work;
  contest.run(gemm_ceiling(contest.backend(), Scalar(test::scalar_number<T>)), flops,
              {{"weft", call}, routine == Large::FailingSymm ? native : gemm}, restart);
  const Matrix of_weft(contest, n, n);
  weft::copy(exec, c.elements, of_weft.elements);
  restart();
  native.call();
  contest.check(agree<Exec, T>(of_weft.elements, c.elements, 2 * n));
}

}  // namespace

void add_split_products(const Backend& on) {
  for (const Scalar scalar : {Scalar::Float, Scalar::Double, Scalar::ComplexFloat, Scalar::ComplexDouble}) {
    gemm_ceiling(on, scalar);
    for (const auto& [order, last] :
         {std::pair{4096, Large::Trsm}, {5003, Large::Symm}, {8192, Large::Trmm}, {15'001, Large::Trsm}}) {
      if (on.fitted_order(order, 0, 5 * size_of(scalar)) < order) continue;
      for (int number = 0; number <= static_cast<int>(last); ++number) {
        add_contest(on, std::string("split ") + names_of_large[number] + suffix_of(scalar), count_text(order), "Left",
                    [number, scalar, n = order](Contest& contest) {
                      with_types(contest.backend(), scalar, [&]<class Exec, class T>(const Exec& /*exec*/, T /*any*/) {
                        if constexpr (on_gpu<Exec>) run_large_as<Exec, T>(contest, Large(number), n);
                      });
                    });
      }
    }
  }
}

}  // namespace perf

#include <chrono>
#include <thread>

#include "vendor_blas.hpp"

namespace perf {

template <class T>
double flops(index_t multiplications) {
  return (is_complex<T> ? 8.0 : 2.0) * static_cast<double>(multiplications);
}

/// Back-to-back GEMMs drive a GPU into its power limit, and then a call's time depends on what ran before it. A rest of
/// three times the length of a call, at the rate of a fast card, keeps the clock steady.
template <class Exec>
std::function<void()> rest_before(double work) {
  const std::chrono::duration<double> rest(on_gpu<Exec> && !sustained_run ? 3 * work / 60e12 : 0);
  return [rest] { std::this_thread::sleep_for(rest > std::chrono::milliseconds(1) ? rest : 0 * rest); };
}

template <class Exec, class T>
void run_gemm(Contest& contest, index_t n) {
  const auto a = random_elements<Exec, T>(n * n, 1);
  const auto b = random_elements<Exec, T>(n * n, 2);
  const auto c = random_elements<Exec, T>(n * n, 3);
  const auto full = [&](const auto& elements) { return WithStep<T>{elements.data(), static_cast<int>(n)}; };
  const auto gemm = [&] {
    VENDOR_BLAS(gemm, gemm, Op::NoTrans, Op::NoTrans, n, n, n, T(1), full(a), full(b), T(0), full(c));
  };
  contest.run({}, flops<T>(n * n * n), std::vector<Entrant>(1, vendor_entrant<Exec>(gemm)),
              rest_before<Exec>(flops<T>(n * n * n)));
  contest.check(holds_for_all<Exec>(
      n, KOKKOS_LAMBDA(index_t i) {
        T sum = 0;
        for (index_t l = 0; l < n; ++l) sum += a(i + l * n) * b(l);
        return Kokkos::abs(sum - c(i)) < 1e-2;
      }));
}

template <class Exec, class T>
const Ceiling& gemm_ceiling() {
  static const Ceiling ceiling = [] {
    const index_t n = backend<Exec>().fitted_order(4096, 1024, 3 * sizeof(T));
    return add_ceiling(backend<Exec>(), "ceiling: gemm" + scalar_name<T>(), count_text(n), "GFLOP/s",
                       [=](Contest& contest) { run_gemm<Exec, T>(contest, n); });
  }();
  return ceiling;
}

template <class Exec>
void remark_on_gemm(Contest& contest) {
  if (!blas::detail::has_vendor_gemm<Exec>()) contest.remark("KokkosKernels has no vendor GEMM");
}

struct Symm {
  index_t m;
  index_t n;
  Side side = Side::Left;
  Uplo uplo = Uplo::Lower;
  bool a_row_major = false;
  bool rest_row_major = false;
};

template <class Exec, class T>
void run_symm(Contest& contest, const Symm& p) {
  const index_t order = p.side == Side::Left ? p.m : p.n;
  const auto a = random_elements<Exec, T>(order * order, 1);
  const auto b = random_elements<Exec, T>(p.m * p.n, 2);
  const auto c = random_elements<Exec, T>(p.m * p.n, 3);
  const T alpha = 0.75;
  const T beta = 0;
  const auto call_weft = [&] {
    blas::hemm(Exec(), p.side, p.uplo, alpha, as_matrix<Exec, T>(a, order, order, p.a_row_major),
               as_matrix<Exec, T>(b, p.m, p.n, p.rest_row_major), beta,
               as_matrix<Exec, T>(c, p.m, p.n, p.rest_row_major));
  };
  // The same product, in the terms of a library that knows only column-major storage.
  const Uplo uplo = (p.uplo == Uplo::Lower) != p.a_row_major ? Uplo::Lower : Uplo::Upper;
  const Side side = (p.side == Side::Left) != p.rest_row_major ? Side::Left : Side::Right;
  const index_t rows = p.rest_row_major ? p.n : p.m;
  const auto with_step = [](const auto& elements, index_t step) {
    return WithStep<T>{elements.data(), static_cast<int>(step)};
  };
  const auto call_vendor = [&] {
    VENDOR_BLAS(symm, hemm, side, uplo, rows, p.m * p.n / rows, alpha, with_step(a, order), with_step(b, rows), beta,
                with_step(c, rows));
  };
  remark_on_gemm<Exec>(contest);
  const bool thin = p.m * p.n / order <= 4;
  run_and_compare<Exec, T>(
      contest, thin ? backend<Exec>().copy : gemm_ceiling<Exec, T>(),
      thin ? static_cast<double>((blas::packed_size(order) + 2 * p.m * p.n) * sizeof(T)) : flops<T>(order * p.m * p.n),
      {{"weft", call_weft}, vendor_entrant<Exec>(call_vendor)}, c, order,
      rest_before<Exec>(flops<T>(order * p.m * p.n)));
}

template <class Exec, class T = double>
void add_symm(const Symm& p, const std::string& suffix = "") {
  gemm_ceiling<Exec, T>();
  const std::string variant = std::string(p.side == Side::Left ? "AB " : "BA ") +
                              (p.uplo == Uplo::Lower ? "lower " : "upper ") +
                              (p.a_row_major != p.rest_row_major ? (p.a_row_major ? "A Right" : "A Left")
                               : p.a_row_major                   ? "Right"
                                                                 : "Left");
  add_contest(backend<Exec>(), (is_complex<T> ? "hemm" : "symm") + scalar_name<T>() + suffix,
              count_text(p.m) + " x " + count_text(p.n), variant,
              [=](Contest& contest) { run_symm<Exec, T>(contest, p); });
}

template <class Exec, class T>
void run_rank_k(Contest& contest, index_t n, bool two, Uplo uplo, Op op) {
  const auto a = random_elements<Exec, T>(n * n, 1);
  const auto b = random_elements<Exec, T>(n * n, 2);
  const auto c = random_elements<Exec, T>(n * n, 3);
  const RealOf<T> alpha = 0.75;
  const RealOf<T> beta = 0;
  const auto view = [&](const auto& elements) { return as_matrix<Exec, T>(elements, n, n); };
  const auto full = [&](const auto& elements) { return WithStep<T>{elements.data(), static_cast<int>(n)}; };
  const auto call_weft = [&] {
    two ? blas::her2k(Exec(), uplo, op, alpha, view(a), view(b), beta, view(c))
        : blas::herk(Exec(), uplo, op, alpha, view(a), beta, view(c));
  };
  const auto call_vendor = [&] {
    two ? VENDOR_BLAS(syr2k, her2k, uplo, op, n, n, T(alpha), full(a), full(b), beta, full(c))
        : VENDOR_BLAS(syrk, herk, uplo, op, n, n, alpha, full(a), beta, full(c));
  };
  remark_on_gemm<Exec>(contest);
  run_and_compare<Exec, T>(contest, gemm_ceiling<Exec, T>(), flops<T>(blas::packed_size(n) * n * (two ? 2 : 1)),
                           {{"weft", call_weft}, vendor_entrant<Exec>(call_vendor)}, c, 2 * n,
                           rest_before<Exec>(flops<T>(n * n * n)));
}

template <class Exec, class T>
void add_rank_k(index_t n) {
  gemm_ceiling<Exec, T>();
  for (const bool two : {false, true}) {
    const std::string kernel = std::string(is_complex<T> ? "her" : "syr") + (two ? "2k" : "k") + scalar_name<T>();
    add_contest(backend<Exec>(), kernel, count_text(n), "lower N Left",
                [=](Contest& contest) { run_rank_k<Exec, T>(contest, n, two, Uplo::Lower, Op::NoTrans); });
    if (!on_gpu<Exec> && !large_run) continue;
    add_contest(backend<Exec>(), kernel, count_text(n), "upper T Left",
                [=](Contest& contest) { run_rank_k<Exec, T>(contest, n, two, Uplo::Upper, Op::ConjTrans); });
  }
}

template <class Exec>
void add_symm_grid(index_t largest) {
  for (const Side side : {Side::Left, Side::Right}) {
    for (const index_t order : {64, 255, 1024, 2049, 4096, 16384}) {
      for (const index_t other : {64, 255, 1024, 4097, 16384}) {
        if (std::max(order, other) > largest) continue;
        add_symm<Exec>(side == Side::Left ? Symm{order, other, side} : Symm{other, order, side}, " grid");
      }
    }
  }
}

void add_level3() {
  on_each_backend([]<class Exec>(const Exec& /*exec*/) {
    const index_t n = backend<Exec>().fitted_order(4096, 1024, 512);
    for (const index_t order : {n, 2 * n}) {
      for (const Side side : {Side::Left, Side::Right}) {
        for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
          if (on_gpu<Exec> || order == n) add_symm<Exec>({order, order, side, uplo});
        }
      }
    }
    add_symm<Exec>({n, n, Side::Left, Uplo::Lower, true, true});
    add_symm<Exec>({n, n, Side::Left, Uplo::Lower, true, false});
    add_symm<Exec>({n, n, Side::Left, Uplo::Lower, false, true});
    for (const index_t columns : {1, 2, 4}) {
      add_symm<Exec>({4 * n, columns});
      add_symm<Exec>({columns, 4 * n, Side::Right});
    }
    add_symm<Exec, float>({n / 4, n / 4});
    add_symm<Exec, float>({n, n});
    add_symm<Exec, ComplexDouble>({n, n});
    add_rank_k<Exec, double>(n);
    add_rank_k<Exec, ComplexDouble>(n);
    if (full_run) add_symm_grid<Exec>(on_gpu<Exec> ? 4 * n : n);
  });
}

}  // namespace perf

#include <benchmark/benchmark.h>

#include <iostream>

#include "vendor_blas.hpp"

namespace perf {

enum class Kind { Triangular, Solve, Symmetric, General, RankOne, RankTwo };
enum class Storage { Full, Packed, Band };

struct Routine {
  const char* name;
  const char* complex_name;
  Kind kind;
  Storage storage;
};

constexpr Routine trmv{"trmv", "trmv", Kind::Triangular, Storage::Full};
constexpr Routine tpmv{"tpmv", "tpmv", Kind::Triangular, Storage::Packed};
constexpr Routine tbmv{"tbmv", "tbmv", Kind::Triangular, Storage::Band};
constexpr Routine trsv{"trsv", "trsv", Kind::Solve, Storage::Full};
constexpr Routine tpsv{"tpsv", "tpsv", Kind::Solve, Storage::Packed};
constexpr Routine tbsv{"tbsv", "tbsv", Kind::Solve, Storage::Band};
constexpr Routine symv{"symv", "hemv", Kind::Symmetric, Storage::Full};
constexpr Routine spmv{"spmv", "hpmv", Kind::Symmetric, Storage::Packed};
constexpr Routine sbmv{"sbmv", "hbmv", Kind::Symmetric, Storage::Band};
constexpr Routine gbmv{"gbmv", "gbmv", Kind::General, Storage::Band};
constexpr Routine spr{"spr", "hpr", Kind::RankOne, Storage::Packed};
constexpr Routine spr2{"spr2", "hpr2", Kind::RankTwo, Storage::Packed};

struct Problem {
  Routine routine;
  index_t n;
  index_t k;  ///< the diagonals on one side of a band
  Uplo uplo = Uplo::Lower;
  Op op = Op::NoTrans;
  bool row_major = false;

  KOKKOS_FUNCTION bool is(Kind kind) const { return routine.kind == kind; }
  bool is(Kind kind, Storage storage) const { return is(kind) && routine.storage == storage; }
  bool is_band() const { return routine.storage == Storage::Band; }
  bool is_update() const { return is(Kind::RankOne) || is(Kind::RankTwo); }
  bool has_op() const { return !is_update() && !is(Kind::Symmetric); }
  KOKKOS_FUNCTION index_t above() const { return is(Kind::General) || uplo == Uplo::Upper ? k : 0; }
  KOKKOS_FUNCTION index_t below() const { return is(Kind::General) || uplo == Uplo::Lower ? k : 0; }
  index_t stored_rows() const { return is_band() ? below() + above() + 1 : n; }
  index_t needed_elements() const { return is_band() ? stored_rows() * n : blas::packed_size(n); }
};

template <class Exec, class T>
struct Operands {
  Problem p;
  Elements<Exec, T> a;
  Elements<Exec, T> x;
  Elements<Exec, T> y;  ///< the output, unless the matrix is
  T alpha = 0.75;
  T beta = 0;

  auto matrix() const { return as_matrix<Exec, T>(a, p.stored_rows(), p.n, p.row_major); }

  void call_weft() const {
    const Exec exec;
    const auto& [routine, n, k, uplo, op, row_major] = p;
    constexpr Diag diag = Diag::NonUnit;
    if (p.is(Kind::Triangular, Storage::Full)) blas::trmv(exec, uplo, op, diag, matrix(), y);
    if (p.is(Kind::Triangular, Storage::Packed)) blas::tpmv(exec, uplo, op, diag, a, y);
    if (p.is(Kind::Triangular, Storage::Band)) blas::tbmv(exec, uplo, op, diag, k, matrix(), y);
    if (p.is(Kind::Solve, Storage::Full)) blas::trsv(exec, uplo, op, diag, matrix(), y);
    if (p.is(Kind::Solve, Storage::Packed)) blas::tpsv(exec, uplo, op, diag, a, y);
    if (p.is(Kind::Solve, Storage::Band)) blas::tbsv(exec, uplo, op, diag, k, matrix(), y);
    if (p.is(Kind::Symmetric, Storage::Full)) blas::hemv(exec, uplo, alpha, matrix(), x, beta, y);
    if (p.is(Kind::Symmetric, Storage::Packed)) blas::hpmv(exec, uplo, alpha, a, x, beta, y);
    if (p.is(Kind::Symmetric, Storage::Band)) blas::hbmv(exec, uplo, k, alpha, matrix(), x, beta, y);
    if (p.is(Kind::General)) blas::gbmv(exec, op, k, k, alpha, matrix(), x, beta, y);
    if (p.is(Kind::RankOne)) blas::hpr(exec, uplo, Kokkos::real(alpha), x, a);
    if (p.is(Kind::RankTwo)) blas::hpr2(exec, uplo, alpha, x, y, a);
  }

  void call_vendor() const {
    const auto& [routine, n, k, uplo, op, row_major] = p;
    constexpr Diag diag = Diag::NonUnit;
    const WithStep<T> full{a.data(), static_cast<int>(p.stored_rows())};
    const WithStep<T> in{x.data(), 1};
    const WithStep<T> out{y.data(), 1};
    if (p.is(Kind::Triangular, Storage::Full)) VENDOR_BLAS(trmv, trmv, uplo, op, diag, n, full, out);
    if (p.is(Kind::Triangular, Storage::Packed)) VENDOR_BLAS(tpmv, tpmv, uplo, op, diag, n, a.data(), out);
    if (p.is(Kind::Triangular, Storage::Band)) VENDOR_BLAS(tbmv, tbmv, uplo, op, diag, n, k, full, out);
    if (p.is(Kind::Solve, Storage::Full)) VENDOR_BLAS(trsv, trsv, uplo, op, diag, n, full, out);
    if (p.is(Kind::Solve, Storage::Packed)) VENDOR_BLAS(tpsv, tpsv, uplo, op, diag, n, a.data(), out);
    if (p.is(Kind::Solve, Storage::Band)) VENDOR_BLAS(tbsv, tbsv, uplo, op, diag, n, k, full, out);
    if (p.is(Kind::Symmetric, Storage::Full)) VENDOR_BLAS(symv, hemv, uplo, n, alpha, full, in, beta, out);
    if (p.is(Kind::Symmetric, Storage::Packed)) VENDOR_BLAS(spmv, hpmv, uplo, n, alpha, a.data(), in, beta, out);
    if (p.is(Kind::Symmetric, Storage::Band)) VENDOR_BLAS(sbmv, hbmv, uplo, n, k, alpha, full, in, beta, out);
    if (p.is(Kind::General)) VENDOR_BLAS(gbmv, gbmv, op, n, n, k, k, alpha, full, in, beta, out);
    if (p.is(Kind::RankOne)) VENDOR_BLAS(spr, hpr, uplo, n, RealOf<T>(Kokkos::real(alpha)), in, a.data());
    if (p.is(Kind::RankTwo)) VENDOR_BLAS(spr2, hpr2, uplo, n, alpha, in, out, a.data());
  }
};

/// A band product as a user would write it, with a thread for each row. It does not work in place, so x starts as y
/// does.
template <class Exec, class T>
struct PlainBand {
  Operands<Exec, T> operands;
  Kokkos::View<T**, Kokkos::LayoutStride, Exec> band;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    const Problem& p = operands.p;
    T sum = 0;
    for (index_t j = Kokkos::max<index_t>(0, i - p.k); j < Kokkos::min(p.n, i + p.k + 1); ++j) {
      const index_t row = p.op == Op::NoTrans ? i : j;
      const index_t col = p.op == Op::NoTrans ? j : i;
      const bool held = row - col <= p.below() && col - row <= p.above();
      if (!held && !p.is(Kind::Symmetric)) continue;
      T element = held ? band(p.above() + row - col, col) : band(p.above() + col - row, row);
      if constexpr (is_complex<T>) {
        if (p.is(Kind::Symmetric)) element.imag(i == j ? 0 : held ? element.imag() : -element.imag());
      }
      sum += element * operands.x(j);
    }
    operands.y(i) = p.is(Kind::Triangular) ? sum : operands.alpha * sum;
  }
};

template <class Exec, class T>
void run_level2(Contest& contest, const Problem& p) {
  const index_t n = p.n;
  const index_t terms = p.is_band() ? 2 * p.k + 1 : n;
  const Storage storage = p.routine.storage;
  const index_t stored = storage == Storage::Full ? n * n : p.needed_elements();
  // A solve gets a dominant diagonal, so that its result is of modest size.
  const Operands<Exec, T> operands{
      p, random_elements<Exec, T>(stored, 1, p.is(Kind::Solve) ? 0.5 / static_cast<double>(terms) : 1),
      random_elements<Exec, T>(n, 2), random_elements<Exec, T>(n, p.is_update() ? 3 : 2)};
  if (p.is(Kind::Solve)) {
    const auto a = operands.a;
    const index_t rows = p.stored_rows();
    Kokkos::parallel_for(
        Range<Exec>(0, n), KOKKOS_LAMBDA(index_t i) {
          a(storage == Storage::Packed ? blas::packed_index(p.uplo, n, i, i)
                                       : i * rows + (storage == Storage::Full ? i : p.above())) += 1;
        });
  }

  std::vector<Entrant> entrants{{"weft", [&] { operands.call_weft(); }}};
  if (p.is_band() && !p.is(Kind::Solve)) {
    entrants.push_back({"plain Kokkos", [&] {
                          Kokkos::parallel_for(Range<Exec>(0, n), PlainBand<Exec, T>{operands, operands.matrix()});
                        }});
  }
  // cuBLAS would take minutes over a longer band.
  if (!p.row_major && (!on_gpu<Exec> || n <= 1 << 17)) {
    // OpenBLAS's threads each keep a vector in one buffer of a fixed size, and crash past its end.
    const auto threads = std::clamp<index_t>((16 << 20) / weft::detail::bytes_of<T>(n), 1, host_blas_threads);
    entrants.push_back(vendor_entrant<Exec>([&] { operands.call_vendor(); }, static_cast<int>(threads)));
  }
#ifdef KOKKOS_ENABLE_CUDA
  if (on_gpu<Exec> && p.is(Kind::Symmetric, Storage::Full)) {
    entrants.push_back({"cuBLAS atomics", [&] {
                          must_succeed(cublasSetAtomicsMode(cublas_handle(), CUBLAS_ATOMICS_ALLOWED));
                          operands.call_vendor();
                          must_succeed(cublasSetAtomicsMode(cublas_handle(), CUBLAS_ATOMICS_NOT_ALLOWED));
                        }});
  }
#endif
  const index_t moved = p.is_update() ? 2 * p.needed_elements() + n : p.needed_elements() + 2 * n;
  run_and_compare<Exec, T>(contest, backend<Exec>().copy, static_cast<double>(moved * sizeof(T)), entrants,
                           p.is_update() ? operands.a : operands.y, terms);
  openblas_set_num_threads(host_blas_threads);
}

template <class Exec, class T = double>
void add(const Problem& p) {
  std::string variant = p.is(Kind::General) ? "" : p.uplo == Uplo::Lower ? "lower " : "upper ";
  if (p.has_op()) variant += p.op == Op::NoTrans ? "N " : "T ";
  variant += p.routine.storage == Storage::Packed ? "packed" : p.row_major ? "Right" : "Left";
  add_contest(backend<Exec>(), (is_complex<T> ? p.routine.complex_name : p.routine.name) + scalar_name<T>(),
              count_text(p.n) + (p.is_band() ? ", k " + std::to_string(p.k) : ""), variant,
              [=](Contest& contest) { run_level2<Exec, T>(contest, p); });
}

/// With `each` false, only the first.
template <class Exec, class T = double>
void add_variants(Problem p, bool each) {
  for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
    for (const Op op : {Op::NoTrans, Op::Trans}) {
      p.uplo = uplo;
      p.op = op;
      if ((op == Op::NoTrans || p.has_op()) && (uplo == Uplo::Lower || !p.is(Kind::General))) add<Exec, T>(p);
      if (!each) return;
    }
  }
}

template <class Exec>
void add_dense(const Routine& routine) {
  const bool is_tpmv = routine.kind == tpmv.kind && routine.storage == tpmv.storage;
  const index_t n = backend<Exec>().fitted_order(16384, 4096, 32);
  for (index_t small = 128; small < n && small <= 4096 && routine.kind != Kind::Solve; small *= 2) {
    if (full_run || (on_gpu<Exec> && (is_tpmv || small == 128 || small == 1024)))
      add_variants<Exec>({routine, small, 0}, full_run);
  }
  if (!on_gpu<Exec>) add_variants<Exec>({routine, 64, 0}, large_run);
  add_variants<Exec>({routine, n, 0}, on_gpu<Exec> || large_run);
  if (on_gpu<Exec> && is_tpmv) add_variants<Exec>({routine, 2 * n, 0}, true);
  if (on_gpu<Exec> || full_run) {
    add_variants<Exec, float>({routine, n, 0}, full_run);
    add_variants<Exec, ComplexDouble>({routine, n, 0}, full_run || routine.kind == Kind::Symmetric);
  }
}

template <class Exec>
void add_band(const Routine& routine) {
  for (const index_t k : {2, 16, 256}) {
    Problem p{routine, on_gpu<Exec> ? 1 << 15 : 1 << 16, k};
    if (!on_gpu<Exec> && k < 64) add_variants<Exec>({routine, 64, k}, false);
    if (p.is(Kind::Solve)) {
      add_variants<Exec>(p, full_run || (large_run && !on_gpu<Exec>));
      continue;
    }
    for (p.n = 128; full_run && p.n <= 4096; p.n *= 2) add_variants<Exec>(p, false);
    p.n = 1 << 17;
    if (on_gpu<Exec> && k == 16) add_variants<Exec>(p, false);
    const index_t elements = backend<Exec>().fitted(index_t{1} << 27, index_t{1} << (large_run ? 25 : 24), 32);
    p.n = weft::detail::round_up(elements / p.stored_rows() + 1, 1000);
    for (const bool row_major : {false, true}) {
      p.row_major = row_major;
      add_variants<Exec>(p, full_run);
      if ((on_gpu<Exec> || large_run) && !full_run && p.has_op())
        add<Exec>({routine, p.n, k, Uplo::Lower, Op::Trans, row_major});
      if (full_run || (on_gpu<Exec> && k == 16)) {
        add_variants<Exec, float>(p, false);
        add_variants<Exec, ComplexDouble>(p, false);
      }
    }
  }
}

void add_level2() {
  const std::string host_blas = std::string(openblas_get_config()) + ", " + std::to_string(host_blas_threads) +
                                " threads" +
                                (openblas_get_parallel() == OPENBLAS_OPENMP ? " of OpenMP's" : " of its own");
  std::cout << "Host BLAS: " << host_blas << '\n';
  benchmark::AddCustomContext("Host BLAS", host_blas);
  if (host_blas_threads < Host().concurrency()) {
    std::cout << "It has fewer threads than Kokkos, so its rows flatter weft. Run with OMP_PROC_BIND=false.\n";
  }
  on_each_backend([]<class Exec>(const Exec& /*exec*/) {
    for (const Routine& routine : {tpmv, trmv, symv, spmv, spr, spr2, trsv, tpsv}) add_dense<Exec>(routine);
    for (const Routine& routine : {gbmv, sbmv, tbmv, tbsv}) add_band<Exec>(routine);
  });
}

}  // namespace perf

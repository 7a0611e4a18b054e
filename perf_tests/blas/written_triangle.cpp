#include <weft/lapack.hpp>

#include "blas/operands.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cusolverDn.h>
#endif

// OpenBLAS has LAPACK, but no header of it. The last argument is the length of the first.
using Potrf = void(const char* uplo, const blasint* n, void* a, const blasint* lda, blasint* info, std::size_t);
using Pptrf = void(const char* uplo, const blasint* n, void* ap, blasint* info, std::size_t);
// NOLINTBEGIN(readability-identifier-naming): Fortran's names
extern "C" {
Potrf spotrf_, dpotrf_, cpotrf_, zpotrf_;
Pptrf spptrf_, dpptrf_, cpptrf_, zpptrf_;
}
// NOLINTEND(readability-identifier-naming)

namespace perf {

#ifdef KOKKOS_ENABLE_CUDA
inline cusolverDnHandle_t cusolver_handle() {
  static const cusolverDnHandle_t handle = [] {
    cusolverDnHandle_t created = nullptr;
    must_succeed(cusolverDnCreate(&created));
    must_succeed(cusolverDnSetStream(created, Kokkos::Cuda().cuda_stream()));
    return created;
  }();
  return handle;
}
#endif

/// On the lower triangle, which is cuSOLVER's faster one.
template <class Exec, class T>
Entrant vendor_potrf([[maybe_unused]] Contest& contest, T* a, int n) {
  constexpr int scalar = test::scalar_number<T>;
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (on_gpu<Exec>) {
    int size = 0;
    must_succeed(std::get<scalar>(std::make_tuple(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize,
                                                  cusolverDnCpotrf_bufferSize, cusolverDnZpotrf_bufferSize))(
        cusolver_handle(), CUBLAS_FILL_MODE_LOWER, n, cublas_pointer(a), n, &size));
    return {
        "cuSOLVER", [=, work = contest.memory<T>(size), info = contest.memory<int>(1)] {
          must_succeed(std::get<scalar>(
              std::make_tuple(cusolverDnSpotrf, cusolverDnDpotrf, cusolverDnCpotrf, cusolverDnZpotrf))(
              cusolver_handle(), CUBLAS_FILL_MODE_LOWER, n, cublas_pointer(a), n, cublas_pointer(work), size, info));
        }};
  }
#endif
  return vendor_entrant<Exec>([a, order = blasint{n}] {
    blasint info = 0;
    std::array{spotrf_, dpotrf_, cpotrf_, zpotrf_}[scalar]("L", &order, a, &order, &info, 1);
  });
}

template <class Exec, class T>
void run_written_triangle_as(Contest& contest, const Stored& p, const Ceiling& ceiling, double work) {
  using Matrix = Placed<Exec, T>;
  const Exec exec;
  const index_t n = p.order;
  const bool factors = p.kind == Stored::Kind::Factor;
  const bool is_packed = p.storage == Storage::Packed;
  // The vendor has the lower triangle of `start`. For the upper one weft gets the transpose.
  const auto oriented = [&](const Matrix& a) { return p.uplo == Uplo::Lower ? a.view : a.transposed(); };
  const Matrix start = Matrix(contest, n, n).with_dominant_diagonal(n);
  const Matrix of_vendor(contest, n, n);
  const Matrix full(contest, n, n, p.triangle);
  const auto ap = Matrix(contest, blas::packed_size(n), 1, {.shift = p.triangle.shift}).elements;
  const bool is_band = p.storage == Storage::Band;
  const index_t below = p.uplo == Uplo::Lower ? p.k : 0;
  const Matrix band(contest, p.k + 1, n, p.triangle);
  if (is_band) {
    blas::pack_band(exec, p.k, 0, start.view, band.view);
    weft::fill(exec, start.view, T(0));
    blas::unpack_band(exec, p.k, 0, band.view, start.view);
  }
  const bool is_tall = p.op == Op::NoTrans;
  const Op op = is_tall ? Op::NoTrans : Op::Trans;
  const Matrix a = Matrix(contest, is_tall ? n : p.other, is_tall ? p.other : n, p.oblong).randomized(2);

  bool is_definite = true;
  const auto call_weft = [&](bool packed) {
    if (is_band) {
      is_definite &= weft::lapack::pbtrf(exec, p.uplo, p.k, band.view) == 0;
    } else if (factors) {
      is_definite &=
          (packed ? weft::lapack::pptrf(exec, p.uplo, ap) : weft::lapack::potrf(exec, p.uplo, full.view)) == 0;
    } else {
      packed ? blas::sprk(exec, p.uplo, op, 1, a.view, 1, ap) : blas::syrk(exec, p.uplo, op, 1, a.view, 1, full.view);
    }
  };
  std::vector<Entrant> entrants{{"weft", [&] { call_weft(is_packed); }}};
  if (is_packed) entrants.push_back({weft_in_full, [&] { call_weft(false); }});
  /// It works column by column, and would take minutes over more.
  constexpr index_t largest_for_pptrf = 2048;
  if (is_packed && factors && !on_gpu<Exec> && n <= largest_for_pptrf) {
    entrants.push_back(vendor_entrant<Exec>([&, order = static_cast<blasint>(n)] {
      blasint info = 0;
      std::array{spptrf_, dpptrf_, cpptrf_, zpptrf_}[test::scalar_number<T>](p.uplo == Uplo::Lower ? "L" : "U", &order,
                                                                             ap.data(), &info, 1);
    }));
    entrants.back().name += " pptrf";
  }
  if (factors) {
    entrants.push_back(vendor_potrf<Exec>(contest, of_vendor.elements.data(), static_cast<int>(n)));
  } else {
    entrants.push_back(vendor_entrant<Exec>([&, factor = a.column_major(contest), c = of_vendor.column_major(contest)] {
      VENDOR_BLAS(syrk, syrk, Uplo::Lower, op, n, p.other, T(1), factor, T(1), c);
    }));
  }
  contest.run(ceiling, work, entrants, [&, rest = rest_before<Exec>(p.flops())] {
    rest();
    weft::copy(exec, start.view, of_vendor.view);
    weft::copy(exec, oriented(start), full.view);
    if (is_packed) blas::pack(exec, p.uplo, full.view, ap);
    if (is_band) blas::pack_band(exec, below, p.k - below, full.view, band.view);
    let_threads_settle<Exec>(ap.size());
  });

  entrants.back().call();
  if (is_band) blas::unpack_band(exec, below, p.k - below, band.view, full.view);
  if (!is_packed) blas::pack(exec, p.uplo, full.view, ap);
  const Elements<Exec, T> expected(start.elements.data(), ap.size());
  blas::pack(exec, p.uplo, oriented(of_vendor), expected);
  contest.check(is_definite && agree<Exec, T>(ap, expected, p.other));
}

void run_written_triangle(Contest& contest, const Stored& problem, const Ceiling& ceiling, double work) {
  with_types(contest.backend(), problem.scalar, [&]<class Exec, class T>(const Exec& /*exec*/, T /*scalar*/) {
    run_written_triangle_as<Exec, T>(contest, problem, ceiling, work);
  });
}

}  // namespace perf

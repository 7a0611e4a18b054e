#pragma once

// cuBLAS on the GPU and OpenBLAS on the host behind one call, and what the BLAS rows share.

#include <chrono>
#include <thread>
#include <weft/blas.hpp>
#include <weft/copy.hpp>

#include "blas/host_blas.hpp"
#include "common.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#endif

namespace perf {

namespace blas = weft::blas;
using blas::Diag;
using blas::Op;
using blas::Side;
using blas::Uplo;
using test::call_host_blas;
using test::ComplexDouble;
using test::ComplexFloat;
using test::is_complex;
using test::WithStep;

/// What OpenBLAS started with. A pthread build takes one thread if OMP_PROC_BIND has pinned the process by then.
inline const int host_blas_threads = openblas_get_num_threads();

template <class Exec>
Entrant vendor_entrant(const std::function<void()>& call, int most_threads = host_blas_threads) {
  if (on_gpu<Exec>) return {"cuBLAS", call};
  return {"OpenBLAS", call, openblas_set_num_threads, most_threads};
}

template <class T>
std::string scalar_name() {
  return std::array{" float", "", " complex float", " complex"}[test::scalar_number<T>];
}

#ifdef KOKKOS_ENABLE_CUDA
inline cublasHandle_t cublas_handle() {
  static const cublasHandle_t handle = [] {
    cublasHandle_t created = nullptr;
    must_succeed(cublasCreate(&created));
    must_succeed(cublasSetStream(created, Kokkos::Cuda().cuda_stream()));
    return created;
  }();
  return handle;
}

template <class T>
auto* cublas_pointer(const T* data) {
  using Scalar = std::tuple_element_t<test::scalar_number<T>, std::tuple<float, double, cuComplex, cuDoubleComplex>>;
  return reinterpret_cast<Scalar*>(const_cast<T*>(data));
}

inline auto for_cublas(Uplo uplo) {
  return std::tuple(uplo == Uplo::Lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER);
}
inline auto for_cublas(Side side) { return std::tuple(side == Side::Left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT); }
inline auto for_cublas(Diag diag) { return std::tuple(diag == Diag::Unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT); }
inline auto for_cublas(Op op) {
  return std::tuple(op == Op::NoTrans ? CUBLAS_OP_N : op == Op::Trans ? CUBLAS_OP_T : CUBLAS_OP_C);
}
inline auto for_cublas(index_t extent) { return std::tuple(static_cast<int>(extent)); }
template <class T>
auto for_cublas(const WithStep<T>& operand) {
  return std::tuple(cublas_pointer(operand.data), operand.step);
}
template <class T>
auto for_cublas(const T& packed_or_scalar) {
  if constexpr (std::is_pointer_v<T>) {
    return std::tuple(cublas_pointer(packed_or_scalar));
  } else {
    return std::tuple(cublas_pointer(&packed_or_scalar));
  }
}

template <class T, class Routines, class... Arguments>
void call_cublas(const Routines& routines, const Arguments&... arguments) {
  must_succeed(std::apply(std::get<test::scalar_number<T>>(routines),
                          std::tuple_cat(std::tuple(cublas_handle()), for_cublas(arguments)...)));
}

#define VENDOR_BLAS(real, complex, ...)                                                                             \
  (on_gpu<Exec> ? call_cublas<T>(std::make_tuple(cublasS##real, cublasD##real, cublasC##complex, cublasZ##complex), \
                                 __VA_ARGS__)                                                                       \
                : HOST_BLAS(real, complex, __VA_ARGS__))
#else
#define VENDOR_BLAS HOST_BLAS
#endif

template <class T>
using RealOf = decltype(Kokkos::abs(T()));

template <class Exec, class T>
using Elements = Kokkos::View<T*, Exec>;

/// Each part is uniform in [-scale, scale).
template <class Exec, class T>
Elements<Exec, T> random_elements(index_t count, int seed, double scale = 1) {
  using Real = RealOf<T>;
  const auto elements = allocate<Elements<Exec, T>>(count);
  const Elements<Exec, Real> parts(reinterpret_cast<Real*>(elements.data()), count * (is_complex<T> ? 2 : 1));
  weft::fill_random(Exec(), parts, weft::Uniform<Real>{static_cast<Real>(-scale), static_cast<Real>(scale)},
                    {.seed = seed});
  return elements;
}

template <class Exec, class T>
auto as_matrix(const Elements<Exec, T>& elements, index_t rows, index_t cols, bool row_major = false) {
  return Kokkos::View<T**, Kokkos::LayoutStride, Exec>(
      elements.data(), Kokkos::LayoutStride(rows, row_major ? cols : 1, cols, row_major ? 1 : rows));
}

/// Whether two results agree to the rounding of sums of `terms` products of numbers below 1. Terms of one sign, as on
/// the diagonal of a rank-k update, make a large sum whose rounding is larger too.
template <class Exec, class T>
bool agree(const Elements<Exec, T>& a, const Elements<Exec, T>& b, index_t terms) {
  const double epsilon = std::numeric_limits<RealOf<T>>::epsilon();
  const double absolute = 8.0 * static_cast<double>(terms + 4) * epsilon;
  const double relative = 2 * std::sqrt(static_cast<double>(terms)) * epsilon;
  return holds_for_all<Exec>(
      static_cast<index_t>(a.size()),
      KOKKOS_LAMBDA(index_t i) { return Kokkos::abs(a(i) - b(i)) <= absolute + relative * Kokkos::abs(b(i)); });
}

/// Runs the entrants, which write `out`, each from the same start, and compares weft's result with the last one's.
template <class Exec, class T>
void run_and_compare(
    Contest& contest, const Ceiling& ceiling, double work, const std::vector<Entrant>& entrants,
    const Elements<Exec, T>& out, index_t terms, const std::function<void()>& rest = [] {}) {
  const auto start = allocate<Elements<Exec, T>>(out.size());
  const auto of_weft = allocate<Elements<Exec, T>>(out.size());
  weft::copy(Exec(), out, start);
  const auto restart = [&] {
    rest();
    weft::copy(Exec(), start, out);
    // Lets the threads of that copy stop spinning, which would slow the threads of another pool.
    if (!on_gpu<Exec> && out.size() > 2 * weft::detail::host_grain)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  contest.run(ceiling, work, entrants, restart);
  weft::copy(Exec(), out, of_weft);
  restart();
  entrants.back().call();
  contest.check(agree<Exec, T>(of_weft, out, terms));
}

}  // namespace perf

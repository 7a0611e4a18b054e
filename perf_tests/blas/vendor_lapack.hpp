#pragma once

// cuSOLVER on the GPU and OpenBLAS's LAPACK on the host behind one call.

#include "blas/vendor.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cusolverDn.h>
#endif

// OpenBLAS has LAPACK, but no header of it. The last argument is the length of the first.
using OnTriangle = void(const char* uplo, const blasint* n, void* a, const blasint* lda, blasint* info, std::size_t);
using Pptrf = void(const char* uplo, const blasint* n, void* ap, blasint* info, std::size_t);
using Gtsv = void(const blasint* n, const blasint* columns, void* dl, void* d, void* du, void* b, const blasint* ldb,
                  blasint* info);
using Ptsv = void(const blasint* n, const blasint* columns, void* d, void* e, void* b, const blasint* ldb,
                  blasint* info);
using Pbsv = void(const char* uplo, const blasint* n, const blasint* k, const blasint* columns, void* ab,
                  const blasint* ldab, void* b, const blasint* ldb, blasint* info, std::size_t);
// NOLINTBEGIN(readability-identifier-naming): Fortran's names
extern "C" {
OnTriangle spotrf_, dpotrf_, cpotrf_, zpotrf_, spotri_, dpotri_, cpotri_, zpotri_;
Pptrf spptrf_, dpptrf_, cpptrf_, zpptrf_;
Gtsv sgtsv_, dgtsv_, cgtsv_, zgtsv_;
Ptsv sptsv_, dptsv_, cptsv_, zptsv_;
Pbsv spbsv_, dpbsv_, cpbsv_, zpbsv_;
}
// NOLINTEND(readability-identifier-naming)

/// The one of four functions that takes `T`, whose names differ in one letter.
#define FOR_SCALAR(prefix, suffix)  \
  std::get<test::scalar_number<T>>( \
      std::make_tuple(prefix##S##suffix, prefix##D##suffix, prefix##C##suffix, prefix##Z##suffix))
#define HOST_LAPACK(name) std::array{s##name##_, d##name##_, c##name##_, z##name##_}[test::scalar_number<T>]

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

/// `potrf`, or else `potri`, for matrices like `model`. They work on the lower triangle, which is cuSOLVER's faster
/// one.
template <class Exec, class T>
std::function<void(T*)> vendor_cholesky([[maybe_unused]] Contest& contest, bool inverts, [[maybe_unused]] T* model,
                                        int n) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (on_gpu<Exec>) {
    int size = 0;
    must_succeed((inverts ? FOR_SCALAR(cusolverDn, potri_bufferSize) : FOR_SCALAR(cusolverDn, potrf_bufferSize))(
        cusolver_handle(), CUBLAS_FILL_MODE_LOWER, n, cublas_pointer(model), n, &size));
    return [=, work = contest.memory<T>(size), info = contest.memory<int>(1)](T* a) {
      must_succeed((inverts ? FOR_SCALAR(cusolverDn, potri) : FOR_SCALAR(cusolverDn, potrf))(
          cusolver_handle(), CUBLAS_FILL_MODE_LOWER, n, cublas_pointer(a), n, cublas_pointer(work), size, info));
    };
  }
#endif
  return [inverts, order = blasint{n}](T* a) {
    blasint info = 0;
    (inverts ? HOST_LAPACK(potri) : HOST_LAPACK(potrf))("L", &order, HostImages<Exec>::of(a), &order, &info, 1);
  };
}

}  // namespace perf

#pragma once

// cuBLAS on the GPU and OpenBLAS on the host behind one call. On a GPU without cuBLAS, OpenBLAS gives the expected
// result from copies of the operands, and is not timed.

#include <map>

#include "blas/host_blas.hpp"
#include "blas/problems.hpp"
#include "common.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#endif

namespace perf {

using test::call_host_blas;
using test::ComplexDouble;
using test::ComplexFloat;
using test::is_complex;
using test::WithStep;

/// What OpenBLAS started with. A pthread build takes one thread if OMP_PROC_BIND has pinned the process by then.
inline const int host_blas_threads = openblas_get_num_threads();

#ifdef KOKKOS_ENABLE_CUDA
template <class Exec>
inline constexpr bool has_vendor = true;
#else
template <class Exec>
inline constexpr bool has_vendor = !on_gpu<Exec>;
#endif

/// Copies on the host of the blocks that a call names, which go back to the device when it ends.
template <class Exec>
class HostImages {
 public:
  template <class Argument>
  static Argument of(Argument argument) {
    if constexpr (requires { argument.step; }) {
      argument.data = of(argument.data);
    } else if constexpr (std::is_pointer_v<Argument> && on_gpu<Exec>) {
      const std::span<std::byte> block = block_around(argument);
      const Bytes on_device(reinterpret_cast<char*>(block.data()), block.size());
      auto& image = images[block.data()];
      if (image.size() == 0)
        image = Kokkos::create_mirror(Kokkos::HostSpace(), on_device), Kokkos::deep_copy(image, on_device);
      argument =
          reinterpret_cast<Argument>(image.data() + (reinterpret_cast<const std::byte*>(argument) - block.data()));
    }
    return argument;
  }

  static void send_back() {
    for (const auto& [block, image] : std::exchange(images, {}))
      Kokkos::deep_copy(Bytes(reinterpret_cast<char*>(block), image.size()), image);
  }

 private:
  using Bytes = Kokkos::View<char*, Left, Exec>;
  static inline std::map<std::byte*, Kokkos::View<char*, Left, Kokkos::HostSpace>> images;
};

template <class Exec>
Entrant vendor_entrant(const std::function<void()>& call, int max_threads = host_blas_threads) {
  if (!has_vendor<Exec>)
    return {.name = "OpenBLAS", .call = [=] { call(), HostImages<Exec>::send_back(); }, .is_timed = false};
  if (on_gpu<Exec>) return {"cuBLAS", call};
  return {"OpenBLAS", call, openblas_set_num_threads, max_threads};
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
  using Own = std::tuple_element_t<test::scalar_number<T>, std::tuple<float, double, cuComplex, cuDoubleComplex>>;
  return reinterpret_cast<Own*>(const_cast<T*>(data));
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
#define VENDOR_BLAS(real, complex, ...) \
  [&](const auto&... arguments) { HOST_BLAS(real, complex, HostImages<Exec>::of(arguments)...); }(__VA_ARGS__)
#endif

}  // namespace perf

weft_add_library(blas
  src/assign.cpp src/host_block.cpp src/matmul.cpp src/matvec.cpp src/solve.cpp src/tensor_block.cpp src/update.cpp
  src/gemm_float.cpp src/gemm_double.cpp src/gemm_complex_float.cpp src/gemm_complex_double.cpp)
target_link_libraries(weft_blas PUBLIC weft::core PRIVATE Kokkos::kokkoskernels)

# An installed KokkosKernels says only in this header which vendor libraries it reaches. A parent's has its options.
if(KokkosKernels_DIR)
  get_target_property(kernels_includes Kokkos::kokkoskernels INTERFACE_INCLUDE_DIRECTORIES)
  find_file(kernels_config KokkosKernels_config.h PATHS ${kernels_includes} NO_DEFAULT_PATH NO_CACHE REQUIRED)
  foreach(library BLAS CUBLAS)
    file(STRINGS ${kernels_config} KokkosKernels_ENABLE_TPL_${library}
         REGEX "^#define KOKKOSKERNELS_ENABLE_TPL_${library} *$")
  endforeach()
endif()
set(missing "")
if(NOT KokkosKernels_ENABLE_TPL_BLAS)
  string(APPEND missing " -DKokkosKernels_ENABLE_TPL_BLAS=ON")
endif()
if(Kokkos_ENABLE_CUDA AND NOT KokkosKernels_ENABLE_TPL_CUBLAS)
  string(APPEND missing " -DKokkosKernels_ENABLE_TPL_CUBLAS=ON")
endif()
if(missing)
  message(WARNING "This KokkosKernels lacks a vendor GEMM, so weft's level 3 will be right but about 20 times "
                  "slower. Build KokkosKernels with${missing}.")
endif()

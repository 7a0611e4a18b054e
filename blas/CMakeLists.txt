weft_add_library(blas
  src/assign.cpp src/host_block.cpp src/matmul.cpp src/matvec.cpp src/solve.cpp src/tensor_block.cpp src/update.cpp
  src/gemm_float.cpp src/gemm_double.cpp src/gemm_complex_float.cpp src/gemm_complex_double.cpp)
target_link_libraries(weft_blas PUBLIC weft::core PRIVATE Kokkos::kokkoskernels)

# KokkosKernels says only in this header which vendor libraries it reaches.
if(KokkosKernels_DIR)
  get_target_property(kernels_includes Kokkos::kokkoskernels INTERFACE_INCLUDE_DIRECTORIES)
  find_file(kernels_config KokkosKernels_config.h PATHS ${kernels_includes} NO_DEFAULT_PATH NO_CACHE REQUIRED)
  set(missing BLAS)
  if(CUDA IN_LIST Kokkos_DEVICES)
    list(APPEND missing CUBLAS)
  endif()
  file(STRINGS ${kernels_config} present REGEX "^#define KOKKOSKERNELS_ENABLE_TPL_(CU)?BLAS *$")
  list(TRANSFORM present REPLACE ".*_([A-Z]+) *$" "\\1")
  list(REMOVE_ITEM missing ${present})
  if(missing)
    list(TRANSFORM missing REPLACE "(.+)" "-DKokkosKernels_ENABLE_TPL_\\1=ON")
    list(JOIN missing " " missing)
    message(WARNING "This KokkosKernels lacks a vendor GEMM, so weft's level 3 will be right but about 20 times "
                    "slower. Build KokkosKernels with ${missing}.")
  endif()
endif()

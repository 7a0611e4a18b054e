# An installed KokkosKernels says only in this header which vendor libraries it reaches. A parent's has its options.
if(KokkosKernels_DIR)
  get_target_property(kernels_includes Kokkos::kokkoskernels INTERFACE_INCLUDE_DIRECTORIES)
  find_file(kernels_config KokkosKernels_config.h PATHS ${kernels_includes} NO_DEFAULT_PATH NO_CACHE REQUIRED)
  foreach(library BLAS CUBLAS ROCBLAS)
    try_compile(KokkosKernels_ENABLE_TPL_${library} SOURCE_FROM_CONTENT has_library.cpp
                "#include \"${kernels_config}\"\n#ifdef KOKKOSKERNELS_ENABLE_TPL_${library}\nint main() {}\n#endif\n" NO_CACHE)
  endforeach()
elseif(KokkosKernels_ENABLE_TPL_MKL OR KokkosKernels_ENABLE_TPL_ARMPL)
  set(KokkosKernels_ENABLE_TPL_BLAS ON)
endif()
set(host_has_vendor true)
set(device_has_vendor false)
if(KokkosKernels_ENABLE_TPL_CUBLAS OR KokkosKernels_ENABLE_TPL_ROCBLAS)
  set(device_has_vendor true)
endif()
set(missing "")
if(NOT KokkosKernels_ENABLE_TPL_BLAS)
  set(host_has_vendor false)
  string(APPEND missing " -DKokkosKernels_ENABLE_TPL_BLAS=ON")
endif()
if(Kokkos_ENABLE_CUDA AND NOT KokkosKernels_ENABLE_TPL_CUBLAS)
  string(APPEND missing " -DKokkosKernels_ENABLE_TPL_CUBLAS=ON")
endif()
if(missing)
  message(WARNING "This KokkosKernels lacks a vendor GEMM, so weft's level 3 will be right but about 20 times "
                  "slower. Build KokkosKernels with${missing}.")
endif()

set(sources frame/assign.cpp frame/batch.cpp frame/grain.cpp frame/matmul.cpp frame/matvec.cpp frame/solve.cpp
            frame/update.cpp)
if(WEFT_ENABLE_TUNED)
  list(APPEND sources host/leaf.cpp host/tiles.cpp)
  if(KokkosKernels_ENABLE_TPL_BLAS)
    list(APPEND sources vendor/host_blas.cpp)
  endif()
endif()
if(WEFT_TUNED_GPU)
  list(APPEND sources gpu/band_leaf.cpp gpu/blocks_leaf.cpp gpu/columns_leaf.cpp gpu/hopper/tensor_block.cpp)
endif()
set(calls_device_vendor false)
if(KokkosKernels_ENABLE_TPL_CUBLAS)
  set(calls_device_vendor true)
  list(APPEND sources vendor/cublas.cpp)
endif()
# These take minutes, and serve only a space whose vendor weft does not call itself.
if(missing OR NOT WEFT_ENABLE_TUNED OR (device_space AND NOT calls_device_vendor))
  foreach(scalar float double complex_float complex_double)
    list(APPEND sources generic/gemm_${scalar}.cpp)
  endforeach()
endif()
list(TRANSFORM sources PREPEND src/)

weft_add_library(blas ${sources})
set_target_properties(weft_blas PROPERTIES UNITY_BUILD OFF) # a neighbour could change what its inner loops inline
if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND NOT device_space)
  # Or Clang may multiply an infinity by a zero in a lane that it then drops, which raises a flag.
  set_source_files_properties(src/frame/assign.cpp src/frame/matmul.cpp src/host/tiles.cpp
                              PROPERTIES COMPILE_OPTIONS -ftrapping-math)
endif()
target_link_libraries(weft_blas PUBLIC weft::core PRIVATE Kokkos::kokkoskernels)
target_compile_definitions(weft_blas PRIVATE
  WEFT_HOST_HAS_VENDOR=${host_has_vendor} WEFT_DEVICE_HAS_VENDOR=${device_has_vendor}
  WEFT_CALLS_DEVICE_VENDOR=${calls_device_vendor})

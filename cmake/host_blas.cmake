# OpenBLAS through its C interface: the reference of the tests, and the peer of the benchmarks.
include_guard(GLOBAL)
find_library(WEFT_OPENBLAS_LIBRARY openblas REQUIRED)
find_path(WEFT_OPENBLAS_INCLUDE cblas.h PATH_SUFFIXES openblas REQUIRED)
add_library(weft_host_blas INTERFACE)
target_link_libraries(weft_host_blas INTERFACE ${WEFT_OPENBLAS_LIBRARY})
target_include_directories(weft_host_blas SYSTEM INTERFACE ${WEFT_OPENBLAS_INCLUDE})

#include "blas/src/generic/gemm_definition.hpp"

WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE_GEMM, Kokkos::complex<float>)

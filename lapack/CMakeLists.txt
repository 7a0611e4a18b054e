weft_add_library(lapack src/frame/band_lu.cpp src/frame/batch_cholesky.cpp src/frame/cholesky.cpp
                 src/frame/inverse.cpp src/frame/tridiagonal.cpp src/generic/log_determinant.cpp)
target_link_libraries(weft_lapack PUBLIC weft::blas)

weft_add_library(lapack src/frame/batch.cpp src/frame/cholesky.cpp src/generic/log_determinant.cpp)
target_link_libraries(weft_lapack PUBLIC weft::blas)

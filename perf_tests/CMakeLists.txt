find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
set(CMAKE_UNITY_BUILD OFF) # a neighbour could change what is inlined, and so a time

add_executable(perf_tests main.cpp contest.cpp table.cpp cross.cpp mesh.cpp neighbours.cpp particles.cpp records.cpp
  search.cpp sums.cpp views.cpp survey/items.cpp survey/report.cpp survey/survey.cpp survey/tensors.cpp)
target_include_directories(perf_tests PRIVATE .)
target_link_libraries(perf_tests PRIVATE weft::weft benchmark::benchmark Eigen3::Eigen)
weft_allow_eigen_in_kernels(cross.cpp)

# Apart from Kokkos, so that the host compiler builds it and Eigen keeps its vector code.
add_library(eigen_peer OBJECT eigen_tensor.cpp)
target_include_directories(eigen_peer PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(eigen_peer PRIVATE Eigen3::Eigen)
target_compile_features(eigen_peer PRIVATE cxx_std_20)
target_compile_options(eigen_peer PRIVATE ${WEFT_CPU_FLAG})
target_link_libraries(perf_tests PRIVATE eigen_peer)

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(perf_tests PRIVATE CUDA::cublas CUDA::curand CUDA::cusolver CUDA::cusparse)
endif()

if(WEFT_ENABLE_BLAS)
  include(${PROJECT_SOURCE_DIR}/cmake/host_blas.cmake)
  target_sources(perf_tests PRIVATE blas/batches.cpp blas/chains.cpp blas/in_kernel.cpp blas/level2.cpp blas/level3.cpp
                 blas/read_triangle.cpp blas/rows.cpp blas/split.cpp blas/stacks.cpp blas/written_triangle.cpp survey/any_size.cpp
                 survey/blas.cpp)
  target_include_directories(perf_tests PRIVATE ${PROJECT_SOURCE_DIR}/unit_tests)
  target_compile_definitions(perf_tests PRIVATE WEFT_BENCHMARK_BLAS)
  target_link_libraries(perf_tests PRIVATE weft_host_blas Kokkos::kokkoskernels)
endif()
weft_set_build_options(perf_tests)

if(TARGET weft::mpi)
  add_executable(perf_ranks ranks.cpp)
  target_link_libraries(perf_ranks PRIVATE weft::mpi $<TARGET_NAME_IF_EXISTS:weft::hdf5>)
  weft_set_build_options(perf_ranks)
endif()

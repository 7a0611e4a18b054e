# The tests that reach each tuned GPU kernel, on the device alone and with the BLAS in doubles.
include(${PROJECT_SOURCE_DIR}/cmake/host_blas.cmake)
add_executable(unit_tests main.cpp support/kernels.cpp support/paths.cpp support/sample.cpp
  algorithms/random_test.cpp algorithms/search_test.cpp algorithms/select_test.cpp algorithms/sort_test.cpp
  algorithms/views_test.cpp blas/calls.cpp blas/level3_test.cpp blas/sweep_test.cpp lapack/band_solves_test.cpp
  lapack/batches_test.cpp lapack/cholesky_test.cpp)
target_include_directories(unit_tests PRIVATE . ${PROJECT_SOURCE_DIR})
target_link_libraries(unit_tests PRIVATE weft::weft weft_host_blas GTest::gtest)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
set_source_files_properties(blas/calls.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
weft_set_build_options(unit_tests)

file(GLOB_RECURSE files ${PROJECT_SOURCE_DIR}/algorithms/*pp ${PROJECT_SOURCE_DIR}/blas/*pp ${PROJECT_SOURCE_DIR}/lapack/*pp)
list(FILTER files EXCLUDE REGEX "/hopper/|/device/(leaf|windows).hpp") # those two serve only the generic schedules
foreach(file ${files})
  file(READ ${file} text)
  string(REGEX MATCHALL "launch_teams[^(;]*\\([ \n]*\"[a-z_:]+" found "${text}")
  list(TRANSFORM found REPLACE "[^\"]*\"" "")
  list(APPEND labels ${found})
endforeach()
list(JOIN labels " " labels)
target_compile_definitions(unit_tests PRIVATE "WEFT_GPU_KERNELS=\"${labels}\"")

find_package(GTest REQUIRED)
if(WEFT_SLICE)
  include(slice.cmake)
  return()
endif()
find_package(Eigen3 REQUIRED NO_MODULE)

# Each file spends seconds on Kokkos's headers, so a machine with few cores compiles several together.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
if(NOT DEFINED CMAKE_UNITY_BUILD AND cores LESS 8)
  set(CMAKE_UNITY_BUILD ON)
endif()

# Most tests only call the compiled libraries, or check logic, and compile three times as fast at -O1. Those that compare
# the bits of inline code, or hold a fault that only vectorisation shows, keep a user's -O3.
string(REPLACE -O3 "" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REPLACE -O3 "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
add_library(optimised_tests OBJECT algorithms/faults_test.cpp algorithms/random_test.cpp algorithms/sum_test.cpp
            core/vec_test.cpp particles/mesh_test.cpp particles/neighbours_test.cpp support/sample.cpp)
target_compile_options(optimised_tests PRIVATE $<$<CONFIG:Release>:-O3>)
target_include_directories(optimised_tests PUBLIC . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(optimised_tests PUBLIC weft::weft GTest::gtest)
weft_set_build_options(optimised_tests)

add_compile_options($<$<CONFIG:Release>:-O1>)
add_executable(unit_tests
  main.cpp support/paths.cpp core/overlap_test.cpp core/records_test.cpp core/rows_test.cpp core/workspace_test.cpp
  algorithms/bad_data_test.cpp algorithms/large_test.cpp algorithms/names_test.cpp algorithms/particles_test.cpp
  algorithms/past_cache_test.cpp algorithms/record_vector_test.cpp algorithms/records_copy_test.cpp
  algorithms/search_test.cpp algorithms/select_test.cpp algorithms/sort_test.cpp algorithms/views_test.cpp
  particles/domain_test.cpp rules/algorithm_calls.cpp rules/host_test.cpp rules/rules_test.cpp)
if(Kokkos_ENABLE_CUDA)
  target_sources(unit_tests PRIVATE rules/cuda_test.cpp)
endif()
target_link_libraries(unit_tests PRIVATE optimised_tests Eigen3::Eigen)
weft_allow_eigen_in_kernels(algorithms/particles_test.cpp)
set(public_headers ${PROJECT_SOURCE_DIR}/algorithms/include/weft/*.hpp ${PROJECT_SOURCE_DIR}/particles/include/weft/*.hpp)

if(WEFT_ENABLE_BLAS)
  include(${PROJECT_SOURCE_DIR}/cmake/host_blas.cmake)
  target_sources(unit_tests PRIVATE blas/calls.cpp blas/cases_test.cpp blas/level3_test.cpp blas/paths_test.cpp
                 blas/rounding_test.cpp blas/special_test.cpp blas/split_test.cpp blas/sweep_test.cpp lapack/band_solves_test.cpp
                 lapack/batches_test.cpp lapack/cases_test.cpp lapack/cholesky_test.cpp lapack/failures_test.cpp
                 lapack/long_chains_test.cpp lapack/stacks_test.cpp rules/blas_calls.cpp)
  target_compile_definitions(optimised_tests PUBLIC WEFT_TEST_BLAS)
  target_include_directories(unit_tests PRIVATE ${PROJECT_SOURCE_DIR}) # for the list of scalars
  list(APPEND public_headers ${PROJECT_SOURCE_DIR}/blas/include/weft/blas/*.hpp
       ${PROJECT_SOURCE_DIR}/lapack/include/weft/lapack/*.hpp)
  target_link_libraries(unit_tests PRIVATE weft_host_blas)
endif()

if(TARGET weft::hdf5)
  target_sources(unit_tests PRIVATE hdf5/checkpoint_test.cpp hdf5/new_file_test.cpp hdf5/shared_file_test.cpp)
  target_link_libraries(unit_tests PRIVATE weft::hdf5 weft_hdf5_library)
  set(stored_files WEFT_TEST_CHECKPOINTS="${CMAKE_CURRENT_SOURCE_DIR}/hdf5")
  target_compile_definitions(unit_tests PRIVATE ${stored_files})
endif()

if(TARGET weft::mpi)
  add_executable(mpi_tests mpi/main.cpp mpi/blocks_test.cpp mpi/migrate_test.cpp)
  target_include_directories(mpi_tests PRIVATE .)
  target_link_libraries(mpi_tests PRIVATE weft::mpi GTest::gtest)
  if(TARGET weft::hdf5)
    target_sources(mpi_tests PRIVATE mpi/checkpoint_test.cpp)
    target_link_libraries(mpi_tests PRIVATE weft::hdf5)
    target_compile_definitions(mpi_tests PRIVATE ${stored_files})
  endif()
  weft_set_build_options(mpi_tests)
  include(${PROJECT_SOURCE_DIR}/examples/mpi_test.cmake)
  add_mpi_tests(mpi_tests 1 2 3 4)
  if(TARGET weft::hdf5)
    set(only --gtest_also_run_disabled_tests --gtest_filter=KilledInCommit.DISABLED_)
    add_mpi_test(mpi_tests_kill mpi_tests 2 ${only}Dies)
    add_mpi_test(mpi_tests_after_kill mpi_tests 1 ${only}LeavesTheLastOne)
    set_tests_properties(mpi_tests_kill PROPERTIES WILL_FAIL ON FIXTURES_SETUP killed)
    set_tests_properties(mpi_tests_after_kill PROPERTIES FIXTURES_REQUIRED killed)
  endif()
endif()

# The routines that take an instance, so that a new one cannot escape the tests of the rules.
file(GLOB public_headers CONFIGURE_DEPENDS ${public_headers})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
foreach(header ${public_headers})
  file(READ ${header} text)
  string(REGEX REPLACE "namespace detail {(\n+[^}\n][^\n]*|\n+};?)*\n+}  // namespace detail" "" text "${text}")
  string(REGEX REPLACE "\n private:(\n+[^}\n][^\n]*)*" "" text "${text}")
  string(REGEX MATCHALL "[a-z0-9_]+\\((const std::string& label, )?const Exec& exec" found "${text}")
  list(TRANSFORM found REPLACE "\\(.*" "")
  list(APPEND routines ${found})
  string(REGEX MATCHALL "WEFT_FORMS[A-Z_]*\\([a-z]+, [a-z0-9_]+" found "${text}")
  list(TRANSFORM found REPLACE ".*_RESULT.* (.*)" "\\1:\\1_async")
  list(TRANSFORM found REPLACE ".* " "")
  list(APPEND routines ${found})
endforeach()
list(JOIN routines : routines)
set_source_files_properties(rules/rules_test.cpp PROPERTIES COMPILE_DEFINITIONS "WEFT_PUBLIC_ROUTINES=\"${routines}\"")

# Each function in the headers, for a user to declare too.
file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/core/include/*.hpp ${PROJECT_SOURCE_DIR}/algorithms/include/*.hpp)
foreach(header ${headers})
  file(STRINGS ${header} declarations REGEX "^[][A-Za-z][^(=]* [a-z][a-z0-9_]*\\(")
  string(REGEX MATCHALL " [a-z][a-z0-9_]*\\(" found "${declarations}")
  list(APPEND names ${found})
endforeach()
list(REMOVE_DUPLICATES names)
list(FILTER names EXCLUDE REGEX "^ (weft_.*|swap|kokkos_swap|decltype|alignas|operator|sizeof)\\(")
list(TRANSFORM names REPLACE " (.*)\\(" "DECLARE(\\1)\n")
list(JOIN names "" names)
file(CONFIGURE OUTPUT weft_names.inc CONTENT "@names@")

# These define names or macros that another file must not see. Without CUDA's file, each back end has the same groups.
set_source_files_properties(algorithms/names_test.cpp blas/calls.cpp blas/rounding_test.cpp lapack/cases_test.cpp
                            rules/blas_calls.cpp rules/cuda_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
weft_set_build_options(unit_tests)
add_test(NAME unit_tests COMMAND unit_tests)

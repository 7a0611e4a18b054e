find_package(GTest REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(unit_tests
  main.cpp support/sample.cpp
  core/overlap_test.cpp core/records_test.cpp core/workspace_test.cpp
  algorithms/large_test.cpp algorithms/particles_test.cpp algorithms/random_test.cpp algorithms/records_copy_test.cpp
  algorithms/search_test.cpp algorithms/select_test.cpp algorithms/views_test.cpp)
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE weft::weft GTest::gtest Eigen3::Eigen)
weft_set_build_options(unit_tests)
weft_allow_eigen_in_kernels(algorithms/particles_test.cpp)

if(WEFT_ENABLE_BLAS)
  include(${PROJECT_SOURCE_DIR}/cmake/host_blas.cmake)
  target_sources(unit_tests PRIVATE blas/cases_test.cpp blas/rules_test.cpp blas/sweep_test.cpp)
  target_link_libraries(unit_tests PRIVATE weft_host_blas)
endif()

add_test(NAME unit_tests COMMAND unit_tests)

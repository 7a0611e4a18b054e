find_package(GTest REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(unit_tests
  main.cpp support/sample.cpp
  core/overlap_test.cpp core/records_test.cpp core/workspace_test.cpp
  algorithms/large_test.cpp algorithms/particles_test.cpp algorithms/random_test.cpp algorithms/records_copy_test.cpp
  algorithms/past_cache_test.cpp algorithms/search_test.cpp algorithms/select_test.cpp algorithms/views_test.cpp
  rules/algorithm_calls.cpp rules/rules_test.cpp)
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE weft::weft GTest::gtest Eigen3::Eigen)
weft_allow_eigen_in_kernels(algorithms/particles_test.cpp)
set(public_headers ${PROJECT_SOURCE_DIR}/algorithms/include/weft/*.hpp)

if(WEFT_ENABLE_BLAS)
  include(${PROJECT_SOURCE_DIR}/cmake/host_blas.cmake)
  target_sources(unit_tests PRIVATE blas/cases_test.cpp blas/paths_test.cpp blas/sweep_test.cpp rules/blas_calls.cpp)
  target_compile_definitions(unit_tests PRIVATE WEFT_TEST_BLAS)
  list(APPEND public_headers ${PROJECT_SOURCE_DIR}/blas/include/weft/blas/*.hpp)
  target_link_libraries(unit_tests PRIVATE weft_host_blas)
endif()

# The routines that take an instance, so that a new one cannot escape the tests of the rules.
file(GLOB public_headers CONFIGURE_DEPENDS ${public_headers})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
foreach(header ${public_headers})
  file(READ ${header} text)
  string(REGEX REPLACE "namespace detail {(\n+[^}\n][^\n]*|\n+};?)*\n+}  // namespace detail" "" text "${text}")
  string(REGEX MATCHALL "[a-z0-9_]+\\((const std::string& label, )?const Exec& exec" found "${text}")
  list(TRANSFORM found REPLACE "\\(.*" "")
  list(APPEND routines ${found})
endforeach()
list(JOIN routines : routines)
set_source_files_properties(rules/rules_test.cpp PROPERTIES COMPILE_DEFINITIONS "WEFT_PUBLIC_ROUTINES=\"${routines}\"")

weft_set_build_options(unit_tests)
add_test(NAME unit_tests COMMAND unit_tests)

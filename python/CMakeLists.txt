# Assembles the package in weft/ of this folder's build, where the tests import it.
if(NOT WEFT_ENABLE_BLAS OR NOT Kokkos_ENABLE_OPENMP)
  message(FATAL_ERROR "The Python package needs WEFT_ENABLE_BLAS, and a Kokkos with OpenMP.")
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
set(package ${CMAKE_CURRENT_BINARY_DIR}/weft)
set(CMAKE_UNITY_BUILD OFF)

add_library(weft_python_tables STATIC
  src/tables/algorithms.cpp src/tables/deposit.cpp src/tables/interpolate.cpp src/tables/lapack.cpp
  src/tables/level_2.cpp src/tables/level_3.cpp src/tables/linalg.cpp src/linalg/derivative.cpp src/lifetime.cpp)
if(Kokkos_ENABLE_CUDA)
  target_sources(weft_python_tables PRIVATE src/gpu/streams.cpp)
endif()
target_include_directories(weft_python_tables PUBLIC src PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_python_tables PRIVATE weft::weft)
weft_set_build_options(weft_python_tables)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS
  src/binding/arguments.cpp src/binding/module.cpp src/binding/numbers.cpp src/binding/signature.cpp)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_features(_native PRIVATE cxx_std_20)
target_compile_options(_native PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${WEFT_WARNINGS_AS_ERRORS}>:-Werror>)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/core/include ${PROJECT_SOURCE_DIR}/blas/include) # for the version and the settings
target_link_libraries(_native PRIVATE weft_python_tables)
# Another package in the process may have a Kokkos of its own.
target_link_options(_native PRIVATE -Wl,--exclude-libs,ALL)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} weft/*.py weft/py.typed)
foreach(module ${modules})
  configure_file(${module} ${module} COPYONLY)
endforeach()

# Writing the stubs imports the package, also on a machine that has CUDA but no driver.
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(driver LD_PRELOAD=${CUDA_cuda_driver_LIBRARY})
endif()
add_custom_command(TARGET _native POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E env ${driver} ${Python_EXECUTABLE} -B -m nanobind.stubgen --quiet --recursive
          --import ${CMAKE_CURRENT_BINARY_DIR} --module weft._native --output-dir ${package})

install(DIRECTORY ${package} DESTINATION . COMPONENT python EXCLUDE_FROM_ALL USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)

# A project of its own, as a user's would be: cmake -S examples -B DIR -DCMAKE_PREFIX_PATH=<where weft is installed>
cmake_minimum_required(VERSION 3.25)
project(weft_examples LANGUAGES CXX)

find_package(weft 0.4 REQUIRED OPTIONAL_COMPONENTS mpi hdf5)
enable_testing()

# A Kokkos that was built with COMPILE_AS_CMAKE_LANGUAGE needs its language for each file that includes it.
enable_language(${Kokkos_COMPILE_LANGUAGE})
file(GLOB sources *.cpp)
set_source_files_properties(${sources} PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
set(CMAKE_CUDA_ARCHITECTURES ${Kokkos_CUDA_ARCHITECTURES})
set(CMAKE_CUDA_STANDARD 20)

set(examples boris_push)
if(TARGET weft::blas)
  list(APPEND examples first_calls manual gaussian_samples gaussian_process conjugate_gradients kalman_filter
       implicit_diffusion smoothing)
endif()
# Their default sizes take minutes in a build without optimisation.
set(kalman_filter_arguments 10000)
set(smoothing_arguments 200000)
foreach(example ${examples})
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE weft::weft)
  add_test(NAME ${example} COMMAND ${example} ${${example}_arguments})
endforeach()
if(TARGET weft::blas)
  target_link_libraries(conjugate_gradients PRIVATE Kokkos::kokkoskernels)
endif()

if(TARGET weft::blas AND TARGET weft::mpi AND TARGET weft::hdf5)
  include(mpi_test.cmake)
  foreach(example lennard_jones two_stream)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE weft::weft weft::mpi weft::hdf5)
    add_mpi_tests(${example} 1 2 3 4)
  endforeach()
endif()

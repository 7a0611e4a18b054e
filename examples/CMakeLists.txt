# A project of its own, as a user's would be: cmake -S examples -B DIR -DCMAKE_PREFIX_PATH=<where weft is installed>
cmake_minimum_required(VERSION 3.25)
project(weft_examples LANGUAGES CXX)

find_package(weft 0.2 REQUIRED)
find_package(MPI COMPONENTS CXX)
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
       implicit_diffusion)
endif()
foreach(example ${examples})
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE weft::weft)
  add_test(NAME ${example} COMMAND ${example})
endforeach()
if(TARGET weft::blas)
  target_link_libraries(conjugate_gradients PRIVATE Kokkos::kokkoskernels)
endif()

if(MPI_FOUND)
  add_executable(mpi_particles mpi_particles.cpp)
  target_link_libraries(mpi_particles PRIVATE weft::weft MPI::MPI_CXX)
  foreach(ranks 1 2 4)
    add_test(NAME mpi_particles_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                                 ${MPIEXEC_PREFLAGS} $<TARGET_FILE:mpi_particles>)
    # Open MPI refuses more ranks than cores, and root, as in a container.
    set_tests_properties(mpi_particles_${ranks} PROPERTIES ENVIRONMENT
      "OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
  endforeach()
endif()

# Adds a test that runs a program on so many ranks, with the arguments that follow.
function(add_mpi_test name program ranks)
  # Open MPI refuses more ranks than cores, and root, as in a container. Threads that spin would starve the other ranks.
  set(environment OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 KOKKOS_NUM_THREADS=1)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                                $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600 RUN_SERIAL ON)
endfunction()

# Adds one for each number of ranks that follows.
function(add_mpi_tests program)
  foreach(ranks ${ARGN})
    add_mpi_test(${program}_${ranks} ${program} ${ranks})
  endforeach()
endfunction()

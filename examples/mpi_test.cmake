# Adds a test that runs a program for each number of ranks that follows.
function(add_mpi_tests program)
  # Open MPI refuses more ranks than cores, and root, as in a container. Threads that spin would starve the other ranks.
  set(environment OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 KOKKOS_NUM_THREADS=1)
  foreach(ranks ${ARGN})
    add_test(NAME ${program}_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                                              $<TARGET_FILE:${program}>)
    set_tests_properties(${program}_${ranks} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600 RUN_SERIAL ON)
  endforeach()
endfunction()

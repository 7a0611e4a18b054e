message(STATUS "weft: weft::mpi, with MPI ${MPI_CXX_VERSION}")
add_library(weft_mpi INTERFACE)
add_library(weft::mpi ALIAS weft_mpi)
set_target_properties(weft_mpi PROPERTIES EXPORT_NAME mpi)
target_include_directories(weft_mpi INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(weft_mpi INTERFACE weft::particles MPI::MPI_CXX)

# An export of its own, so that only a project that asks for this component needs an MPI.
install(TARGETS weft_mpi EXPORT weft_mpi)
install(EXPORT weft_mpi NAMESPACE weft:: FILE weftMpiTargets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
install(DIRECTORY include/ TYPE INCLUDE)

message(STATUS "weft: weft::hdf5, with HDF5 ${HDF5_VERSION}")
weft_add_library(hdf5 src/read.cpp src/write.cpp)
target_include_directories(weft_hdf5 SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
# By their files, since only the HDF5 that these sources were compiled with will do.
target_link_libraries(weft_hdf5 PUBLIC weft::core PRIVATE ${HDF5_LIBRARIES})
if(HDF5_IS_PARALLEL) # its header includes MPI's
  target_link_libraries(weft_hdf5 PRIVATE $<BUILD_INTERFACE:MPI::MPI_CXX>)
endif()

message(STATUS "weft: weft::hdf5, with HDF5 ${HDF5_VERSION}")
add_library(weft_hdf5_library INTERFACE)
target_include_directories(weft_hdf5_library SYSTEM INTERFACE ${HDF5_INCLUDE_DIRS})
target_link_libraries(weft_hdf5_library INTERFACE ${HDF5_LIBRARIES})
if(HDF5_IS_PARALLEL) # its header includes MPI's
  target_link_libraries(weft_hdf5_library INTERFACE MPI::MPI_CXX)
endif()

weft_add_library(hdf5 src/attributes.cpp src/new_file.cpp src/read.cpp src/write.cpp src/xdmf.cpp)
# An install names the files, since only the HDF5 that these sources were compiled with will do.
target_link_libraries(weft_hdf5 PUBLIC weft::core PRIVATE $<BUILD_INTERFACE:weft_hdf5_library> ${HDF5_LIBRARIES})

set(device_folder generic)
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP)
  set(device_folder gpu)
endif()
weft_add_library(core
  src/box.cpp src/checks.cpp src/finalize.cpp src/first_touch.cpp src/paths.cpp src/scopes.cpp src/workspace.cpp src/host/cache.cpp
  src/host/queue.cpp src/${device_folder}/queue.cpp)
set_target_properties(weft_core PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(weft_core PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
if(OpenMP_omp_LIBRARY)
  # What Clang compiled needs its OpenMP. That serves a program from GCC too, if it comes before GCC's own.
  target_link_libraries(weft_core PUBLIC ${OpenMP_omp_LIBRARY})
endif()
target_link_libraries(weft_core PUBLIC Kokkos::kokkos)
# By default Intel's compiler reorders sums and flushes subnormals, also in the routines that a user's file instantiates.
target_compile_options(weft_core PUBLIC $<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>)
target_link_options(weft_core PUBLIC $<$<LINK_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>)

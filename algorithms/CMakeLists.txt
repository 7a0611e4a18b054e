set(sources src/frame/sort.cpp src/frame/transfer.cpp src/generic/accumulate.cpp src/generic/offsets.cpp)
if(WEFT_ENABLE_TUNED)
  list(APPEND sources src/host/random.cpp)
endif()
if(WEFT_TUNED_GPU)
  list(APPEND sources src/gpu/random_tiles.cpp src/gpu/tiling.cpp)
endif()
weft_add_library(algorithms ${sources})
target_link_libraries(weft_algorithms PUBLIC weft::core)
# for_each promises the compiler nothing about a user's function, so its loop is vectorised only behind a test that the
# arrays are apart. GCC gives up past 10 pairs of them, which 5 columns of an SoA can reach.
target_compile_options(weft_algorithms INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=vect-max-version-for-alias-checks=256>)

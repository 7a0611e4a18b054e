weft_add_library(algorithms src/random.cpp src/selection.cpp src/transfer.cpp)
target_link_libraries(weft_algorithms PUBLIC weft::core)

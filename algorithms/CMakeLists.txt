weft_add_library(algorithms src/selection.cpp src/transfer.cpp)
target_link_libraries(weft_algorithms PUBLIC weft::core)

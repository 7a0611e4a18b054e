weft_add_library(particles src/checks.cpp src/neighbours_double.cpp src/neighbours_float.cpp)
target_link_libraries(weft_particles PUBLIC weft::algorithms)

# A project of its own, as a user's would be: cmake -S examples -B DIR -DCMAKE_PREFIX_PATH=<where weft is installed>
cmake_minimum_required(VERSION 3.25)
project(weft_examples LANGUAGES CXX)

find_package(weft REQUIRED)

enable_testing()
add_executable(first_calls first_calls.cpp)
target_link_libraries(first_calls PRIVATE weft::weft)
add_test(NAME first_calls COMMAND first_calls)

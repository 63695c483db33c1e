cmake_minimum_required(VERSION 3.20)
project(control_loop C CXX)

find_package(qas REQUIRED)
set(FIT_OPTIONS "" CACHE STRING "A list of options for `qas fit`")

# The data is that of the attitude example.
add_executable(simulate ../attitude/simulate.c)
target_link_libraries(simulate PRIVATE m)
add_custom_command(OUTPUT train.csv COMMAND simulate 4000 1 > train.csv DEPENDS simulate VERBATIM)

qas_add_model(attitude MODEL attitude.qas DATA ${PROJECT_BINARY_DIR}/train.csv FIT_OPTIONS ${FIT_OPTIONS})

add_executable(control_loop main.cpp)
target_compile_features(control_loop PRIVATE cxx_std_17)
target_link_libraries(control_loop PRIVATE attitude)

# A whole project that uses an installed launchfit. Copy this folder anywhere, and run:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=$HOME/.local && cmake --build build && build/square
cmake_minimum_required(VERSION 3.10...3.31)
project(square LANGUAGES CXX CUDA)

find_package(launchfit REQUIRED)

add_executable(square main.cu)
target_link_libraries(square PRIVATE launchfit::launchfit)
set_target_properties(square PROPERTIES CUDA_STANDARD 14)

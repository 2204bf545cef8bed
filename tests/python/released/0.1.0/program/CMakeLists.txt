cmake_minimum_required(VERSION 3.24)
project(program LANGUAGES CXX)

find_package(thalweg 0.1 REQUIRED)
add_executable(program program.cpp)
target_link_libraries(program PRIVATE thalweg::thalweg)

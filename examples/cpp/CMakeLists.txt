cmake_minimum_required(VERSION 3.24)
project(dam_break LANGUAGES CXX)

find_package(thalweg 0.1 REQUIRED)
add_executable(dam_break dam_break.cpp)
target_link_libraries(dam_break PRIVATE thalweg::thalweg)

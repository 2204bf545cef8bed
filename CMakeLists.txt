cmake_minimum_required(VERSION 3.24)
project(thalweg VERSION 0.1.0 LANGUAGES CXX)

option(THALWEG_PYTHON "Build the Python module" OFF)
option(THALWEG_TESTS "Build the GoogleTest suite" OFF)
option(THALWEG_WERROR "Treat warnings as errors" OFF)
set(THALWEG_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(cmake/dependencies.cmake)

# Without fused multiply-adds, mirrored scenes and all instruction sets round alike.
add_compile_options(-ffp-contract=off -fno-math-errno
                    -Wall -Wextra -Wno-missing-field-initializers)
if(THALWEG_WERROR)
  add_compile_options(-Werror)
endif()
if(THALWEG_SANITIZE)
  add_compile_options(-fsanitize=${THALWEG_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${THALWEG_SANITIZE})
endif()

add_subdirectory(cpp)
include(cmake/package.cmake)
if(THALWEG_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()

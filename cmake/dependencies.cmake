# xtensor, xtl and xsimd are headers only. Installed copies are used if there are any; otherwise
# the headers are downloaded.
include(FetchContent)

function(thalweg_fetch_headers name version)
  message(STATUS "${name} is not installed: downloading ${version}. "
                 "Offline, install libxtensor-dev and libxsimd-dev (or conda-forge's) instead.")
  # A SOURCE_SUBDIR with no CMakeLists.txt keeps the project's own build and install rules out.
  FetchContent_Declare(${name}
    URL https://github.com/xtensor-stack/${name}/archive/refs/tags/${version}.tar.gz
    SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(${name})
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${name} INTERFACE ${${name}_SOURCE_DIR}/include)
endfunction()

find_package(xtensor CONFIG QUIET)
if(NOT xtensor_FOUND)
  thalweg_fetch_headers(xtl 0.8.2)
  thalweg_fetch_headers(xtensor 0.27.1)
  target_link_libraries(xtensor INTERFACE xtl)
endif()

find_package(xsimd CONFIG QUIET)
if(NOT xsimd_FOUND)
  thalweg_fetch_headers(xsimd 14.2.0)
endif()

find_package(Threads REQUIRED)

# xtensor, xtl and xsimd are headers only. Installed copies are used if there are any; otherwise
# the headers are downloaded.
include(FetchContent)

function(thalweg_fetch_headers name version sha256)
  message(STATUS "${name} is not installed: downloading ${version}. "
                 "Offline, install libxtensor-dev and libxsimd-dev (or conda-forge's) instead.")
  # A SOURCE_SUBDIR with no CMakeLists.txt keeps the project's own build and install rules out.
  FetchContent_Declare(${name}
    URL https://github.com/xtensor-stack/${name}/archive/${version}.tar.gz
    URL_HASH SHA256=${sha256}
    SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(${name})
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${name} INTERFACE ${${name}_SOURCE_DIR}/include)
endfunction()

# Given a version, find_package would turn down xsimd's later major versions too.
function(thalweg_require_version name least)
  if(${name}_FOUND AND ${name}_VERSION VERSION_LESS least)
    message(FATAL_ERROR "thalweg needs ${name} ${least} or later, but ${${name}_DIR} has "
                        "${${name}_VERSION}. Install a later one. " ${ARGN})
  endif()
endfunction()

function(thalweg_require_headers name least)
  thalweg_require_version(${name} ${least} "To have the build download it, pass "
    "-DCMAKE_DISABLE_FIND_PACKAGE_${name}=ON to CMake, or set CMAKE_ARGS to that for pip.")
endfunction()

find_package(xtensor CONFIG QUIET)
thalweg_require_headers(xtensor 0.24)
if(NOT xtensor_FOUND)
  thalweg_fetch_headers(xtl 0.8.2
    8fb38d6a5856aab5740d2ccb3d791d289f648d4cc506b94a1338fe5fce100c11)
  thalweg_fetch_headers(xtensor 0.27.1
    117c192ae3b7c37c0156dedaa88038e0599a6b264666c3c6c2553154b500fe23)
  target_link_libraries(xtensor INTERFACE xtl)
endif()

find_package(xsimd CONFIG QUIET)
thalweg_require_headers(xsimd 8.1)
if(NOT xsimd_FOUND)
  thalweg_fetch_headers(xsimd 14.2.0
    21e841ab684b05331e81e7f782431753a029ef7b7d9d6d3ddab837e7782a40ee)
endif()

find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS src/target.cpp)
list(FILTER sources EXCLUDE REGEX "/target\\.cpp$")
list(FILTER sources EXCLUDE REGEX "^src/device/")

add_library(thalweg STATIC ${sources})
add_library(thalweg::thalweg ALIAS thalweg)
target_compile_features(thalweg PUBLIC cxx_std_20)
target_include_directories(thalweg
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(thalweg
  PUBLIC $<BUILD_INTERFACE:xtensor> Threads::Threads PRIVATE $<BUILD_INTERFACE:xsimd>)

# With CMAKE_UNITY_BUILD each folder is compiled as one file, which reads xtensor only once.
set_target_properties(thalweg PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^src/([^/]+)/.*" "\\1" folder ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

# The kernels are written once: each target.cpp is compiled for each instruction set.
function(thalweg_add_kernels name arch)
  add_library(kernels_${name} OBJECT ${kernel_sources})
  target_include_directories(kernels_${name} PRIVATE include src)
  target_link_libraries(kernels_${name} PRIVATE xsimd)
  target_compile_definitions(kernels_${name}
    PRIVATE THALWEG_ARCH=${arch} THALWEG_KERNELS=${name}_kernels)
  target_compile_options(kernels_${name} PRIVATE ${ARGN})
  set_target_properties(kernels_${name} PROPERTIES UNITY_BUILD OFF)
  target_sources(thalweg PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  thalweg_add_kernels(sse2 sse2)
  thalweg_add_kernels(avx2 avx2 -mavx2)
  # xsimd refuses DQ without CD. GCC 12 warns of the undefined vectors in its own intrinsics.
  thalweg_add_kernels(avx512 avx512f -mavx512f -mavx512cd -mavx512dq
    -Wno-uninitialized $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  # clang-tidy would check the same source once for each.
  set_target_properties(kernels_avx2 kernels_avx512 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  # Sanitizing a kernel takes minutes, and the widest vectors that run here reach furthest.
  if(THALWEG_SANITIZE MATCHES address)
    include(CheckCXXSourceRuns)
    check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("avx512dq"); }]] runs_avx512)
    target_compile_options(kernels_sse2 PRIVATE -fno-sanitize=all)
    if(runs_avx512)
      target_compile_options(kernels_avx2 PRIVATE -fno-sanitize=all)
    else()
      target_compile_options(kernels_avx512 PRIVATE -fno-sanitize=all)
    endif()
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  thalweg_add_kernels(neon neon64)
else()
  message(FATAL_ERROR "thalweg runs on x86-64 and 64-bit Arm, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

if(THALWEG_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  thalweg_require_version(pybind11 3.0)
  file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${bindings})
  # Devices are reached through drivers in Python, so only the module has them.
  file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS src/device/*.cpp)
  add_library(device OBJECT ${device_sources})
  target_include_directories(device PUBLIC src)
  target_link_libraries(device PRIVATE thalweg xsimd)
  # It only records kernels, so optimising it further would just slow the build.
  target_compile_options(device PRIVATE -O1)
  set_target_properties(device PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(_core PRIVATE device thalweg)
  set_target_properties(_core PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  install(TARGETS _core DESTINATION thalweg COMPONENT python)
endif()

add_library(thalweg STATIC
  src/bodies/contacts.cpp
  src/bodies/fleet.cpp
  src/bodies/fleet_contacts.cpp
  src/bodies/floater.cpp
  src/bodies/forces.cpp
  src/bodies/hull.cpp
  src/bodies/spread.cpp
  src/bodies/touch_ground.cpp
  src/bodies/touch_other.cpp
  src/bodies/water_fit.cpp
  src/core/array.cpp
  src/core/bands.cpp
  src/core/block_mask.cpp
  src/core/communicator.cpp
  src/core/instruction_set.cpp
  src/core/ledger.cpp
  src/core/model.cpp
  src/core/team.cpp
  src/erosion/drop_solver.cpp
  src/erosion/earth.cpp
  src/erosion/outer_cells.cpp
  src/erosion/pipe_state.cpp
  src/erosion/pipe_step.cpp
  src/forcing/forcing.cpp
  src/forcing/landscape.cpp
  src/forcing/pattern.cpp
  src/forcing/rim.cpp
  src/forcing/schedule.cpp
  src/forcing/weather.cpp
  src/portable/elementary.cpp
  src/portable/hartley.cpp
  src/shallow_water/applied_forcing.cpp
  src/shallow_water/bodies_in_water.cpp
  src/shallow_water/gauge_recorder.cpp
  src/shallow_water/open_boundary.cpp
  src/shallow_water/open_faces.cpp
  src/shallow_water/solver_state.cpp
  src/shallow_water/solver_step.cpp
  src/shallow_water/step_limit.cpp
  src/shallow_water/sweeper.cpp
  src/shallow_water/tracers.cpp
  src/surface/ground_light.cpp
  src/surface/height_field.cpp
  src/surface/mesh.cpp
  src/surface/trail.cpp
  src/surface/voxel_light.cpp
  src/surface/voxel_liquid.cpp
  src/surface/voxel_mesh.cpp
  src/surface/water_body.cpp
  src/surface/water_surface.cpp
  src/voxel/levelling.cpp
  src/voxel/rules.cpp
  src/voxel/survey.cpp
  src/voxel/voxel_water.cpp
  src/voxel/world.cpp)
add_library(thalweg::thalweg ALIAS thalweg)
target_compile_features(thalweg PUBLIC cxx_std_20)
target_include_directories(thalweg
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(thalweg
  PUBLIC $<BUILD_INTERFACE:xtensor> Threads::Threads PRIVATE $<BUILD_INTERFACE:xsimd>)

# With CMAKE_UNITY_BUILD each folder is compiled as one file, which reads xtensor only once.
set_target_properties(thalweg PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources thalweg SOURCES)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^src/([^/]+)/.*" "\\1" folder ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

# The kernels are written once, and compiled once for each instruction set.
function(thalweg_add_kernels name arch)
  add_library(kernels_${name} OBJECT
    src/erosion/kernels/target.cpp src/shallow_water/kernels/target.cpp)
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
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  thalweg_add_kernels(neon neon64)
else()
  message(FATAL_ERROR "thalweg runs on x86-64 and 64-bit Arm, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

if(THALWEG_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  thalweg_require_version(pybind11 3.0)
  pybind11_add_module(_core NO_EXTRAS
    bindings/core.cpp bindings/erosion.cpp bindings/forcing.cpp bindings/module.cpp
    bindings/communicator.cpp bindings/shallow_water.cpp bindings/surface.cpp bindings/voxel.cpp
    bindings/portable.cpp)
  target_link_libraries(_core PRIVATE thalweg)
  set_target_properties(_core PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  install(TARGETS _core DESTINATION thalweg COMPONENT python)
endif()

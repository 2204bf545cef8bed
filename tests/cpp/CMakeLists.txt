if(THALWEG_GTEST_SOURCE)
  # A cross build has no compiled GoogleTest to find.
  add_subdirectory(${THALWEG_GTEST_SOURCE} googletest EXCLUDE_FROM_ALL)
  target_compile_options(gtest PRIVATE -w)
else()
  find_package(GTest REQUIRED)
endif()
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(thalweg_tests ${sources})
target_include_directories(thalweg_tests PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
target_link_libraries(thalweg_tests PRIVATE thalweg xsimd GTest::gtest_main)
# Beside the Python module, they are built only when asked for.
set_target_properties(thalweg_tests PROPERTIES
  EXCLUDE_FROM_ALL ${THALWEG_PYTHON} UNITY_BUILD_BATCH_SIZE 0)
gtest_discover_tests(thalweg_tests DISCOVERY_MODE PRE_TEST)

add_executable(thalweg_digests EXCLUDE_FROM_ALL digests.cpp)
target_link_libraries(thalweg_digests PRIVATE thalweg)

foreach(set avx2 avx512)
  if(TARGET kernels_${set} AND CMAKE_BUILD_TYPE STREQUAL Release)
    add_test(NAME Linking.SharesNoCodeWithOtherFiles/${set}
      COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DSET=${set}
              "-DOBJECTS=$<TARGET_OBJECTS:kernels_${set}>"
              -P ${CMAKE_CURRENT_SOURCE_DIR}/avx_symbols.cmake)
  endif()
endforeach()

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
gtest_discover_tests(thalweg_tests DISCOVERY_MODE PRE_TEST)

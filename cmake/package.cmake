# Installs the core, for find_package(thalweg). A wheel leaves this component out.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/thalweg)
install(TARGETS thalweg EXPORT thalweg-targets COMPONENT core
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/thalweg TYPE INCLUDE COMPONENT core)

# The public headers use xtensor, so a user must get the version that the library was built with.
if(xtensor_FOUND)
  target_link_libraries(thalweg INTERFACE $<INSTALL_INTERFACE:xtensor>)
else()
  set(bundled ${CMAKE_INSTALL_INCLUDEDIR}/thalweg/bundled)
  foreach(name xtensor xtl)
    FetchContent_GetProperties(${name} SOURCE_DIR source)
    install(DIRECTORY ${source}/include/ DESTINATION ${bundled} COMPONENT core)
    install(FILES ${source}/LICENSE DESTINATION ${bundled}/${name} COMPONENT core)
  endforeach()
  target_include_directories(thalweg INTERFACE $<INSTALL_INTERFACE:${bundled}>)
endif()

configure_file(cmake/thalweg-config.cmake.in thalweg-config.cmake @ONLY)
write_basic_package_version_file(thalweg-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT thalweg-targets NAMESPACE thalweg:: DESTINATION ${package_folder} COMPONENT core)
install(FILES ${PROJECT_BINARY_DIR}/thalweg-config.cmake
              ${PROJECT_BINARY_DIR}/thalweg-config-version.cmake
  DESTINATION ${package_folder} COMPONENT core)

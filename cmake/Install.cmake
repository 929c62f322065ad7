include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Par")

# A CMake before 3.23 knows no file sets, and takes the include folder from INCLUDES.
install(TARGETS par par_plugin EXPORT Par
    LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
    FILE_SET HEADERS COMPONENT development
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT Par NAMESPACE par:: FILE ParTargets.cmake DESTINATION "${package_dir}" COMPONENT development)

# Every later version runs what was written for an earlier one.
write_basic_package_version_file("${PROJECT_BINARY_DIR}/ParConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES cmake/ParConfig.cmake cmake/ParCopy.cmake cmake/ParHelpers.cmake "${PROJECT_BINARY_DIR}/ParConfigVersion.cmake"
    DESTINATION "${package_dir}" COMPONENT development)

file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH to_includes "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/par.pc.in par.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/par.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT development)

install(FILES README.md DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/libpar" COMPONENT development)
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/libpar" COMPONENT development)

include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Par")

install(TARGETS par par_plugin EXPORT Par FILE_SET HEADERS)
install(EXPORT Par NAMESPACE par:: FILE ParConfig.cmake DESTINATION "${package_dir}")

# Every later version runs what was written for an earlier one.
write_basic_package_version_file("${PROJECT_BINARY_DIR}/ParConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/ParConfigVersion.cmake" DESTINATION "${package_dir}")

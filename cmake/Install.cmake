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
install(FILES cmake/ParConfig.cmake cmake/ParCopy.cmake cmake/ParHelpers.cmake cmake/ParMpi.cmake
    "${PROJECT_BINARY_DIR}/ParConfigVersion.cmake" DESTINATION "${package_dir}" COMPONENT development)
install(DIRECTORY mpi DESTINATION "${package_dir}" COMPONENT development)

file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH to_includes "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/par.pc.in par.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/par.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT development)

set(doc_dir "${CMAKE_INSTALL_DATAROOTDIR}/doc/libpar")
install(CODE "include([[${CMAKE_CURRENT_LIST_DIR}/InstallManual.cmake]])
    par_install_manual([[${PROJECT_SOURCE_DIR}]] [[${doc_dir}]])" COMPONENT development)

# The terms of the code that is compiled in, where Debian's packages have them.
function(par_install_notices component)
    foreach(package IN LISTS ARGN)
        file(REAL_PATH /usr/share/doc/${package}/copyright notice)
        install(FILES "${notice}" DESTINATION "${doc_dir}/notices" RENAME ${package} COMPONENT ${component} OPTIONAL)
    endforeach()
endfunction()
par_install_notices(runtime libhwy-dev libspdlog-dev libfmt-dev libxbyak-dev)
if(TARGET parctl)
    par_install_notices(parctl libcli11-dev nlohmann-json3-dev)
endif()
if(TARGET par_hip)
    par_install_notices(hip librocprim-dev)
endif()

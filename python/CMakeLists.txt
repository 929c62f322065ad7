find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.10 CONFIG REQUIRED)
if(NOT TARGET parctl)
    message(FATAL_ERROR "The Python package needs parctl, and so CLI11 and nlohmann/json (libcli11-dev, nlohmann-json3-dev)")
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(par_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN libpar ${sources})
par_configure_target(par_python)
target_link_libraries(par_python PRIVATE par::par)
add_dependencies(par_python parctl)

# The build folder has the package as it is installed, made of links.
set(package "${CMAKE_CURRENT_BINARY_DIR}/libpar")
set_target_properties(par_python PROPERTIES
    OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}$<0:>" INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")
file(MAKE_DIRECTORY "${package}")
file(GLOB parts CONFIGURE_DEPENDS libpar/*.py)
foreach(part IN LISTS parts ITEMS "${PROJECT_BINARY_DIR}/bin")
    cmake_path(GET part FILENAME name)
    file(CREATE_LINK "${part}" "${package}/${name}" SYMBOLIC)
endforeach()

if(SKBUILD)
    install(TARGETS par_python LIBRARY DESTINATION . COMPONENT runtime)
    file(GLOB notice "${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE")
    install(FILES ${notice} DESTINATION share/doc/libpar/notices RENAME nanobind COMPONENT runtime)
endif()

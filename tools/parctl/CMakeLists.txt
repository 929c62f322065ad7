file(GLOB sources CONFIGURE_DEPENDS *.cpp)
par_add_program(parctl ${sources})
par_precompile(parctl <nlohmann/json.hpp>)
target_link_libraries(parctl PRIVATE par_conformance CLI11::CLI11 nlohmann_json::nlohmann_json)
# Its time is spent in libpar, and its headers take long to optimise.
target_compile_options(parctl PRIVATE $<$<CONFIG:Release>:-O1>)

file(RELATIVE_PATH to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(parctl PROPERTIES INSTALL_RPATH "$ORIGIN/${to_library}")
if(Par_INSTALL)
    install(TARGETS parctl COMPONENT parctl)
endif()

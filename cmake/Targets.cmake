# What all of the project's own targets have in common. Nothing here reaches a user's targets.

par_switch(WARNINGS_AS_ERRORS "Fail on a compiler warning in libpar's own code")
par_switch(CHECK_ABI "Keep the types of the exported functions, and test them with abidiff")
par_switch(FUZZ "Link the fuzzers with libFuzzer")
par_switch(PRECOMPILE "Precompile the standard headers and compile each folder of the core as one file, which builds sooner but hides a missing #include")
par_switch(INSTALL "Let cmake --install install libpar" ${PROJECT_IS_TOP_LEVEL})
set(Par_POCL_CACHE "${PROJECT_BINARY_DIR}/kernel-cache/pocl" CACHE PATH "Where PoCL keeps the kernels of the tests")

set(PAR_LIBRARY_BUILD_DIR "${PROJECT_BINARY_DIR}/lib")
set(PAR_PLUGIN_BUILD_DIR "${PAR_LIBRARY_BUILD_DIR}/par")

function(par_configure_target target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 99 C_EXTENSIONS OFF
        CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
        COMPILE_WARNING_AS_ERROR ${Par_WARNINGS_AS_ERRORS} UNITY_BUILD OFF
        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    # libpar looks for its plugins by name and beside itself, whatever an including project has set.
    _par_keep_file_name(${target})
    foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
        string(TOUPPER "${configuration}" configuration)
        set_property(TARGET ${target} PROPERTY LIBRARY_OUTPUT_DIRECTORY_${configuration})
    endforeach()
    # The ABI's tables are made to be filled in part. Floats follow IEEE 754 whatever the builder's flags, and
    # a * b + c is never fused.
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fno-fast-math -ffp-contract=off)
    # A project that includes libpar may have no build type, which would mean no optimisation.
    target_compile_options(${target} PRIVATE "$<$<CONFIG:>:-O3;-DNDEBUG>")
    target_compile_definitions(${target} PRIVATE LIBPAR_VERSION="${PROJECT_VERSION}")
endfunction()

# par_precompile(TARGET [more headers]). The standard headers take half of most files' time.
# A source with options of its own must set SKIP_PRECOMPILE_HEADERS, or g++ may crash.
function(par_precompile target)
    if(Par_PRECOMPILE)
        set(headers algorithm array atomic chrono cmath filesystem functional map memory mutex numeric optional
            random ranges span sstream string thread variant vector)
        list(TRANSFORM headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
        target_precompile_headers(${target} PRIVATE ${headers} ${ARGN})
        # ccache gives a precompiled header back with a new time.
        target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
    endif()
endfunction()

function(par_export_only target map)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${map}" "LINKER:-z,nodelete")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${map}")
endfunction()

# par_add_module(TARGET NAME <name> FOLDER <folder> SOURCES <files> [EXPORTS <version script>]) builds <folder>/<name>.so.
function(par_add_module target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;FOLDER;EXPORTS" "SOURCES")
    if(NOT arg_EXPORTS)
        set(arg_EXPORTS "${PROJECT_SOURCE_DIR}/plugins/exports.map")
    endif()
    add_library(${target} MODULE ${arg_SOURCES})
    par_configure_target(${target})
    par_export_only(${target} "${arg_EXPORTS}")
    target_link_libraries(${target} PRIVATE par::plugin)
    # The empty generator expression keeps multi-config generators from adding a folder.
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${arg_NAME} LIBRARY_OUTPUT_DIRECTORY "${arg_FOLDER}$<0:>")
endfunction()

# par_ship_plugin(TARGET COMPONENT [SUBFOLDER]) installs it, and lets par_copy_beside know of it.
function(par_ship_plugin target component)
    if(Par_INSTALL)
        install(TARGETS ${target} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/par/${ARGN}" COMPONENT ${component})
    endif()
    set_property(GLOBAL APPEND PROPERTY PAR_SHIPPED_PLUGINS ${target})
endfunction()

# par_add_program(TARGET <sources>) builds a program that links libpar.
function(par_add_program target)
    add_executable(${target} ${ARGN})
    par_configure_target(${target})
    target_link_libraries(${target} PRIVATE par::par)
endfunction()

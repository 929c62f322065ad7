# The functions that a user's project gets, from find_package and from add_subdirectory alike.

cmake_policy(PUSH)
cmake_policy(VERSION 3.19...3.25)

# libpar finds a plugin by its file's name, so the project's postfixes, such as "d" for Debug, must not change that.
function(_par_keep_file_name target)
    foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
        string(TOUPPER "${configuration}" configuration)
        set_property(TARGET ${target} PROPERTY ${configuration}_POSTFIX)
    endforeach()
endfunction()

# par_add_plugin(NAME <sources>) adds the target NAME, which builds the plugin NAME.so.
function(par_add_plugin name)
    add_library(${name} MODULE ${ARGN})
    target_link_libraries(${name} PRIVATE par::plugin)
    _par_keep_file_name(${name})
    set_target_properties(${name} PROPERTIES PREFIX ""
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# par_copy_beside(TARGET [PLUGINS <targets of par_add_plugin>] [INSTALL_DESTINATION <folder> [COMPONENT <name>]])
#
# Keeps a copy of libpar and its plugins in TARGET's folder, and makes TARGET look there first.
# With INSTALL_DESTINATION, they are installed in that folder too.
function(par_copy_beside target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "INSTALL_DESTINATION;COMPONENT" PLUGINS)
    if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "par_copy_beside takes TARGET [PLUGINS <targets>] "
            "[INSTALL_DESTINATION <folder> [COMPONENT <name>]], not: ${ARGV}")
    endif()
    foreach(name IN LISTS target arg_PLUGINS)
        if(NOT TARGET ${name})
            message(FATAL_ERROR "par_copy_beside was given \"${name}\", which is not a target")
        endif()
    endforeach()
    list(TRANSFORM arg_PLUGINS REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE plugin_files)

    # In the command itself, this would make a cycle under a project's policies from before CMake 3.19.
    set(folder_file "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}_libpar-$<CONFIG>.txt")
    file(GENERATE OUTPUT "${folder_file}" CONTENT "$<TARGET_FILE_DIR:${target}>")
    add_custom_target(${target}_libpar VERBATIM COMMAND "${CMAKE_COMMAND}"
        "-DLIBRARY=$<TARGET_SONAME_FILE:par::par>" "-DPLUGINS=${plugin_files}" "-DFOLDER_FILE=${folder_file}"
        "-DLOCK=${CMAKE_BINARY_DIR}/CMakeFiles/libpar.lock" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ParCopy.cmake")
    get_property(shipped GLOBAL PROPERTY PAR_SHIPPED_PLUGINS)
    add_dependencies(${target}_libpar par::par ${shipped} ${arg_PLUGINS})
    add_dependencies(${target} ${target}_libpar)

    foreach(kind BUILD_RPATH INSTALL_RPATH)
        get_property(paths TARGET ${target} PROPERTY ${kind})
        set_property(TARGET ${target} PROPERTY ${kind} "$ORIGIN" ${paths})
    endforeach()

    if(arg_INSTALL_DESTINATION)
        set(component "")
        if(arg_COMPONENT)
            set(component COMPONENT "${arg_COMPONENT}")
        endif()
        install(FILES "$<TARGET_SONAME_FILE:par::par>" DESTINATION "${arg_INSTALL_DESTINATION}" ${component})
        install(DIRECTORY "$<TARGET_FILE_DIR:par::par>/par" DESTINATION "${arg_INSTALL_DESTINATION}" ${component})
        install(FILES ${plugin_files} DESTINATION "${arg_INSTALL_DESTINATION}/par" ${component})
    endif()
endfunction()

cmake_policy(POP)

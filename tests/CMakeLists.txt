set(PAR_TEST_PLUGINS "${CMAKE_CURRENT_BINARY_DIR}/plugins")

set(backends "cpp threads")
set(best_backend threads)
if(TARGET par_omp)
    set(best_backend omp)
endif()
if(TARGET par_tbb)
    string(APPEND backends " tbb")
    set(best_backend tbb)
    find_package(TBB REQUIRED)
endif()
# Last, since tests take the last for many threads, and oneTBB starts no more than there are cores.
if(TARGET par_omp)
    string(APPEND backends " omp")
    find_package(OpenMP REQUIRED)
endif()
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
list(GET CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES 0 standard_headers)

add_library(par_test_support STATIC
    support/contexts.cpp support/installation.cpp support/process.cpp support/random_expression.cpp
    support/random_kernel.cpp support/sampled_checks.cpp support/snippets.cpp)
par_configure_target(par_test_support)
par_precompile(par_test_support "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/support/catch.h>")
target_include_directories(par_test_support PUBLIC .)
target_link_libraries(par_test_support PUBLIC par_conformance Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(par_test_support PUBLIC
    PAR_BEST_BACKEND="${best_backend}"
    PAR_BIN="${PROJECT_BINARY_DIR}/bin"
    PAR_BUILD="${PROJECT_BINARY_DIR}"
    PAR_BUILT_BACKENDS="${backends}"
    PAR_C_COMPILER="${CMAKE_C_COMPILER}"
    PAR_C_FLAGS="${CMAKE_C_FLAGS}"
    PAR_CXX_COMPILER="${CMAKE_CXX_COMPILER}"
    PAR_CATCH_MAJOR=${Catch2_VERSION_MAJOR}
    PAR_CMAKE="${CMAKE_COMMAND}"
    PAR_EMULATOR="${emulator}"
    PAR_GENERATOR="${CMAKE_GENERATOR}"
    PAR_LIBDIR="${CMAKE_INSTALL_LIBDIR}"
    PAR_LIBRARY="$<TARGET_FILE:par>"
    PAR_SOURCE="${PROJECT_SOURCE_DIR}"
    PAR_STANDARD_HEADERS="${standard_headers}"
    PAR_TEST_PLUGINS="${PAR_TEST_PLUGINS}")
# Catch2's macros take long to optimise.
target_compile_options(par_test_support PUBLIC $<$<CONFIG:Release>:-O1>)
if(Catch2_VERSION_MAJOR LESS 3)
    add_library(par_catch_main STATIC support/catch_main.cpp)
    par_configure_target(par_catch_main)
    target_compile_options(par_catch_main PRIVATE -O0 -fno-sanitize=all)
    target_link_libraries(par_catch_main PUBLIC Catch2::Catch2)
    target_link_libraries(par_test_support PUBLIC par_catch_main)
else()
    target_link_libraries(par_test_support PUBLIC Catch2::Catch2WithMain)
endif()

find_package(hwy REQUIRED)
find_package(spdlog REQUIRED)

# The plugins and programs that any test may load or run.
add_custom_target(par_test_fixtures)
add_subdirectory(plugins)
add_subdirectory(programs)

if(TARGET par_hip)
    find_package(HipToolchain REQUIRED)
    # It has as much of HIP as the rocPRIM of that time needs, and switches stacks in x86 assembly.
    if(HipToolchain_VERSION VERSION_LESS 5.4 AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
        add_subdirectory(hip_emulation)
    endif()
endif()

foreach(variable BACKEND HOST_BACKEND NUM_THREADS STRICT DETERMINISTIC LOG INSTRUCTION_SET JIT SCRATCH_LIMIT)
    list(APPEND clean_environment "PAR_${variable}=unset:")
endforeach()
# PoCL's cache may outlive a build. libpar's own is under test, so it starts empty with each build folder.
list(APPEND clean_environment "PAR_CACHE_DIR=set:${PROJECT_BINARY_DIR}/kernel-cache" "POCL_CACHE_DIR=set:${Par_POCL_CACHE}")

# par_register_test(NAME PROGRAM PLUGIN_FOLDER [VARIABLE=value...])
function(par_register_test name program plugins)
    # A program's cases share loaded plugins and warnings that are given once, and newer Catch2 would shuffle them.
    add_test(NAME ${name} COMMAND ${program} --order decl)
    # Only a program in which nothing failed may count as skipped, so no sanitizer's report may follow the summary.
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT_MODIFICATION "${clean_environment};PAR_PLUGIN_PATH=set:${PAR_TEST_PLUGINS}/${plugins}"
        ENVIRONMENT "${ARGN}"
        SKIP_REGULAR_EXPRESSION "SKIPPED: .*(All tests passed .[0-9a-z ]*|assertions: - none -)[^A-Za-z]*$")
endfunction()

function(par_set_jit test value)
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT_MODIFICATION PAR_JIT=set:${value})
endfunction()

function(par_skip_test name why)
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED: ${why}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

function(par_build_test_alone name)
    par_add_program(${name}_test ${name}_test.cpp ${ARGN})
    target_link_libraries(${name}_test PRIVATE par_test_support)
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    if(Par_PRECOMPILE)
        target_precompile_headers(${name}_test REUSE_FROM par_test_support)
    endif()
endfunction()

function(par_build_test name)
    par_build_test_alone(${name} ${ARGN})
    add_dependencies(${name}_test par_test_fixtures)
endfunction()

# par_add_test(NAME [more sources]) builds and registers NAME_test.cpp. It sees ${plugin_folder}.
function(par_add_test name)
    par_build_test(${name} ${ARGN})
    par_register_test(${name} ${name}_test ${plugin_folder})
endfunction()

# par_check(NAME <parctl check's arguments> [MAY_DECLINE <regex>]) runs the conformance suite as a user would.
function(par_check name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" MAY_DECLINE "")
    add_test(NAME check_${name} COMMAND "${CMAKE_COMMAND}" -DPARCTL=$<TARGET_FILE:parctl>
        "-DARGUMENTS=${arg_UNPARSED_ARGUMENTS}" "-DMAY_DECLINE=${arg_MAY_DECLINE}"
        -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/support/check_backends.cmake")
    set_tests_properties(check_${name} PROPERTIES ENVIRONMENT_MODIFICATION "${clean_environment};PAR_PLUGIN_PATH=unset:")
endfunction()

file(GLOB pocl /etc/OpenCL/vendors/*pocl*.icd)
if(TARGET par_opencl AND pocl)
    target_compile_definitions(par_test_support PUBLIC PAR_HAS_POCL)
    add_dependencies(par_test_fixtures par_opencl)
endif()

set(plugin_folder good)
foreach(subject abi algorithms api cpp devices examples expr fuzz gpu process routing safety tools)
    add_subdirectory(${subject})
endforeach()
if(TARGET par_mpi)
    add_subdirectory(mpi)
endif()
if(TARGET par_python)
    add_subdirectory(python)
endif()
if(PAR_BUILD_EXAMPLES AND PAR_BUILD_PARCTL AND Par_INSTALL AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(shipping)
else()
    par_skip_test(shipping "it needs the examples, parctl, Par_INSTALL and a native build")
endif()

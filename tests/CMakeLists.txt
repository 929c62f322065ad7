set(PAR_TEST_PLUGINS "${CMAKE_CURRENT_BINARY_DIR}/plugins")

set(backends cpp)
set(best_backend cpp)
if(TARGET par_omp)
    set(best_backend omp)
endif()
if(TARGET par_tbb)
    string(APPEND backends " tbb")
    set(best_backend tbb)
endif()
# Last, since tests take the last for many threads, and only OpenMP starts more than there are cores.
if(TARGET par_omp)
    string(APPEND backends " omp")
endif()
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
list(GET CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES 0 standard_headers)

add_library(par_test_support STATIC
    support/contexts.cpp support/installation.cpp support/process.cpp support/random_expression.cpp
    support/sampled_checks.cpp support/snippets.cpp)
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
    target_sources(par_test_support PRIVATE support/catch_main.cpp)
    set_source_files_properties(support/catch_main.cpp PROPERTIES
        COMPILE_OPTIONS -fno-sanitize=address,undefined SKIP_PRECOMPILE_HEADERS ON)
    target_link_libraries(par_test_support PUBLIC Catch2::Catch2)
else()
    target_link_libraries(par_test_support PUBLIC Catch2::Catch2WithMain)
endif()

add_subdirectory(plugins)

if(TARGET par_hip)
    find_package(HipToolchain REQUIRED)
    # It has as much of HIP as the rocPRIM of that time needs, and switches stacks in x86 assembly.
    if(HipToolchain_VERSION VERSION_LESS 5.4 AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
        add_subdirectory(hip_emulation)
    endif()
endif()

par_add_program(par_test_client programs/client.c)
target_compile_definitions(par_test_client PRIVATE _GNU_SOURCE)
target_link_options(par_test_client PRIVATE LINKER:--enable-new-dtags)
add_dependencies(par_test_support par_test_client)

par_add_program(par_test_forker programs/forker.c)
target_compile_definitions(par_test_forker PRIVATE _GNU_SOURCE)
target_link_libraries(par_test_forker PRIVATE Threads::Threads)

par_add_program(par_test_forks_under_sink programs/forks_under_sink.cpp)
target_link_libraries(par_test_forks_under_sink PRIVATE Threads::Threads)

find_package(hwy REQUIRED)
find_package(spdlog REQUIRED)
par_add_program(par_test_neighbour programs/neighbour.cpp)
# A run path does not serve the libraries of libraries, so it names libhwy itself.
target_link_libraries(par_test_neighbour PRIVATE -Wl,--no-as-needed hwy::hwy hwy::hwy_contrib spdlog::spdlog)

# Builds a program that loads libpar by dlopen.
function(par_add_loader name)
    add_executable(par_test_${name} programs/${name}.c)
    par_configure_target(par_test_${name})
    target_link_libraries(par_test_${name} PRIVATE par::plugin ${CMAKE_DL_LIBS} ${ARGN})
    add_dependencies(par_test_support par_test_${name})
endfunction()
par_add_loader(unload)
par_add_loader(racing_loader Threads::Threads)
target_compile_definitions(par_test_racing_loader PRIVATE _GNU_SOURCE)
set_target_properties(par_test_racing_loader PROPERTIES ENABLE_EXPORTS ON LINKER_LANGUAGE CXX)
# AddressSanitizer cannot pass on an exception unless the C++ runtime is there from the start.
target_link_options(par_test_racing_loader PRIVATE LINKER:--no-as-needed)

add_library(par_test_calls_on_load MODULE programs/calls_on_load.c)
par_configure_target(par_test_calls_on_load)
target_compile_definitions(par_test_calls_on_load PRIVATE _GNU_SOURCE PAR_LIBRARY="$<TARGET_FILE:par>")
target_link_libraries(par_test_calls_on_load PRIVATE -Wl,--no-as-needed par::par ${CMAKE_DL_LIBS})

foreach(variable BACKEND HOST_BACKEND NUM_THREADS STRICT DETERMINISTIC LOG INSTRUCTION_SET)
    list(APPEND clean_environment "PAR_${variable}=unset:")
endforeach()
list(APPEND clean_environment
    "PAR_CACHE_DIR=set:${PROJECT_BINARY_DIR}/kernel-cache" "POCL_CACHE_DIR=set:${PROJECT_BINARY_DIR}/kernel-cache/pocl")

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

function(par_skip_test name why)
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED: ${why}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

function(par_build_test name)
    par_add_program(${name}_test ${name}_test.cpp ${ARGN})
    target_link_libraries(${name}_test PRIVATE par_test_support)
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    if(Par_PRECOMPILE)
        target_precompile_headers(${name}_test REUSE_FROM par_test_support)
    endif()
endfunction()

# par_add_test(NAME [more sources]) builds and registers NAME_test.cpp. It sees ${plugin_folder}.
function(par_add_test name)
    par_build_test(${name} ${ARGN})
    par_register_test(${name} ${name}_test ${plugin_folder})
endfunction()

file(GLOB pocl /etc/OpenCL/vendors/*pocl*.icd)
if(TARGET par_opencl AND pocl)
    target_compile_definitions(par_test_support PUBLIC PAR_HAS_POCL)
    add_dependencies(par_test_support par_opencl)
endif()

set(plugin_folder devices)
add_subdirectory(cpp)
par_add_test(devices)
par_add_test(device_faults)
par_add_test(queued_catalogue)

set(plugin_folder good)
foreach(name arguments c_oracle callbacks catalogue_arguments chains conformance context expressions floats huge loader memory process routing sort_paths top_k tree_order)
    par_add_test(${name})
endforeach()
add_dependencies(process_test par_test_calls_on_load par_test_forker par_test_forks_under_sink par_test_neighbour)
target_compile_definitions(process_test PRIVATE PAR_CALLS_ON_LOAD="$<TARGET_FILE:par_test_calls_on_load>")
add_subdirectory(abi)
add_subdirectory(fuzz)
add_subdirectory(safety)
if(PAR_BUILD_EXAMPLES AND PAR_BUILD_PARCTL AND Par_INSTALL AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(shipping)
else()
    par_skip_test(shipping "it needs the examples, parctl, Par_INSTALL and a native build")
endif()
par_add_test(cpu_limit "${PROJECT_SOURCE_DIR}/core/support/cpu_limit.cpp" "${PROJECT_SOURCE_DIR}/core/support/text.cpp")
if(TARGET par_omp)
    find_package(OpenMP REQUIRED)
    par_add_loader(late_loader OpenMP::OpenMP_C)
    par_add_program(par_test_openmp_client programs/client.c)
    target_compile_definitions(par_test_openmp_client PRIVATE _GNU_SOURCE)
    target_link_libraries(par_test_openmp_client PRIVATE OpenMP::OpenMP_C)
    add_dependencies(process_test par_test_openmp_client)
    list(GET OpenMP_C_LIBRARIES 0 openmp_runtime)
    target_compile_definitions(process_test PRIVATE
        PAR_LATE_LOADER="$<TARGET_FILE:par_test_late_loader>" PAR_OPENMP_RUNTIME="${openmp_runtime}")
endif()
if(TARGET par_tbb)
    find_package(TBB REQUIRED)
    target_compile_definitions(tree_order_test PRIVATE PAR_HAS_TBB)
    target_link_libraries(tree_order_test PRIVATE TBB::tbb)
endif()
if(TARGET par_tbb AND TARGET par_omp)
    par_add_test(nesting)
    target_link_libraries(nesting_test PRIVATE TBB::tbb OpenMP::OpenMP_CXX)
    set_target_properties(nesting_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
if(PAR_BUILD_EXAMPLES)
    par_add_test(suffix_array)
    add_dependencies(suffix_array_test par_example_hello par_example_suffix_array)
    par_add_test(jobs)
    add_dependencies(jobs_test par_example_cell_list par_example_query par_example_sparse_matrix par_example_stencil
        par_example_cell_list_cpp par_example_query_cpp)
endif()

# par_check_newest_march(TARGET SOURCE): -march=native must compile on newer processors than this machine's.
function(par_check_newest_march target source)
    add_test(NAME newest_march_${target} COMMAND_EXPAND_LISTS COMMAND "${CMAKE_CXX_COMPILER}"
        -std=c++20 -march=${newest_march} -fsyntax-only "${PROJECT_SOURCE_DIR}/${source}"
        "-D$<JOIN:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,;-D>"
        "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>")
endfunction()
set(newest_march sapphirerapids)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    set(newest_march armv9-a)
endif()
check_cxx_compiler_flag(-march=${newest_march} PAR_HAS_NEWEST_MARCH)
if(PAR_HAS_NEWEST_MARCH)
    par_check_newest_march(par core/host/simd/chain.cpp)
    if(TARGET par-bench)
        par_check_newest_march(par-bench bench/contests/passes/bandwidth.cpp)
    endif()
endif()

if(TARGET par-bench AND TARGET par_omp)
    par_add_test(bench)
    add_dependencies(bench_test par-bench)
    target_link_libraries(bench_test PRIVATE nlohmann_json::nlohmann_json)
    par_register_test(bench_commands "bench_test;[commands]" good)
    set_tests_properties(bench_commands PROPERTIES LABELS slow)
endif()

if(PAR_BUILD_PARCTL)
    par_add_test(parctl)
    target_link_libraries(parctl_test PRIVATE nlohmann_json::nlohmann_json)

    # par_check(NAME BACKEND [options]) runs the conformance suite as a user would.
    function(par_check name)
        add_test(NAME check_${name} COMMAND parctl check ${ARGN})
        set_tests_properties(check_${name} PROPERTIES ENVIRONMENT_MODIFICATION "${clean_environment};PAR_PLUGIN_PATH=unset:")
    endfunction()
    # The test "conformance" runs the same suite on these at every size and with every instruction set.
    separate_arguments(backends)
    par_check(shipped ${backends} builtin --max-size 1e3)
    par_check(device $<TARGET_FILE:par_test_testdev> --max-size 3e5)
    # The core moves its strided arrays an element at a time.
    par_check(bare_device $<TARGET_FILE:par_test_baredev> --max-size 5e3)
    par_check(c_source $<TARGET_FILE:par_test_compiler> --only transform,transform_reduce --max-size 2e3)
endif()

add_subdirectory(gpu)

# The longest start first, so that no core idles at the end.
set_tests_properties(conformance PROPERTIES COST 500)

# It checks four billion elements, which needs the vectoriser.
set_source_files_properties(huge_test.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)

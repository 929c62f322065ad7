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

    # The test "conformance" runs the same suite on these at every size and with every instruction set.
    separate_arguments(backends)
    par_check(shipped ${backends} builtin --max-size 1e3)
    par_check(compiled cpp --max-size 2e4)
    par_set_jit(check_compiled eager)
    string(JOIN | deterministic_float_folds
        "par_(reduce|exclusive_scan): [a-z]+:0 declines: it adds in an order of its own"
        "par_[a-z_]+: [a-z]+ lacks PAR_ALGORITHMS_KEEP_FLOAT_ORDER, .*")
    # None of these plugins has PAR_CAN_FORALL, and a kernel cannot be composed.
    par_check(device $<TARGET_FILE:par_test_testdev> --max-size 3e5 --except kernels MAY_DECLINE "${deterministic_float_folds}")
    # The core moves its strided arrays an element at a time.
    par_check(bare_device $<TARGET_FILE:par_test_baredev> --max-size 5e3 --except kernels MAY_DECLINE "${deterministic_float_folds}")
    # These two have every family through `run`, and none of the eight functions.
    par_check(run_on_device $<TARGET_FILE:par_test_rundev> --max-size 1e3 --except kernels)
    par_check(run_on_host $<TARGET_FILE:par_test_runhost> --max-size 1e3 --except kernels)
    par_check(c_source $<TARGET_FILE:par_test_compiler> --only transform,transform_reduce,loops --max-size 2e3)
endif()

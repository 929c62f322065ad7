foreach(name float_mode properties small_stack)
    par_add_test(${name})
endforeach()

add_library(par_test_allocations OBJECT allocations.cpp)
par_configure_target(par_test_allocations)
target_include_directories(par_test_allocations PRIVATE ..)
foreach(name first_use_faults memory_faults view_memory)
    par_add_test(${name})
    target_link_libraries(${name}_test PRIVATE par_test_allocations)
endforeach()

# The first call then makes the machine code that an expression keeps for good.
par_set_jit(memory_faults eager)

par_test_plugin(pool pool "${PROJECT_SOURCE_DIR}/examples/plugins/pool/pool.c")
target_link_libraries(par_test_pool PRIVATE Threads::Threads)
# ThreadSanitizer has a build of its own, for this test only.
par_build_test_alone(races)
add_dependencies(races_test par_test_pool)
par_register_test(races races_test pool PAR_BACKEND=pool PAR_NUM_THREADS=4)

# It takes minutes and 20 GiB, so it is built, but left to be run by hand. Its loops need the vectoriser.
par_build_test(scale)
set_source_files_properties(scale_test.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)

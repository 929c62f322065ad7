par_add_test(resource_limits "${PROJECT_SOURCE_DIR}/core/process/resource_limits.cpp" "${PROJECT_SOURCE_DIR}/core/support/text.cpp")

par_add_test(process)
add_dependencies(process_test par_test_calls_on_load par_test_forker par_test_forks_under_sink par_test_neighbour)
target_compile_definitions(process_test PRIVATE PAR_CALLS_ON_LOAD="$<TARGET_FILE:par_test_calls_on_load>")
if(TARGET par_omp)
    add_dependencies(process_test par_test_openmp_client)
    list(GET OpenMP_C_LIBRARIES 0 openmp_runtime)
    target_compile_definitions(process_test PRIVATE
        PAR_LATE_LOADER="$<TARGET_FILE:par_test_late_loader>" PAR_OPENMP_RUNTIME="${openmp_runtime}")
endif()

if(TARGET par_tbb AND TARGET par_omp)
    par_add_test(nesting)
    target_link_libraries(nesting_test PRIVATE TBB::tbb OpenMP::OpenMP_CXX)
    set_target_properties(nesting_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()

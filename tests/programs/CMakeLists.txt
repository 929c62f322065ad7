par_add_program(par_test_client client.c)
target_compile_definitions(par_test_client PRIVATE _GNU_SOURCE)
target_link_options(par_test_client PRIVATE LINKER:--enable-new-dtags)
add_dependencies(par_test_fixtures par_test_client)

par_add_program(par_test_forker forker.c)
target_compile_definitions(par_test_forker PRIVATE _GNU_SOURCE)
target_link_libraries(par_test_forker PRIVATE Threads::Threads)

par_add_program(par_test_forks_under_sink forks_under_sink.cpp)
target_link_libraries(par_test_forks_under_sink PRIVATE Threads::Threads)

par_add_program(par_test_neighbour neighbour.cpp)
# A run path does not serve the libraries of libraries, so it names libhwy itself.
target_link_libraries(par_test_neighbour PRIVATE -Wl,--no-as-needed hwy::hwy hwy::hwy_contrib spdlog::spdlog)

# Builds a program that loads libpar by dlopen.
function(par_add_loader name)
    add_executable(par_test_${name} ${name}.c)
    par_configure_target(par_test_${name})
    target_link_libraries(par_test_${name} PRIVATE par::plugin ${CMAKE_DL_LIBS} ${ARGN})
    add_dependencies(par_test_fixtures par_test_${name})
endfunction()
par_add_loader(unload)
par_add_loader(racing_loader Threads::Threads)
target_compile_definitions(par_test_racing_loader PRIVATE _GNU_SOURCE)
set_target_properties(par_test_racing_loader PROPERTIES ENABLE_EXPORTS ON LINKER_LANGUAGE CXX)
# AddressSanitizer cannot pass on an exception unless the C++ runtime is there from the start.
target_link_options(par_test_racing_loader PRIVATE LINKER:--no-as-needed)

add_library(par_test_calls_on_load MODULE calls_on_load.c)
par_configure_target(par_test_calls_on_load)
target_compile_definitions(par_test_calls_on_load PRIVATE _GNU_SOURCE PAR_LIBRARY="$<TARGET_FILE:par>")
target_link_libraries(par_test_calls_on_load PRIVATE -Wl,--no-as-needed par::par ${CMAKE_DL_LIBS})

if(TARGET par_omp)
    par_add_loader(late_loader OpenMP::OpenMP_C)
    par_add_program(par_test_openmp_client client.c)
    target_compile_definitions(par_test_openmp_client PRIVATE _GNU_SOURCE)
    target_link_libraries(par_test_openmp_client PRIVATE OpenMP::OpenMP_C)
endif()

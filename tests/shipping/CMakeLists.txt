par_add_test(example_plugins)
target_link_libraries(example_plugins_test PRIVATE nlohmann_json::nlohmann_json)

# Programs and roots without the sanitizers' runtimes cannot load an instrumented library.
if(CMAKE_C_FLAGS MATCHES -fsanitize)
    par_skip_test(shipping "it needs a build without sanitizers")
    return()
endif()

# One program, since each takes seconds to compile and link.
par_build_test(install docs_test.cpp embedding_test.cpp languages_test.cpp main_job.cpp packages_test.cpp)
target_compile_definitions(install_test PRIVATE PAR_CPACK="${CMAKE_CPACK_COMMAND}")
foreach(part docs embedding install languages packages)
    par_register_test(${part} "install_test;[${part}]" printer)
endforeach()

# Each of its two ways compiles the whole library again.
par_register_test(embedded_builds "install_test;[embedded builds]" good)
set_tests_properties(embedded_builds PROPERTIES LABELS slow TIMEOUT 3600)

set(plugin_folder devices)

# One program, since each takes seconds to compile and link.
par_build_test(ranges catalogue_test.cpp concrete_test.cpp forall_test.cpp sort_test.cpp traced_test.cpp views_test.cpp key_sorts_test.cpp)
par_register_test(cpp ranges_test ${plugin_folder})

# compilers_test builds this itself. Here it is held to the project's linter.
add_library(par_test_lambdas OBJECT EXCLUDE_FROM_ALL lambdas_program.cpp)
par_configure_target(par_test_lambdas)
target_link_libraries(par_test_lambdas PRIVATE par::par)

# These run the compilers as a user would.
if(CMAKE_CROSSCOMPILING)
    par_skip_test(compilers "it needs a native build")
    return()
endif()
find_program(PAR_GXX g++ DOC "For the tests of par.hpp")
find_program(PAR_CLANGXX NAMES clang++ DOC "For the tests of par.hpp")
par_add_test(compilers)
target_compile_definitions(compilers_test PRIVATE
    PAR_GXX="$<$<BOOL:${PAR_GXX}>:${PAR_GXX}>" PAR_CLANGXX="$<$<BOOL:${PAR_CLANGXX}>:${PAR_CLANGXX}>")

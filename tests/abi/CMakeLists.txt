# first/par is a copy of the first release's C headers, and never changes.
set(first_headers "${CMAKE_CURRENT_SOURCE_DIR}/first")

par_add_program(par_test_first_client first_client.c)
target_include_directories(par_test_first_client BEFORE PRIVATE "${first_headers}")
par_test_plugin(first first first_plugin.c)
par_test_plugin(first first_device first_plugin.c WITH_DEVICE)
foreach(plugin par_test_first par_test_first_device)
    target_include_directories(${plugin} BEFORE PRIVATE "${first_headers}")
endforeach()

set(abidiff "")
if(Par_CHECK_ABI)
    find_program(PAR_ABIDIFF abidiff REQUIRED DOC "From abigail-tools")
    set(abidiff "${PAR_ABIDIFF}")
endif()
par_add_test(abi pins.c)
set_target_properties(abi_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON) # there are none for C
target_compile_definitions(abi_test PRIVATE PAR_ABIDIFF="${abidiff}")
add_dependencies(abi_test par_test_first_client)

# par_test_plugin(FOLDER NAME [definitions]) builds executor.c as FOLDER/NAME.so.
function(par_test_plugin folder name)
    par_add_plugin(par_test_${name} NAME ${name} FOLDER "${PAR_TEST_PLUGINS}/${folder}" SOURCES executor.c)
    target_compile_definitions(par_test_${name} PRIVATE ${ARGN})
    add_dependencies(par_test_support par_test_${name})
endfunction()

par_test_plugin(good backwards)
par_test_plugin(good failing_run FAILING_RUN)
par_test_plugin(preferred eager PRIORITY=100)

par_test_plugin(broken no_entry NO_ENTRY_POINT)
par_test_plugin(broken older ABI=0 PRIORITY=100)
par_test_plugin(broken newer ABI=2 PRIORITY=100)
par_test_plugin(broken short_table TABLE_SIZE=8)
par_test_plugin(broken failing_probe FAILING_PROBE PRIORITY=100)
par_test_plugin(broken missing_dependency MISSING_DEPENDENCY)

add_library(par_missing SHARED missing_library.c)
target_link_libraries(par_test_missing_dependency PRIVATE par_missing)
target_link_options(par_test_missing_dependency PRIVATE LINKER:--no-as-needed)
set_target_properties(par_test_missing_dependency PROPERTIES SKIP_BUILD_RPATH ON)

par_test_plugin(printer printer ../plugins/printer.c)

# Each NAME.inputs has a fuzzer's seeds, and whatever it has found. Without libFuzzer they are a test.
foreach(name expression kernel_cache settings)
    par_add_program(par_fuzz_${name} ${name}.cpp)
    target_include_directories(par_fuzz_${name} PRIVATE ..)
    if(Par_FUZZ)
        target_link_options(par_fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(par_fuzz_${name} PRIVATE replay.cpp)
        add_test(NAME fuzzed_${name} COMMAND par_fuzz_${name} "${CMAKE_CURRENT_SOURCE_DIR}/${name}.inputs")
    endif()
endforeach()

target_compile_definitions(par_fuzz_expression PRIVATE PAR_PRINTER_FOLDER="${PAR_TEST_PLUGINS}/printer")
add_dependencies(par_fuzz_expression par_test_printer)
target_sources(par_fuzz_kernel_cache PRIVATE "${PAR_PLUGINS_SOURCE_DIR}/gpu/disk_cache.cpp")
target_include_directories(par_fuzz_kernel_cache PRIVATE "${PAR_PLUGINS_SOURCE_DIR}")

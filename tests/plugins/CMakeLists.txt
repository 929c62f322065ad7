# par_test_plugin(FOLDER NAME SOURCE [definitions]) builds FOLDER/NAME.so.
function(par_test_plugin folder name source)
    par_add_module(par_test_${name} NAME ${name} FOLDER "${PAR_TEST_PLUGINS}/${folder}" SOURCES ${source}
        EXPORTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
    target_compile_definitions(par_test_${name} PRIVATE ${ARGN})
    if(source MATCHES "device|faulty")
        target_link_libraries(par_test_${name} PRIVATE par_plain_algorithms)
    endif()
    add_dependencies(par_test_fixtures par_test_${name})
endfunction()

add_library(par_plain_algorithms STATIC plain_algorithms.cpp plain_families.cpp)
par_configure_target(par_plain_algorithms)
set_target_properties(par_plain_algorithms PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(par_plain_algorithms PUBLIC par::plugin)

par_test_plugin(good backwards executor.c)
par_test_plugin(good failing_run executor.c FAILING_RUN)
par_test_plugin(preferred eager executor.c PRIORITY=100)
par_test_plugin(process wide executor.c DEFAULT_THREADS=64)
par_test_plugin(process loading executor.c PROGRAMS_PROBE)
par_test_plugin(versions older_tables executor.c "TABLE_SIZE=offsetof(par_plugin,memory)" EXECUTOR_SIZE=16)
par_test_plugin(versions newer_tables executor.c "TABLE_SIZE=(sizeof(par_plugin)+32)")

par_test_plugin(devices testdev device.cpp)
par_test_plugin(devices baredev device.cpp BARE)
par_test_plugin(devices threaddev device.cpp BARE THREADS)
par_test_plugin(devices threadless executor.c FAILING_RUN)

par_test_plugin(families rundev device.cpp ONLY_RUN CAPABILITIES=UINT64_MAX)
par_test_plugin(families runhost device.cpp ONLY_RUN ON_HOST BARE CAPABILITIES=UINT64_MAX)
par_test_plugin(families narrowdev device.cpp "CAPABILITIES=(PAR_CAN_SELECT|PAR_CAN_INTEGERS|PAR_CAN_F32|PAR_CAN_EXPRESSIONS)")
par_test_plugin(families scatterdev device.cpp "CAPABILITIES=(PAR_CAN_SCATTER|PAR_CAN_INTEGERS)")
par_test_plugin(families movedev device.cpp ONLY_RUN "CAPABILITIES=(PAR_CAN_MAP|PAR_CAN_INTEGERS)")
par_test_plugin(families narrowhost device.cpp ONLY_RUN ON_HOST BARE "CAPABILITIES=(PAR_CAN_MAP|PAR_CAN_FOLD|PAR_CAN_INTEGERS)")

set(kernel_flags "-std=c99 -pedantic -Werror -Wno-tautological-compare -O0 -ffp-contract=off -fno-builtin -shared -fPIC")
set(kernel_traps "-fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error")
par_test_plugin(good compiler compiler.cpp
    "PAR_COMPILE_KERNEL=\"${CMAKE_C_COMPILER} ${kernel_flags} ${kernel_traps} -I'${PROJECT_SOURCE_DIR}/include'\"")

par_test_plugin(faulty flawless faulty.cpp FAULT=kNone)
par_test_plugin(faulty unstable faulty.cpp FAULT=kUnstableSort)
par_test_plugin(faulty nan_first faulty.cpp FAULT=kNanFirst)
par_test_plugin(faulty init_twice faulty.cpp FAULT=kInitTwice)
par_test_plugin(faulty past_end faulty.cpp FAULT=kWritePastEnd)
par_test_plugin(faulty crashing faulty.cpp FAULT=kCrash)
par_test_plugin(faulty handler faulty.cpp FAULT=kSignalHandler)
par_test_plugin(faulty late_decline faulty.cpp FAULT=kDeclineAfterWriting)
par_test_plugin(faulty off_by_one executor.c ONE_TASK_TOO_MANY)

par_test_plugin(deadly crashing_probe executor.c CRASHING_PROBE)
par_test_plugin(deadly hanging_probe executor.c HANGING_PROBE)

par_test_plugin(broken no_entry executor.c NO_ENTRY_POINT)
par_test_plugin(broken older executor.c ABI=0 PRIORITY=100)
par_test_plugin(broken newer executor.c ABI=2 PRIORITY=100)
par_test_plugin(broken needs_newer_core executor.c NEEDS_NEWER_CORE)
par_test_plugin(broken short_table executor.c TABLE_SIZE=8)
par_test_plugin(broken short_executor executor.c EXECUTOR_SIZE=8)
par_test_plugin(broken failing_probe executor.c FAILING_PROBE PRIORITY=100)
par_test_plugin(broken missing_dependency executor.c MISSING_DEPENDENCY)

add_library(par_missing SHARED missing_library.c)
target_link_libraries(par_test_missing_dependency PRIVATE par_missing)
target_link_options(par_test_missing_dependency PRIVATE LINKER:--no-as-needed)
set_target_properties(par_test_missing_dependency PROPERTIES SKIP_BUILD_RPATH ON)

foreach(vendor hip cuda)
    if(TARGET par_${vendor})
        par_test_plugin(compilers ${vendor}_compiler vendor_compiler.cpp
            $<TARGET_PROPERTY:par_${vendor}_settings,INTERFACE_COMPILE_DEFINITIONS>)
        target_include_directories(par_test_${vendor}_compiler PRIVATE "${PAR_PLUGINS_SOURCE_DIR}/${vendor}")
        target_link_libraries(par_test_${vendor}_compiler PRIVATE par_gpu)
    endif()
endforeach()
if(TARGET par_hip)
    # As for hip.so's library, this is how a ROCm outside the linker's path is found.
    target_link_libraries(par_test_hip_compiler PRIVATE par_hip_settings)
endif()

# A hip.so with workers for ROCm 6 and 7, and their runtimes. The test gives it a machine in its working folder.
par_add_hip_gate(par_test_rocm_gate "${PAR_TEST_PLUGINS}/rocm" .)
add_dependencies(par_test_fixtures par_test_rocm_gate)
foreach(major 6 7)
    add_library(par_test_rocm${major} SHARED rocm.cpp)
    par_configure_target(par_test_rocm${major})
    target_link_libraries(par_test_rocm${major} PRIVATE par::plugin)
    target_compile_definitions(par_test_rocm${major} PRIVATE RUNTIME)
    set_target_properties(par_test_rocm${major} PROPERTIES OUTPUT_NAME amdhip64 SOVERSION ${major}
        LIBRARY_OUTPUT_DIRECTORY "${PAR_TEST_PLUGINS}/rocm${major}/lib$<0:>")
    set(kernels "gfx90a gfx906")
    if(major EQUAL 7)
        set(kernels "gfx90a gfx950")
    endif()
    par_test_plugin(rocm/hip libpar_hip${major} "rocm.cpp;${PAR_PLUGINS_SOURCE_DIR}/hip/worker_note.cpp"
        "PAR_HIP_RUNTIME=\"libamdhip64.so.${major}\"" "PAR_HIP_ARCHITECTURES=\"${kernels}\"" "PAR_HIP_PLACEHOLDERS=\"gfx1036\"")
    target_link_libraries(par_test_libpar_hip${major} PRIVATE par_test_rocm${major} ${CMAKE_DL_LIBS})
    set_target_properties(par_test_libpar_hip${major} PROPERTIES SKIP_BUILD_RPATH ON)
endforeach()

# These stand in for a PoCL and a ROCm 6 that share their LLVM, and a ROCm 7 that has its own.
function(par_test_library name folder)
    add_library(par_test_${name}_${folder} SHARED missing_library.c)
    set_target_properties(par_test_${name}_${folder} PROPERTIES OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY "${PAR_TEST_PLUGINS}/${folder}/lib$<0:>")
    target_link_libraries(par_test_${name}_${folder} PRIVATE ${ARGN})
    target_link_options(par_test_${name}_${folder} PRIVATE LINKER:--no-as-needed)
    add_dependencies(par_test_fixtures par_test_${name}_${folder})
endfunction()
par_test_library(LLVM pocl)
par_test_library(pocl pocl par_test_LLVM_pocl)
par_test_library(amd_comgr rocm6 par_test_LLVM_pocl)
par_test_library(amd_comgr rocm7)

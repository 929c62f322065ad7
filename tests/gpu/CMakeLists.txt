set(plugin_folder good)
par_add_test(disk_cache)
target_link_libraries(disk_cache_test PRIVATE par_gpu)
par_add_test(architectures "${PAR_PLUGINS_SOURCE_DIR}/hip/topology.cpp")
target_include_directories(architectures_test PRIVATE "${PAR_PLUGINS_SOURCE_DIR}")

par_add_test(rocm_versions)

par_build_test(device_expressions)

if(TARGET par_opencl AND pocl)
    find_package(OpenCL REQUIRED)
    par_add_test(opencl)
    target_include_directories(opencl_test PRIVATE ${OpenCL_INCLUDE_DIRS})
    target_link_libraries(opencl_test PRIVATE par_gpu)
    target_compile_definitions(opencl_test PRIVATE CL_TARGET_OPENCL_VERSION=200)
    target_link_options(opencl_test PRIVATE LINKER:--export-dynamic)
    # By default PoCL compiles a kernel again for its launch size. The tests without this setting cover that.
    set(compile_once POCL_WORK_GROUP_SPECIALIZATION=0)
    par_register_test(expressions_opencl device_expressions_test good PAR_TEST_DEVICE=opencl ${compile_once})
    par_register_test(tree_order_opencl tree_order_test good PAR_TEST_DEVICE=opencl)
    par_register_test(tree_order_small_groups tree_order_test good PAR_TEST_DEVICE=opencl POCL_MAX_WORK_GROUP_SIZE=16
        ${compile_once})
    if(PAR_BUILD_PARCTL)
        # PoCL compiles over a thousand programs for this, so it starts first, and does without the vectoriser.
        # view_kinds would add several hundred, which the emulation compiles more quickly.
        par_check(opencl opencl --except view_kinds)
        set_tests_properties(check_opencl PROPERTIES COST 1000 TIMEOUT 4500
            ENVIRONMENT "${compile_once};POCL_WORK_GROUP_METHOD=loops")
        par_check(opencl_small_groups opencl --only sort_by_key --max-size 6e3)
        set_tests_properties(check_opencl_small_groups PROPERTIES ENVIRONMENT "POCL_MAX_WORK_GROUP_SIZE=16;${compile_once}")
    endif()
else()
    par_skip_test(opencl "it needs opencl.so and PoCL (pocl-opencl-icd)")
endif()

if(NOT TARGET par_hip AND NOT TARGET par_cuda)
    par_skip_test(gpu_plugins "neither hip.so nor cuda.so is built")
    return()
endif()

add_library(par_catalogue_calls OBJECT catalogue_calls.cpp)
par_configure_target(par_catalogue_calls)
target_link_libraries(par_catalogue_calls PUBLIC par_test_support)

par_add_test(without_gpu)
target_compile_definitions(without_gpu_test PRIVATE "PAR_CUDA_STUB=\"${CUDA_cuda_driver_LIBRARY}\"")
if(TARGET gpu-kit)
    par_add_test(kit)
endif()
set(plugin_folder compilers)
par_add_test(runtime_compilers)
target_link_libraries(runtime_compilers_test PRIVATE par_gpu par_catalogue_calls)

if(NOT TARGET par_hip_emulation)
    par_skip_test(hip_emulation "it needs hip.so, HIP 5.2 or 5.3, and g++ on x86-64")
    return()
endif()

set(plugin_folder emulated64)
par_add_test(emulation)
target_link_libraries(emulation_test PRIVATE par_hip_emulation)
target_compile_definitions(emulation_test PRIVATE __AMDGCN_WAVEFRONT_SIZE=64)
foreach(name allocator budgets catalogue_faults emulated_hip emulated_faults graphs host_data look_back vendor_sorts)
    par_add_test(${name})
    target_link_libraries(${name}_test PRIVATE par_emulated_settings)
    target_include_directories(${name}_test PRIVATE "${PAR_PLUGINS_SOURCE_DIR}")
    add_dependencies(${name}_test par_emulated64)
endforeach()
foreach(name allocator budgets catalogue_faults graphs look_back)
    target_link_libraries(${name}_test PRIVATE par_catalogue_calls)
endforeach()
par_register_test(two_passes look_back_test emulated64 PAR_LOOK_BACK=Off)
par_register_test(emulated_hip_32 emulated_hip_test emulated32)
par_register_test(expressions_hip device_expressions_test emulated64 PAR_TEST_DEVICE=hip)
foreach(wavefront 64 32)
    par_register_test(tree_order_wavefront${wavefront} tree_order_test emulated${wavefront} PAR_TEST_DEVICE=hip)
endforeach()

if(PAR_BUILD_PARCTL)
    # The emulation is slow. emulated_hip_test.cpp has the few larger sizes that take other paths.
    par_check(hip_wavefront64 $<TARGET_FILE:par_emulated64> --max-size 5e3)
    # Views add only expressions, which do not depend on the wavefront's size.
    par_check(hip_wavefront32 $<TARGET_FILE:par_emulated32> --max-size 5e3
        --except views,tuple_folds,tuple_keys,compacting,grouping,view_kinds)
    set_tests_properties(check_hip_wavefront32 PROPERTIES ENVIRONMENT "PAR_EMULATED_RESIDENT_GROUPS=3;PAR_EMULATED_SHUFFLE=1")
    set_tests_properties(check_hip_wavefront64 check_hip_wavefront32 PROPERTIES COST 400)
endif()

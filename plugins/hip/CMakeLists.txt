# Data-centre and desktop GPUs that each version of ROCm compiles for.
set(architectures gfx906 gfx908 gfx90a gfx1030)
if(HipToolchain_VERSION VERSION_GREATER_EQUAL 5.5)
    list(APPEND architectures gfx1100 gfx1101)
endif()
if(HipToolchain_VERSION VERSION_GREATER_EQUAL 6.0)
    list(APPEND architectures gfx942)
endif()
if(HipToolchain_VERSION VERSION_GREATER_EQUAL 6.4)
    list(APPEND architectures gfx1200 gfx1201)
endif()
if(HipToolchain_VERSION VERSION_GREATER_EQUAL 7.0)
    list(APPEND architectures gfx950)
endif()
par_architectures(HIP "^gfx[0-9][0-9a-f]+$" ${architectures})

list(TRANSFORM PAR_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE targets)
par_set_device_compiler(hip "${HipToolchain_COMPILER}" -x hip ${targets} -fPIC -fvisibility=hidden -ffp-contract=off
    -Wall -Wextra $<$<BOOL:${Par_WARNINGS_AS_ERRORS}>:-Werror> "-idirafter${HipToolchain_ROCPRIM_DIR}")

add_library(par_hip_headers INTERFACE)
target_include_directories(par_hip_headers SYSTEM INTERFACE "${HipToolchain_INCLUDE_DIR}" "${HipToolchain_ROCPRIM_DIR}")
target_compile_definitions(par_hip_headers INTERFACE __HIP_PLATFORM_AMD__)

# hiprtc began as a part of the runtime.
set(major ${HipToolchain_VERSION_MAJOR})
list(JOIN PAR_HIP_ARCHITECTURES " " built_for)
add_library(par_hip_settings INTERFACE)
target_link_libraries(par_hip_settings INTERFACE par_hip_headers "${HipToolchain_RUNTIME}")
target_compile_definitions(par_hip_settings INTERFACE "PAR_HIP_ARCHITECTURES=\"${built_for}\""
    "PAR_HIPRTC_LIBRARIES=\"libhiprtc.so.${major}\",\"libamdhip64.so.${major}\"")

par_add_vendor_objects(par_hip_host hip par_hip_settings)
par_add_module(par_hip_worker NAME libpar_hip FOLDER "${PAR_PLUGIN_BUILD_DIR}/hip")
par_compile_kernels(par_hip_worker hip ${PAR_VENDOR_KERNELS})
target_link_libraries(par_hip_worker PRIVATE par_hip_host)
# ROCm is often outside the dynamic linker's path.
set_target_properties(par_hip_worker PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

par_add_hip_gate(par_hip "${PAR_PLUGIN_BUILD_DIR}" / par_hip_settings)
add_dependencies(par_hip par_hip_worker)

par_ship_plugin(par_hip hip)
par_ship_plugin(par_hip_worker hip hip)

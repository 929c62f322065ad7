# par_hip_adds(VERSION <architectures> OTHERS <architectures>) lists what that version of ROCm began to compile for.
# The first are built by default.
macro(par_hip_adds version)
    if(HipToolchain_VERSION VERSION_GREATER_EQUAL ${version})
        cmake_parse_arguments(added "" "" OTHERS ${ARGN})
        list(APPEND architectures ${added_UNPARSED_ARGUMENTS})
        list(APPEND placeholders ${added_UNPARSED_ARGUMENTS} ${added_OTHERS})
    endif()
endmacro()
set(architectures "")
set(placeholders "")
par_hip_adds(5.2 gfx906 gfx908 gfx90a gfx1030 OTHERS gfx900 gfx902 gfx90c gfx1010 gfx1012 gfx1031 gfx1032 gfx1034 gfx1035)
par_hip_adds(5.5 gfx1100 gfx1101 OTHERS gfx1036 gfx1102)
par_hip_adds(6.0 gfx942 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1102 gfx1103)
par_hip_adds(6.4 gfx1150 gfx1151 gfx1200 gfx1201 OTHERS gfx1152)
par_hip_adds(7.0 gfx950 OTHERS gfx1153)
par_architectures(HIP "^gfx[0-9][0-9a-f]+$" ${architectures})

# The runtime gives up on a library at the first GPU for which it has no code object. So each other architecture
# gets an empty one, and such a GPU costs only itself.
list(REMOVE_DUPLICATES placeholders)
list(REMOVE_ITEM placeholders ${PAR_HIP_ARCHITECTURES})
list(TRANSFORM PAR_HIP_ARCHITECTURES REPLACE ".+" "__\\0__" OUTPUT_VARIABLE macros)
list(JOIN macros + is_compiled_in)
list(TRANSFORM placeholders PREPEND --offload-arch= OUTPUT_VARIABLE placeholder_targets)

list(TRANSFORM PAR_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE targets)
# rocPRIM 4.2 has a kernel for every architecture in each one's code object, mostly as long names.
if(HipToolchain_VERSION VERSION_GREATER_EQUAL 7.0)
    list(APPEND targets --offload-compress)
endif()
# Naming one of the compiler's own folders would break the standard library's #include_next.
set(rocprim "-isystem${HipToolchain_ROCPRIM_DIR}")
if(HipToolchain_ROCPRIM_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
    set(rocprim "")
endif()
par_set_device_compiler(hip "${HipToolchain_COMPILER}" -x hip ${targets} -fPIC -fvisibility=hidden -ffp-contract=off
    -Wall -Wextra $<$<BOOL:${Par_WARNINGS_AS_ERRORS}>:-Werror> ${rocprim})

add_library(par_hip_headers INTERFACE)
target_include_directories(par_hip_headers SYSTEM INTERFACE "${HipToolchain_INCLUDE_DIR}" "${HipToolchain_ROCPRIM_DIR}")
target_compile_definitions(par_hip_headers INTERFACE __HIP_PLATFORM_AMD__)

# hiprtc began as a part of the runtime.
set(major ${HipToolchain_VERSION_MAJOR})
list(JOIN PAR_HIP_ARCHITECTURES " " built_for)
list(JOIN placeholders " " placeholders)
add_library(par_hip_settings INTERFACE)
target_link_libraries(par_hip_settings INTERFACE par_hip_headers "${HipToolchain_RUNTIME}")
target_compile_definitions(par_hip_settings INTERFACE "PAR_HIP_ARCHITECTURES=\"${built_for}\""
    "PAR_HIP_PLACEHOLDERS=\"${placeholders}\"" "PAR_HIP_RUNTIME=\"libamdhip64.so.${major}\""
    "PAR_HIPRTC_LIBRARIES=\"libhiprtc.so.${major}\",\"libamdhip64.so.${major}\"")

par_add_vendor_objects(par_hip_host hip par_hip_settings)
par_add_module(par_hip_worker NAME libpar_hip${major} FOLDER "${PAR_PLUGIN_BUILD_DIR}/hip" SOURCES worker_note.cpp)
par_compile_kernels(par_hip_worker hip ${PAR_VENDOR_KERNELS} THROUGH "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu"
    OPTIONS ${placeholder_targets} "-DPAR_IS_COMPILED_IN=${is_compiled_in}")
target_link_libraries(par_hip_worker PRIVATE par_hip_host)
# ROCm is often outside the dynamic linker's path.
set_target_properties(par_hip_worker PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

par_add_hip_gate(par_hip "${PAR_PLUGIN_BUILD_DIR}" /)
add_dependencies(par_hip par_hip_worker)

par_ship_plugin(par_hip hip)
par_ship_plugin(par_hip_worker hip hip)

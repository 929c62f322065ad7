# A stand-in for the HIP runtime that runs kernels on the host. It is for tests alone, and never installed.

add_library(par_hip_emulation SHARED
    compiler.cpp control.cpp devices.cpp graphs.cpp memory.cpp modules.cpp scheduler.cpp
    streams.cpp traffic.cpp work_groups.cpp)
par_configure_target(par_hip_emulation)
target_include_directories(par_hip_emulation BEFORE PUBLIC include)
target_link_libraries(par_hip_emulation PUBLIC par_hip_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(par_hip_emulation PROPERTIES CXX_VISIBILITY_PRESET default)
target_compile_options(par_hip_emulation PRIVATE -fno-semantic-interposition)
target_link_options(par_hip_emulation PRIVATE LINKER:-Bsymbolic-functions)
list(JOIN CMAKE_CXX_COMPILER_LAUNCHER " " launcher)
# It compiles and links in two steps, since ccache keeps only objects.
string(JOIN " " compile_kernel
    "${launcher} ${CMAKE_CXX_COMPILER} -std=c++17 -w -ffp-contract=off -frounding-math -fno-gnu-unique -fPIC -pipe"
    "-fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error"
    "-I'${CMAKE_CURRENT_SOURCE_DIR}/include' -c kernel.cpp")
set(link_kernel "${CMAKE_LINKER} -shared kernel.o -o kernel.so '$<TARGET_FILE:par_hip_emulation>' -lm")
target_compile_definitions(par_hip_emulation PRIVATE
    "PAR_EMULATED_COMPILE=\"${compile_kernel}\"" "PAR_EMULATED_LINK=\"${link_kernel}\"")

add_library(par_emulated_settings INTERFACE)
target_link_libraries(par_emulated_settings INTERFACE par_hip_emulation)
target_compile_definitions(par_emulated_settings INTERFACE
    "PAR_HIP_ARCHITECTURES=\"gfx90a gfx950 gfx1030\"" "PAR_HIPRTC_LIBRARIES=emulation::control().compiler_library"
    "PAR_HIP_PLACEHOLDERS=\"gfx1036\"" "PAR_HIP_RUNTIME=\"libpar_hip_emulation.so\""
    "PAR_MOST_TILES=emulation::control().most_tiles" PAR_HIP_MOST_GROUPS=3 PAR_HIP_LONGEST_FOLD=9000
    PAR_HIP_CAPTURES_ALLOCATIONS=true)

# par_emulate_kernels(TARGET WAVEFRONT_SIZE <sources>) has the host's compiler build them. rocPRIM leaves
# the unused items of a partial tile uninitialised.
function(par_emulate_kernels target wavefront)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS
        "-O1;-fno-strict-aliasing;-Wno-maybe-uninitialized")
    target_compile_definitions(${target} PRIVATE __AMDGCN_WAVEFRONT_SIZE=${wavefront})
endfunction()

par_add_vendor_objects(par_emulated_host hip par_emulated_settings)
target_compile_options(par_emulated_host PRIVATE "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/control.h\"")
target_compile_definitions(par_emulated_host PRIVATE "PAR_LONGEST_DIRECT_SORT=emulation::control().longest_direct_sort")

# The plugins are in emulated64/ and emulated32/, each with the files that Linux would have for its GPU.
foreach(wavefront 64 32)
    set(folder "${PAR_TEST_PLUGINS}/emulated${wavefront}")
    file(WRITE "${folder}/machine/dev/kfd" "")
    file(WRITE "${folder}/machine/dev/dri/renderD128" "")
    if(wavefront EQUAL 64)
        set(version 90010)
    else()
        set(version 100300)
    endif()
    file(WRITE "${folder}/machine/sys/class/kfd/kfd/topology/nodes/0/properties"
        "simd_count 4\ndrm_render_minor 128\ngfx_target_version ${version}\n")

    set(target par_emulated${wavefront})
    par_add_hip_gate(${target} "${folder}" "${folder}/machine")
    par_add_module(${target}_worker NAME libpar_hip FOLDER "${folder}/hip"
        SOURCES ${PAR_VENDOR_KERNELS} "${PAR_PLUGINS_SOURCE_DIR}/hip/worker_note.cpp")
    target_link_libraries(${target}_worker PRIVATE par_emulated_host)
    par_emulate_kernels(${target}_worker ${wavefront} ${PAR_VENDOR_KERNELS})
    add_dependencies(${target} ${target}_worker)
endforeach()

if(PAR_BUILD_BENCH)
    set(bench "${PROJECT_SOURCE_DIR}/bench/gpu")
    file(GLOB kernels CONFIGURE_DEPENDS "${bench}/*.cu" "${bench}/hip/*.cu")
    par_add_program(par_emulated_bench ${kernels})
    par_emulate_kernels(par_emulated_bench 64 ${kernels})
    target_compile_definitions(par_emulated_bench PRIVATE PAR_IS_EMULATED)
    target_include_directories(par_emulated_bench PRIVATE "${PAR_PLUGINS_SOURCE_DIR}" "${PAR_PLUGINS_SOURCE_DIR}/hip")
    target_link_libraries(par_emulated_bench PRIVATE par_gpu_rows par_emulated_settings)
endif()

# clang-tidy need see each file only once.
set_target_properties(par_emulated_host par_emulated64 par_emulated32 par_emulated32_worker PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

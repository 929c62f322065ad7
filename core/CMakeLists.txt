find_package(hwy 1.0.3 REQUIRED)
find_package(spdlog REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT PAR_ENABLE_JIT)
    list(FILTER sources EXCLUDE REGEX /host/jit/x86_)
endif()
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*.h" "${PROJECT_SOURCE_DIR}/include/*.hpp")
add_library(par SHARED ${sources})
add_library(par::par ALIAS par)
target_sources(par PUBLIC FILE_SET HEADERS BASE_DIRS "${PROJECT_SOURCE_DIR}/include" FILES ${headers})
# For par.hpp. A project without C++ must not be asked for it.
target_compile_features(par INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>)

# Plugins get the headers without the library.
add_library(par_plugin INTERFACE)
add_library(par::plugin ALIAS par_plugin)
set_target_properties(par_plugin PROPERTIES EXPORT_NAME plugin)
target_include_directories(par_plugin INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

par_configure_target(par)
par_precompile(par)
par_export_only(par "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(par PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${PAR_LIBRARY_BUILD_DIR}$<0:>")
target_include_directories(par PRIVATE .)
target_link_libraries(par PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# Most files take less time to compile than their headers do. Highway's files each include themselves again.
if(Par_PRECOMPILE)
    set_target_properties(par PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    list(FILTER sources EXCLUDE REGEX /host/simd/)
    foreach(source IN LISTS sources)
        string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder "${source}")
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder})
    endforeach()
endif()

if(Par_CHECK_ABI)
    file(GLOB entry_points api/*.cpp)
    set_source_files_properties(${entry_points} PROPERTIES COMPILE_OPTIONS -g SKIP_PRECOMPILE_HEADERS ON)
endif()

# Elements are moved as bytes and as whichever type has their size.
# Nothing reads errno or traps on floats, and allowing for either stops loops from being vectorised.
target_compile_options(par PRIVATE -fno-strict-aliasing -fno-math-errno -fno-trapping-math -fopenmp-simd)

# One `omp simd` loop serves all operations, and clang warns of those for which it has no vector form.
target_compile_options(par PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)

# Skylake's cores decode a loop slowly if one of its jumps touches a 32-byte boundary.
include(CheckCXXCompilerFlag)
foreach(flag -Wa,-mbranches-within-32B-boundaries -mbranches-within-32B-boundaries)
    string(MAKE_C_IDENTIFIER "PAR_HAS${flag}" has_flag)
    check_cxx_compiler_flag(${flag} ${has_flag})
    if(${has_flag})
        target_compile_options(par PRIVATE ${flag})
        break()
    endif()
endforeach()

# Only the headers of Highway, spdlog and fmt are used, so libpar.so loads without their libraries.
target_include_directories(par SYSTEM PRIVATE
    $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>
    $<TARGET_PROPERTY:spdlog::spdlog,INTERFACE_INCLUDE_DIRECTORIES>)
set(spdlog_definitions FMT_HEADER_ONLY SPDLOG_NO_TLS)
if(TARGET fmt::fmt)
    list(APPEND spdlog_definitions SPDLOG_FMT_EXTERNAL)
    target_include_directories(par SYSTEM PRIVATE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
endif()
set_source_files_properties(process/log.cpp PROPERTIES COMPILE_DEFINITIONS "${spdlog_definitions}")

# Xbyak is only headers too.
if(PAR_ENABLE_JIT)
    target_include_directories(par SYSTEM PRIVATE $<TARGET_PROPERTY:xbyak::xbyak,INTERFACE_INCLUDE_DIRECTORIES>)
    target_compile_definitions(par PRIVATE LIBPAR_HAS_JIT)
endif()

# The instruction sets of host/runtime/instruction_set.h: Highway's static target and, on x86, three more.
# The kernels need no AES or half floats, so a CPU need not have them. Highway's assertions abort.
# SVE's vectors have no size, so they cannot be kept in arrays: a -march that has it still gets NEON.
# Highway 1.0.3 refuses a -march that has AVX3_DL (Sapphire Rapids, Zen 5) unless that target is asked for.
set(sve "HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128")
target_compile_definitions(par PRIVATE
    "HWY_DISABLED_TARGETS=(~(HWY_BASELINE_TARGETS|HWY_SCALAR|HWY_EMU128|HWY_SSE4|HWY_AVX2|HWY_AVX3)|${sve})"
    HWY_DISABLE_PCLMUL_AES HWY_DISABLE_F16C HWY_IS_DEBUG_BUILD=0 HWY_WANT_AVX3_DL)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ would clear each call's structs with `rep stos`, which is slow to start.
    check_cxx_compiler_flag(-mstringop-strategy=libcall PAR_HAS_STRINGOP_STRATEGY)
    target_compile_options(par PRIVATE $<$<BOOL:${PAR_HAS_STRINGOP_STRATEGY}>:-mstringop-strategy=libcall>)
    # g++ 12 jams the iterations of a loop even if their stores overlap, which gives a wrong segmented sort.
    target_compile_options(par PRIVATE -fno-loop-unroll-and-jam)
    # Without this, g++ copies Highway's tables at each call, which makes vqsort 7 times slower.
    # AddressSanitizer would then take the shared tables for locals that have gone out of scope.
    if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize=address")
        set_source_files_properties(host/simd/bit_mask.cpp host/simd/quicksort.cpp PROPERTIES
            COMPILE_OPTIONS -fmerge-all-constants SKIP_PRECOMPILE_HEADERS ON)
    endif()
endif()

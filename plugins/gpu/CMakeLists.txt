# The kernels that are compiled at run time, as strings named after their files.
set(texts "#pragma once\n\nnamespace gpu::texts {\n")
foreach(path kernels/move kernels/reduce kernels/scan kernels/tile kernels/transform native/dialect)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path}.cl)
    file(READ ${path}.cl text)
    string(REGEX MATCH "/(.)(.*)" name ${path})
    string(TOUPPER ${CMAKE_MATCH_1} initial)
    string(APPEND texts "inline constexpr const char* k${initial}${CMAKE_MATCH_2} = R\"text(\n${text})text\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/gpu_kernel_texts.h CONTENT "@texts@}\n" @ONLY)

add_library(par_gpu STATIC EXCLUDE_FROM_ALL
    disk_cache.cpp estimate.cpp kernel_cache.cpp kernel_source.cpp moves.cpp passes.cpp plugin.cpp
    scratch_pool.cpp sorts.cpp native/runtime_compiler.cpp)
par_configure_target(par_gpu)
set_target_properties(par_gpu PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(par_gpu PUBLIC "${PAR_PLUGINS_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_link_libraries(par_gpu PUBLIC par::plugin Threads::Threads ${CMAKE_DL_LIBS})

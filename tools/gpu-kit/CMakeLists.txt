# A folder with all that check-gpu needs, to copy to a machine that has a GPU.
set(kit "${PROJECT_BINARY_DIR}/gpu-kit")
set(programs $<TARGET_FILE:parctl>)
set(plugins par_cpp par_threads)
foreach(vendor hip cuda)
    if(TARGET par_${vendor})
        list(APPEND programs $<TARGET_FILE:par-bench-${vendor}>)
        list(APPEND plugins par_${vendor})
    endif()
endforeach()

add_custom_target(gpu-kit ALL VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${kit}"
    COMMAND "${CMAKE_COMMAND}" -E copy_directory "${PAR_PLUGIN_BUILD_DIR}" "${kit}/par"
    COMMAND "${CMAKE_COMMAND}" -E copy ${programs} $<TARGET_SONAME_FILE:par> "${CMAKE_CURRENT_SOURCE_DIR}/check-gpu" "${kit}")
add_dependencies(gpu-kit ${plugins})

find_package(hwy REQUIRED)

add_library(par_contest STATIC contest.cpp)
par_configure_target(par_contest)
target_include_directories(par_contest PUBLIC .)
target_link_libraries(par_contest PUBLIC par::par PRIVATE CLI11::CLI11)

par_add_program(par-bench main.cpp passes.cpp sorts.cpp)
target_link_libraries(par-bench PRIVATE par_contest TBB::tbb hwy::hwy hwy::hwy_contrib)

# The peers are compiled here, and get every advantage: this machine's instructions, and the
# vector loops that par_unseq asks for.
target_compile_options(par-bench PRIVATE -O3 -march=native -fopenmp-simd -ffp-contract=fast)

foreach(vendor hip cuda)
    if(TARGET par_${vendor})
        par_add_program(par-bench-${vendor} gpu/main.cpp)
        par_compile_kernels(par-bench-${vendor} ${vendor} gpu/peers.cu)
        target_include_directories(par-bench-${vendor} PRIVATE "${PAR_PLUGINS_SOURCE_DIR}" "${PAR_PLUGINS_SOURCE_DIR}/${vendor}")
        target_link_libraries(par-bench-${vendor} PRIVATE par_contest par_${vendor}_settings)
    endif()
endforeach()

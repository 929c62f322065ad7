find_package(hwy REQUIRED)

add_library(par_contest STATIC contest.cpp)
par_configure_target(par_contest)
target_include_directories(par_contest PUBLIC .)
target_link_libraries(par_contest PUBLIC par::par PRIVATE CLI11::CLI11)

par_add_program(par-bench main.cpp lambdas.cpp passes.cpp sorts.cpp catalogue/loops.cpp)
target_link_libraries(par-bench PRIVATE par_contest TBB::tbb hwy::hwy hwy::hwy_contrib)

# The peers are compiled here, and get every advantage: this machine's instructions, and the
# vector loops that par_unseq asks for.
target_compile_options(par-bench PRIVATE -O3 -march=native -fopenmp-simd -ffp-contract=fast)

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
    target_link_libraries(par-bench PRIVATE OpenMP::OpenMP_CXX)
endif()

# Thrust's host backends are only headers. The CUDA toolkit's are usually newer than the system's.
find_package(CUDAToolkit QUIET)
find_path(PAR_THRUST_INCLUDE_DIR thrust/system/tbb/execution_policy.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl
    DOC "The folder that holds thrust/, for the benchmark; OFF to do without")
if(PAR_THRUST_INCLUDE_DIR AND OpenMP_CXX_FOUND)
    target_sources(par-bench PRIVATE catalogue/thrust_elements.cpp catalogue/thrust_runs.cpp)
    target_include_directories(par-bench SYSTEM PRIVATE "${PAR_THRUST_INCLUDE_DIR}")
    target_compile_definitions(par-bench PRIVATE PAR_HAS_THRUST THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP)
    # compile_time/measure compiles these itself. Here they are held to the project's warnings and linter.
    add_library(par_compile_time OBJECT compile_time/with_libpar.cpp compile_time/with_thrust.cpp)
    par_configure_target(par_compile_time)
    target_include_directories(par_compile_time SYSTEM PRIVATE "${PAR_THRUST_INCLUDE_DIR}")
    target_compile_definitions(par_compile_time PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB)
    target_link_libraries(par_compile_time PRIVATE par::par TBB::tbb)
    par_add_to_summary("" "  with Thrust as a peer" "yes: ${PAR_THRUST_INCLUDE_DIR}")
else()
    par_add_to_summary("" "  with Thrust as a peer" "no: needs OpenMP, and the CUDA toolkit or libthrust-dev")
endif()

foreach(vendor hip cuda)
    if(TARGET par_${vendor})
        par_add_program(par-bench-${vendor} gpu/main.cpp)
        par_compile_kernels(par-bench-${vendor} ${vendor} gpu/peers.cu)
        target_include_directories(par-bench-${vendor} PRIVATE "${PAR_PLUGINS_SOURCE_DIR}" "${PAR_PLUGINS_SOURCE_DIR}/${vendor}")
        target_link_libraries(par-bench-${vendor} PRIVATE par_contest par_${vendor}_settings)
    endif()
endforeach()

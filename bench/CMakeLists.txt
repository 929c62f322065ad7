find_package(hwy REQUIRED)

file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
add_library(par_contest STATIC ${harness})
par_configure_target(par_contest)
par_precompile(par_contest)
target_include_directories(par_contest PUBLIC harness)
target_link_libraries(par_contest PUBLIC par::par PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# None of it is timed, and this compiles much sooner.
target_compile_options(par_contest PRIVATE -O1)

file(GLOB passes CONFIGURE_DEPENDS contests/passes/*.cpp)
par_add_program(par-bench main.cpp targets.cpp ${passes} contests/sorts/sorts.cpp contests/sorts/std_sorts.cpp
    contests/kernels.cpp contests/lambdas.cpp contests/views.cpp contests/catalogue/loops.cpp
    contests/cliffs.cpp contests/grids.cpp contests/tuned_loops.cpp)
par_precompile(par-bench)
target_include_directories(par-bench PRIVATE contests)
target_link_libraries(par-bench PRIVATE par_contest TBB::tbb OpenMP::OpenMP_CXX hwy::hwy hwy::hwy_contrib)

# The peers are compiled here, and get every advantage: this machine's instructions, and fused multiply-adds.
target_compile_options(par-bench PRIVATE -O3 -march=native -ffp-contract=fast)
target_compile_definitions(par-bench PRIVATE HWY_COMPILE_ONLY_STATIC)
set_source_files_properties(contests/tuned_loops.cpp PROPERTIES COMPILE_OPTIONS -ffast-math SKIP_PRECOMPILE_HEADERS ON)

par_add_program(par-growth growth.cpp)
target_link_libraries(par-growth PRIVATE par_conformance)

if(TARGET par::mpi)
    par_add_program(par-bench-mpi mpi.cpp)
    target_link_libraries(par-bench-mpi PRIVATE par::mpi par_conformance par_contest CLI11::CLI11)
    # Nothing in this file is timed but its calls.
    target_compile_options(par-bench-mpi PRIVATE -O1)
endif()

find_path(Par_IPS4O_INCLUDE_DIR ips4o.hpp DOC "The folder that holds ips4o.hpp, for the benchmark; OFF to do without")
if(Par_IPS4O_INCLUDE_DIR)
    target_sources(par-bench PRIVATE contests/sorts/ips4o_sorts.cpp)
    target_include_directories(par-bench SYSTEM PRIVATE "${Par_IPS4O_INCLUDE_DIR}")
    target_compile_definitions(par-bench PRIVATE PAR_HAS_IPS4O)
    target_link_libraries(par-bench PRIVATE atomic)
    par_add_to_summary("" "  with IPS4o as a peer" "yes: ${Par_IPS4O_INCLUDE_DIR}")
else()
    par_add_to_summary("" "  with IPS4o as a peer" "no: needs libips4o-dev")
endif()

# Thrust's host backends are only headers. The CUDA toolkit's are usually newer than the system's.
find_package(CUDAToolkit QUIET)
find_path(Par_THRUST_INCLUDE_DIR thrust/system/tbb/execution_policy.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl
    DOC "The folder that holds thrust/, for the benchmark; OFF to do without")
if(Par_THRUST_INCLUDE_DIR)
    target_sources(par-bench PRIVATE contests/sorts/thrust_sorts.cpp
        contests/catalogue/thrust_elements.cpp contests/catalogue/thrust_runs.cpp)
    target_include_directories(par-bench SYSTEM PRIVATE "${Par_THRUST_INCLUDE_DIR}")
    target_compile_definitions(par-bench PRIVATE PAR_HAS_THRUST THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP)
    # compile_time/measure compiles these itself. Here they are held to the project's warnings and linter.
    add_library(par_compile_time OBJECT compile_time/with_libpar.cpp compile_time/with_thrust.cpp)
    par_configure_target(par_compile_time)
    target_include_directories(par_compile_time SYSTEM PRIVATE "${Par_THRUST_INCLUDE_DIR}")
    target_compile_definitions(par_compile_time PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB)
    target_link_libraries(par_compile_time PRIVATE par::par TBB::tbb)
    par_add_to_summary("" "  with Thrust as a peer" "yes: ${Par_THRUST_INCLUDE_DIR}")
else()
    par_add_to_summary("" "  with Thrust as a peer" "no: needs the CUDA toolkit or libthrust-dev")
endif()

if(NOT TARGET par_hip AND NOT TARGET par_cuda)
    return()
endif()

# This part of the GPU benchmark names no vendor, so it is compiled once.
add_library(par_gpu_rows OBJECT gpu/main.cpp gpu/row_contest.cpp gpu/rows.cpp)
par_configure_target(par_gpu_rows)
target_link_libraries(par_gpu_rows PUBLIC par_contest)
target_compile_options(par_gpu_rows PRIVATE -O1)

foreach(vendor hip cuda)
    if(TARGET par_${vendor})
        file(GLOB kernels CONFIGURE_DEPENDS gpu/*.cu gpu/${vendor}/*.cu)
        par_add_program(par-bench-${vendor})
        par_compile_kernels(par-bench-${vendor} ${vendor} ${kernels})
        target_link_libraries(par-bench-${vendor} PRIVATE par_gpu_rows par_${vendor}_settings)
    endif()
endforeach()

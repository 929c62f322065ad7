cmake_minimum_required(VERSION 3.25)

file(STRINGS include/par/status.h version_lines REGEX "^#define PAR_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version . version)
project(Par VERSION ${version} DESCRIPTION "Parallel primitives with backends chosen at run time" LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Options.cmake)
include(cmake/Targets.cmake)
include(cmake/Devices.cmake)
include(cmake/ParHelpers.cmake)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    par_option(ENABLE_JIT "machine code for kernels" PACKAGES xbyak NEEDS "Xbyak (libxbyak-dev)")
endif()

add_subdirectory(core)
add_subdirectory(plugins)

# A project that includes libpar wants the library alone.
if(PROJECT_IS_TOP_LEVEL)
    set(extras AUTO)
else()
    set(extras OFF)
endif()

# par::mpi is installed as sources either way, and a project that finds it builds it with its own MPI.
if(PROJECT_IS_TOP_LEVEL)
    set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's C++ bindings, which the standard has dropped")
endif()
par_option(BUILD_MPI "par::mpi, here" DEFAULT ${extras} PACKAGES "MPI COMPONENTS CXX" NEEDS "an MPI (libopenmpi-dev)")
if(PAR_BUILD_MPI)
    include(cmake/ParMpi.cmake)
    _par_add_mpi("${PROJECT_SOURCE_DIR}/mpi" CXX)
    par_configure_target(par_mpi)
endif()

par_option(BUILD_EXAMPLES "the examples" DEFAULT ${extras})
if(PAR_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()

par_option(BUILD_BENCH "the benchmark" DEFAULT ${extras}
    PACKAGES "TBB 2021" "OpenMP COMPONENTS CXX" CLI11 nlohmann_json
    NEEDS "oneTBB, OpenMP, CLI11 and nlohmann/json (libtbb-dev, libcli11-dev, nlohmann-json3-dev)")
if(PAR_BUILD_BENCH)
    add_subdirectory(bench)
endif()

par_option(BUILD_PARCTL "the parctl command" DEFAULT ${extras}
    PACKAGES CLI11 nlohmann_json NEEDS "CLI11 and nlohmann/json (libcli11-dev, nlohmann-json3-dev)")
par_option(BUILD_TESTS "the tests" DEFAULT ${extras} PACKAGES Catch2 NEEDS "Catch2 2 or 3 (catch2)")
if(PAR_BUILD_BENCH OR PAR_BUILD_PARCTL OR PAR_BUILD_TESTS)
    add_subdirectory(tools/conformance)
endif()
if(PAR_BUILD_PARCTL)
    add_subdirectory(tools/parctl)
endif()
if(PAR_BUILD_PARCTL AND PAR_BUILD_BENCH AND (TARGET par_hip OR TARGET par_cuda))
    add_subdirectory(tools/gpu-kit)
endif()
par_switch(BUILD_PYTHON "Build the Python package, for a Python_EXECUTABLE that has nanobind")
if(Par_BUILD_PYTHON)
    add_subdirectory(python)
endif()
if(Par_INSTALL)
    include(cmake/Install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND Par_INSTALL)
    include(cmake/Packages.cmake)
endif()
if(PAR_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

par_print_summary()

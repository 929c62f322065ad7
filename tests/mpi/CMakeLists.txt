# As a shared library it is not the program's own code, so its allocations can be made to fail.
add_library(par_test_mpi SHARED $<TARGET_OBJECTS:par_mpi>)
target_include_directories(par_test_mpi PUBLIC "${PROJECT_SOURCE_DIR}/mpi/include")
target_link_libraries(par_test_mpi PUBLIC par::par MPI::MPI_CXX)
target_link_options(par_test_mpi PRIVATE LINKER:-Bsymbolic)

# One program, since each takes seconds to link and to start.
par_build_test(sorts catalogue_test.cpp cpp_test.cpp errors_test.cpp faults_test.cpp folds_test.cpp huge_test.cpp
    ranks.cpp sharing_test.cpp traffic.cpp traffic_test.cpp yield.cpp)
target_link_libraries(sorts_test PRIVATE par_test_mpi par_test_allocations)
set_target_properties(sorts_test PROPERTIES OUTPUT_NAME mpi_test ENABLE_EXPORTS ON)

add_custom_target(mpi_tests)
add_dependencies(mpi_tests sorts_test)

# Open MPI must be told to run as root, and to run more ranks than there are cores without spinning.
set(launcher_settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1)

# par_mpi_test(NAME RANKS TAGS PLUGIN_FOLDER [VARIABLE=value...])
function(par_mpi_test name ranks tags plugins)
    par_register_test(mpi_${name} "${MPIEXEC_EXECUTABLE};${MPIEXEC_NUMPROC_FLAG};${ranks};$<TARGET_FILE:sorts_test>;${tags}"
        ${plugins} PAR_TEST_RANKS=${ranks} ${launcher_settings} ${ARGN})
    # One rank's summary says nothing of the others'.
    set_tests_properties(mpi_${name} PROPERTIES SKIP_REGULAR_EXPRESSION "" PROCESSORS 2 TIMEOUT 600)
endfunction()

par_mpi_test(1_rank 1 "[results],[errors]" good)
foreach(ranks 2 3 7)
    par_mpi_test(${ranks}_ranks ${ranks} "[results],[errors],[disagreements],[traffic]" good)
endforeach()
# From nine runs on, a sort does not merge them.
par_mpi_test(10_ranks 10 "[sorts]" good)
par_mpi_test(faults 3 "[faults]" devices PAR_JIT=eager)
par_mpi_test(device 3 "[results]~[host]" devices PAR_TEST_DEVICE=testdev)
par_mpi_test(unbound 2 "[unbound]" "devices:${PAR_TEST_PLUGINS}/process")
par_mpi_test(bound 2 "[bound]" process)
if(TARGET par_emulated64)
    add_dependencies(sorts_test par_emulated64)
    par_mpi_test(gpu_aware 2 "[gpu aware]" emulated64)
endif()
par_mpi_test(huge 2 "[huge]" good)
par_mpi_test(huge_messages 2 "[huge messages]" good)
set_tests_properties(mpi_huge_messages PROPERTIES LABELS slow)

if(Par_INSTALL AND NOT CMAKE_C_FLAGS MATCHES -fsanitize)
    find_package(MPI REQUIRED COMPONENTS C)
    par_build_test(package)
    target_compile_definitions(package_test PRIVATE PAR_MPIEXEC="${MPIEXEC_EXECUTABLE}" PAR_MPI_C_COMPILER="${MPI_C_COMPILER}")
    add_dependencies(mpi_tests package_test)
    par_register_test(mpi_package package_test good ${launcher_settings})
endif()

if(TARGET par_example_particles_mpi)
    add_dependencies(mpi_tests par_example_particles_mpi)
    add_test(NAME mpi_example COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:par_example_particles_mpi> 20000)
    set_tests_properties(mpi_example PROPERTIES ENVIRONMENT "${launcher_settings}" ENVIRONMENT_MODIFICATION "${clean_environment}"
        PASS_REGULAR_EXPRESSION "20000 particles on 3 ranks.*: right")
endif()

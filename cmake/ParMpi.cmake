# MPIs differ in their ABI, so par::mpi is compiled in the project that uses it.

cmake_policy(PUSH)
cmake_policy(VERSION 3.19...3.25)

# _par_add_mpi(FOLDER LANGUAGE) adds par::mpi from its sources in FOLDER, with the MPI that was found for C or CXX.
function(_par_add_mpi folder language)
    file(GLOB sources "${folder}/*.cpp")
    add_library(par_mpi STATIC EXCLUDE_FROM_ALL ${sources})
    add_library(par::mpi ALIAS par_mpi)
    set_target_properties(par_mpi PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON POSITION_INDEPENDENT_CODE ON
        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_include_directories(par_mpi PUBLIC "${folder}/include")
    if(language STREQUAL "C")
        # In C++, mpi.h would otherwise need a library that MPI::MPI_C lacks.
        target_compile_definitions(par_mpi PUBLIC MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
    endif()
    # A sum starts from -0, whatever the project's flags. A project may also have no build type.
    target_compile_options(par_mpi PRIVATE -fno-fast-math "$<$<CONFIG:>:-O2>")
    target_link_libraries(par_mpi PUBLIC par::par MPI::MPI_${language} PRIVATE ${CMAKE_DL_LIBS})
    # A program in a folder of the project that has no C++ is linked by the C compiler.
    target_link_libraries(par_mpi INTERFACE "$<$<NOT:$<LINK_LANGUAGE:CXX>>:${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES}>")
endfunction()

cmake_policy(POP)

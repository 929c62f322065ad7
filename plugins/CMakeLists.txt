function(par_add_host_plugin name)
    par_add_module(par_${name} NAME ${name} FOLDER "${PAR_PLUGIN_BUILD_DIR}" SOURCES ${name}/${name}.cpp)
    target_include_directories(par_${name} PRIVATE .)
    target_link_libraries(par_${name} PRIVATE ${ARGN})
    # Building a program that links libpar builds the plugins that it will look for.
    add_dependencies(par par_${name})
    par_ship_plugin(par_${name} runtime)
endfunction()

par_add_host_plugin(cpp)
target_compile_options(par_cpp PRIVATE $<$<BOOL:${Par_CHECK_ABI}>:-g>)

par_add_host_plugin(threads Threads::Threads ${CMAKE_DL_LIBS})

par_option(ENABLE_TBB "tbb.so, the oneTBB backend" PACKAGES "TBB 2021" NEEDS "oneTBB 2021 or later (libtbb-dev)")
if(PAR_ENABLE_TBB)
    par_add_host_plugin(tbb TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})
endif()

par_option(ENABLE_OMP "omp.so, the OpenMP backend"
    PACKAGES "OpenMP COMPONENTS CXX" NEEDS "OpenMP (libomp-dev, for clang)")
if(PAR_ENABLE_OMP)
    par_add_host_plugin(omp OpenMP::OpenMP_CXX Threads::Threads)
endif()

# The GPU plugins take minutes to compile, so they are built with "all", but not for each program that links libpar.
add_subdirectory(gpu)

par_option(ENABLE_HIP "hip.so, for AMD GPUs"
    PACKAGES "HipToolchain 5.2" NEEDS "HIP 5.2 or later and rocPRIM (hipcc, libamdhip64-dev, librocprim-dev)")
if(PAR_ENABLE_HIP)
    add_subdirectory(hip)
endif()

par_option(ENABLE_CUDA "cuda.so, for NVIDIA GPUs" PACKAGES "CUDAToolkit 12" NEEDS "the CUDA toolkit, 12 or later")
if(PAR_ENABLE_CUDA)
    add_subdirectory(cuda)
endif()

par_option(ENABLE_OPENCL "opencl.so, for other devices" PACKAGES "OpenCL 2.0" NEEDS "OpenCL 2.0 or later (ocl-icd-opencl-dev)")
if(PAR_ENABLE_OPENCL)
    add_subdirectory(opencl)
endif()

# Machine code runs on all later devices of its major version. Those without -real have PTX too, for any later device, such as sm_110.
set(architectures 75-real 80-real)
if(CUDAToolkit_VERSION VERSION_LESS 13)
    list(PREPEND architectures 60-real 70-real)
endif()
if(CUDAToolkit_VERSION VERSION_LESS 12.8)
    list(APPEND architectures 90)
else()
    list(APPEND architectures 90 100-real 120)
endif()
par_architectures(CUDA "^[0-9][0-9]+(-real)?$" ${architectures})

set(targets)
foreach(architecture IN LISTS PAR_CUDA_ARCHITECTURES)
    string(REPLACE -real "" number ${architecture})
    list(APPEND targets "--generate-code=arch=compute_${number},code=sm_${number}")
    if(number STREQUAL architecture)
        list(APPEND targets "--generate-code=arch=compute_${number},code=compute_${number}")
    endif()
endforeach()
if(NOT CMAKE_CUDA_HOST_COMPILER)
    set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
endif()
par_set_device_compiler(cuda "${CUDAToolkit_NVCC_EXECUTABLE}" -ccbin "${CMAKE_CUDA_HOST_COMPILER}" ${targets}
    --fmad=false -DNVTX_DISABLE -Wno-deprecated-gpu-targets -Xfatbin=-compress-all
    -Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra
    $<$<BOOL:${Par_WARNINGS_AS_ERRORS}>:--Werror=all-warnings>)

# The driver that this runtime needs also loads what the NVRTC of the version before makes.
set(major ${CUDAToolkit_VERSION_MAJOR})
set(nvrtc libnvrtc.so.${major} /usr/local/cuda/lib64/libnvrtc.so.${major} "${CUDAToolkit_LIBRARY_DIR}/libnvrtc.so.${major}")
if(major GREATER 12)
    list(APPEND nvrtc libnvrtc.so.12)
endif()
list(JOIN nvrtc "\",\"" nvrtc)
list(JOIN PAR_CUDA_ARCHITECTURES " " built_for)
add_library(par_cuda_settings INTERFACE)
target_link_libraries(par_cuda_settings INTERFACE CUDA::cudart_static)
target_compile_definitions(par_cuda_settings INTERFACE
    "PAR_CUDA_ARCHITECTURES=\"${built_for}\"" "PAR_NVRTC_LIBRARIES=\"${nvrtc}\"")

par_add_vendor_objects(par_cuda_host cuda par_cuda_settings)
par_add_module(par_cuda NAME cuda FOLDER "${PAR_PLUGIN_BUILD_DIR}")
par_compile_kernels(par_cuda cuda ${PAR_VENDOR_KERNELS})
target_link_libraries(par_cuda PRIVATE par_cuda_host)

par_ship_plugin(par_cuda cuda)

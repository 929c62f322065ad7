par_add_module(par_opencl NAME opencl FOLDER "${PAR_PLUGIN_BUILD_DIR}"
    SOURCES api.cpp capabilities.cpp compiler.cpp device_context.cpp driver.cpp opencl.cpp process_guards.cpp)
par_embed_kernels(par_opencl opencl_kernel_texts.h kOpenclDialect dialect.cl)
target_compile_definitions(par_opencl PRIVATE CL_TARGET_OPENCL_VERSION=200)
target_link_libraries(par_opencl PRIVATE par_gpu OpenCL::OpenCL)
par_ship_plugin(par_opencl opencl)

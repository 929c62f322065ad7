add_library(par_gpu STATIC EXCLUDE_FROM_ALL
    disk_cache.cpp estimate.cpp kernel_cache.cpp kernel_source.cpp large_stack.cpp libraries.cpp llvm_users.cpp
    lsd_sort.cpp moves.cpp plugin.cpp scratch_pool.cpp sorts.cpp tiled_algorithms.cpp vendor/runtime_compiler.cpp)
par_configure_target(par_gpu)
par_precompile(par_gpu)
set_target_properties(par_gpu PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(par_gpu PUBLIC "${PAR_PLUGINS_SOURCE_DIR}")
par_embed_kernels(par_gpu gpu_kernel_texts.h kDialect vendor/dialect.cl kMove kernels/move.cl
    kPrefixTotals kernels/prefix_totals.cl kRadixSort kernels/radix_sort.cl
    kReduce kernels/reduce.cl kScan kernels/scan.cl kTile kernels/tile.cl kTransform kernels/transform.cl)
target_link_libraries(par_gpu PUBLIC par::plugin Threads::Threads ${CMAKE_DL_LIBS})

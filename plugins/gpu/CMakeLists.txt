add_library(par_gpu STATIC EXCLUDE_FROM_ALL
    array_pool.cpp borrowed_blocks.cpp disk_cache.cpp estimate.cpp kernel_cache.cpp large_stack.cpp libraries.cpp llvm_users.cpp
    lsd_sort.cpp moves.cpp plugin.cpp print_program.cpp recipe.cpp scratch_pool.cpp sorts.cpp vendor/runtime_compiler.cpp
    algorithms/algorithm.cpp algorithms/forall.cpp algorithms/kernels.cpp algorithms/ordered.cpp algorithms/scatters.cpp
    algorithms/segmented_folds.cpp algorithms/segmented_sort.cpp algorithms/select.cpp algorithms/top_k.cpp
    algorithms/transform.cpp algorithms/whole_folds.cpp)
par_configure_target(par_gpu)
par_precompile(par_gpu)
set_target_properties(par_gpu PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(par_gpu PUBLIC "${PAR_PLUGINS_SOURCE_DIR}")
par_embed_kernels(par_gpu gpu_kernel_texts.h kDialect vendor/dialect.cl
    kBody kernels/body.cl kForall kernels/forall.cl kForallTotals kernels/forall_totals.cl
    kCounts kernels/counts.cl kExtremes kernels/extremes.cl kFold kernels/fold.cl kGroup kernels/group.cl
    kHistogram kernels/histogram.cl kLastValue kernels/last_value.cl kLookBack kernels/look_back.cl
    kMarks kernels/marks.cl kMerge kernels/merge.cl kMove kernels/move.cl kOffsets kernels/offsets.cl
    kSegmentedSort kernels/segmented_sort.cl kLongSegments kernels/long_segments.cl kRadixSort kernels/radix_sort.cl
    kRank kernels/rank.cl kReduce kernels/reduce.cl kRunNodes kernels/run_nodes.cl
    kRunPositions kernels/run_positions.cl kRuns kernels/runs.cl kScan kernels/scan.cl kSearch kernels/search.cl
    kSegments kernels/segments.cl kSelect kernels/select.cl kSets kernels/sets.cl
    kMergePath kernels/merge_path.cl kTile kernels/tile.cl kTopK kernels/top_k.cl
    kTransform kernels/transform.cl kTree kernels/tree.cl kWords kernels/words.cl)
target_link_libraries(par_gpu PUBLIC par::plugin Threads::Threads ${CMAKE_DL_LIBS})

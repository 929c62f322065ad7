// oneTBB, in arenas of libpar's own, so that its tasks and the program's never wait behind each other.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "par/plugin.h"

namespace {

const par_core* core = nullptr;

// Asking for more than this makes TBB print a warning.
uint32_t allowed_threads() {
    return static_cast<uint32_t>(
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

// The smallest arena for `threads`. Sizes are powers of two or the limit, since each is kept for good:
// static destructors may still call.
tbb::task_arena& arena_for(uint32_t threads) {
    static std::mutex lock;
    static auto& arenas = *new std::map<uint32_t, tbb::task_arena>();
    const uint32_t size = std::min(std::bit_ceil(threads), allowed_threads());
    const std::lock_guard guard(lock);
    return arenas.try_emplace(size, static_cast<int>(size)).first->second;
}

par_status run(uint32_t count, par_task_fn task, void* data) {
    try {
        arena_for(count).execute([&] {
            // Isolated: a thread that waits here must not pick up a task of an outer call, which could wait
            // for it.
            tbb::this_task_arena::isolate([&] {
                // Its own context: cancelling the program's task group must not drop these tasks.
                tbb::task_group_context context(tbb::task_group_context::isolated);
                const auto body = [&](uint32_t index) { task(data, index); };
                tbb::parallel_for(0U, count, body, tbb::simple_partitioner(), context);
            });
        });
        return PAR_OK;
    } catch (const std::exception& exception) {
        return core->fail(PAR_ERROR_UNAVAILABLE, exception.what());
    }
}

constexpr par_executor kExecutor{
    .struct_size = sizeof(par_executor), .default_threads = allowed_threads, .run = run};

constexpr par_plugin kPlugin{.struct_size = sizeof(par_plugin),
                             .abi = PAR_PLUGIN_ABI,
                             .priority = 30,
                             .version = LIBPAR_VERSION,
                             .executor = &kExecutor};

}  // namespace

const par_plugin* par_plugin_entry(const par_core* services) {
    core = services;
    return &kPlugin;
}

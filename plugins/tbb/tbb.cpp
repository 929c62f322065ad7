// oneTBB, in arenas of libpar's own, so that its tasks and the program's never wait behind each other.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <mutex>

#include "common/startable_threads.h"
#include "par/plugin.h"

namespace {

const par_core* core = nullptr;

// Asking for more than this makes TBB print a warning.
uint32_t allowed_threads() {
    return static_cast<uint32_t>(
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

// Null if no thread can be started. Sizes are powers of two or a limit, since each arena is kept for good.
tbb::task_arena* arena_for(uint32_t threads) {
    static std::mutex lock;
    static auto& arenas = *new std::map<uint32_t, std::unique_ptr<tbb::task_arena>>();
    static uint32_t startable = 1;
    const uint32_t wanted = std::min(std::bit_ceil(threads), allowed_threads());
    const std::lock_guard guard(lock);
    if (wanted > startable) startable += plugins::startable_threads(wanted - startable);
    if (wanted > 1 && startable == 1) return nullptr;

    const uint32_t size = std::min(wanted, startable);
    std::unique_ptr<tbb::task_arena>& arena = arenas[size];
    if (!arena) {
        // Kept only once it is initialised: one that failed to would hang its next user.
        auto made = std::make_unique<tbb::task_arena>(static_cast<int>(size));
        made->initialize();
        arena = std::move(made);
    }
    return arena.get();
}

par_status run(uint32_t count, par_task_fn task, void* data) {
    try {
        tbb::task_arena* arena = arena_for(count);
        if (arena == nullptr) return core->fail(PAR_ERROR_UNAVAILABLE, plugins::kNoThreadStarts);
        arena->execute([&] {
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

// The backend that needs no runtime but POSIX threads, and starts afresh in a forked child.
#include <memory>
#include <utility>

#include "common/given_cpus.h"
#include "common/startable_threads.h"
#include "threads/pool.h"

namespace {

const par_core* core = nullptr;
constinit plugins::GivenCpus given_cpus;

struct ProcessPool {
    plugins::Pool pool{given_cpus.now()};
    ProcessPool* abandoned = nullptr;  // An ancestor's, which is kept so that a leak checker can reach it.
};

constinit std::atomic<ProcessPool*> current_pool = nullptr;
constinit ProcessPool* abandoned_pool = nullptr;

// A child has none of the workers, and their mutex may be held, so it abandons the parent's pool.
[[gnu::constructor]] void watch_forks() {
    pthread_atfork(nullptr, nullptr, [] {
        if (ProcessPool* parents = current_pool.exchange(nullptr))
            parents->abandoned = std::exchange(abandoned_pool, parents);
    });
}

plugins::Pool& pool() {
    ProcessPool* known = current_pool;
    if (known != nullptr) return known->pool;
    auto made = std::make_unique<ProcessPool>();
    return (current_pool.compare_exchange_strong(known, made.get()) ? made.release() : known)->pool;
}

par_status probe() {
    try {
        given_cpus.ask_openmp();
        return PAR_OK;
    } catch (const std::bad_alloc&) {
        return core->fail(PAR_ERROR_MEMORY, "out of memory");
    }
}

par_status run(uint32_t count, par_task_fn task, void* data) {
    try {
        return pool().run(count, task, data) ? PAR_OK
                                             : core->fail(PAR_ERROR_UNAVAILABLE, plugins::kNoThreadStarts);
    } catch (const std::bad_alloc&) {
        return core->fail(PAR_ERROR_MEMORY, "out of memory");
    }
}

uint32_t default_threads() { return given_cpus.now().count(); }

constexpr par_executor kExecutor{
    .struct_size = sizeof(par_executor), .run = run, .default_threads = default_threads};

constexpr par_plugin kPlugin{.struct_size = sizeof(par_plugin),
                             .abi = PAR_PLUGIN_ABI,
                             .priority = 15,
                             .version = LIBPAR_VERSION,
                             .flags = PAR_PLUGIN_FORK_SAFE,
                             .probe = probe,
                             .executor = &kExecutor};

}  // namespace

const par_plugin* par_plugin_entry(const par_core* services) {
    core = services;
    return &kPlugin;
}

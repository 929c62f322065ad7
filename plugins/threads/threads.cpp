// The backend that needs no runtime but POSIX threads, and starts afresh in a forked child.
#include <memory>

#include "common/given_cpus.h"
#include "common/startable_threads.h"
#include "threads/pool.h"

namespace {

const par_core* core = nullptr;
constinit plugins::GivenCpus given_cpus;
constinit std::atomic<plugins::Pool*> current_pool = nullptr;

// A child has none of the workers, and their mutex may be held, so it abandons the parent's pool.
[[gnu::constructor]] void watch_forks() {
    pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });
}

plugins::Pool& pool() {
    plugins::Pool* known = current_pool;
    if (known != nullptr) return *known;
    auto made = std::make_unique<plugins::Pool>(given_cpus.now());
    return current_pool.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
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

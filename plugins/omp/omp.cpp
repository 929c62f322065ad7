// OpenMP, on the calling thread's team.
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>

#include "common/startable_threads.h"
#include "par/plugin.h"

namespace {

uint32_t runtimes_default() {
    return static_cast<uint32_t>(
        std::min({omp_get_max_threads(), omp_get_thread_limit(), omp_get_num_procs()}));
}

// What OMP_STACKSIZE gives each thread: a number, in KiB unless B, M or G follows. 0 if it is unset.
size_t stack_bytes() {
    const char* text = std::getenv("OMP_STACKSIZE");
    if (text == nullptr) text = std::getenv("GOMP_STACKSIZE");
    if (text == nullptr) return 0;
    char* unit = nullptr;
    const size_t number = std::strtoull(text, &unit, 10);
    const size_t position = std::string_view("BKMGbkmg").find(unit[std::strspn(unit, " \t")]);
    return number << (position == std::string_view::npos ? 10 : position % 4 * 10);
}

// It shrinks only to the runtime's default: libgomp would end the spare threads, and start them again.
uint32_t team_size(uint32_t wanted) {
    // Within any region, even one of one thread, libgomp starts new threads each time.
    if (omp_get_level() > 0) return 1 + plugins::startable_threads(wanted - 1, stack_bytes());
    thread_local uint32_t team = 1;
    if (wanted > team) team += plugins::startable_threads(wanted - team, stack_bytes());
    // Asking for the default takes a system call.
    if (wanted < team) team = std::min(team, std::max(wanted, runtimes_default()));
    return team;
}

// Under OMP_PROC_BIND the runtime pins the calling thread, which belongs to the program. LLVM's also sets the
// affinity of any thread when it first meets it, even in a query.
class UnpinnedAfterwards {
public:
    explicit UnpinnedAfterwards(bool may_be_pinned)
        : saved_(may_be_pinned && sched_getaffinity(0, sizeof cpus_, cpus_.data()) == 0) {}
    UnpinnedAfterwards(const UnpinnedAfterwards&) = delete;
    UnpinnedAfterwards& operator=(const UnpinnedAfterwards&) = delete;
    ~UnpinnedAfterwards() {
        if (saved_) sched_setaffinity(0, sizeof cpus_, cpus_.data());
    }

private:
    std::array<cpu_set_t, 8> cpus_{};
    bool saved_;
};

uint32_t default_threads() {
    const UnpinnedAfterwards unpinned(true);
    return runtimes_default();
}

// LLVM's runtime needs the dynamic linker when it starts, and only here does the core allow for that.
par_status probe() {
    default_threads();
    return PAR_OK;
}

const par_core* core = nullptr;

par_status run(uint32_t count, par_task_fn task, void* data) {
    thread_local bool is_new_thread = true;
    const UnpinnedAfterwards unpinned(std::exchange(is_new_thread, false) ||
                                      omp_get_proc_bind() != omp_proc_bind_false);
    int threads = 1;
    try {
        const bool may_start_team = omp_get_active_level() < omp_get_max_active_levels();
        // LLVM's runtime prints a warning if it is asked for more.
        const uint32_t wanted = std::min(count, static_cast<uint32_t>(omp_get_thread_limit()));
        if (may_start_team) threads = static_cast<int>(team_size(wanted));
        if (may_start_team && threads == 1 && wanted > 1)
            return core->fail(PAR_ERROR_UNAVAILABLE, plugins::kNoThreadStarts);
    } catch (const std::bad_alloc&) {
        return core->fail(PAR_ERROR_MEMORY, "out of memory");
    }
#pragma omp parallel for schedule(static, 1) num_threads(threads) default(none) \
    firstprivate(count, task, data)
    for (uint32_t index = 0; index < count; ++index) task(data, index);
    return PAR_OK;
}

constexpr par_executor kExecutor{
    .struct_size = sizeof(par_executor), .run = run, .default_threads = default_threads};

constexpr par_plugin kPlugin{.struct_size = sizeof(par_plugin),
                             .abi = PAR_PLUGIN_ABI,
                             .priority = 20,
                             .version = LIBPAR_VERSION,
                             .probe = probe,
                             .executor = &kExecutor};

}  // namespace

const par_plugin* par_plugin_entry(const par_core* services) {
    core = services;
    return &kPlugin;
}

// The OpenMP backend, which runs tasks in a parallel region of the calling thread.
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>
#include <optional>
#include <string_view>
#include <utility>

#include "common/cpu_set.h"
#include "common/startable_threads.h"
#include "par/plugin.h"

namespace {

uint32_t runtime_default_threads() {
    return static_cast<uint32_t>(
        std::min({omp_get_max_threads(), omp_get_thread_limit(), omp_get_num_procs()}));
}

// Parses OMP_STACKSIZE: a number, in KiB unless B, M or G follows. Returns 0 if it is unset.
size_t stack_bytes() {
    const char* text = std::getenv("OMP_STACKSIZE");
    if (text == nullptr) text = std::getenv("GOMP_STACKSIZE");
    if (text == nullptr) return 0;
    char* unit = nullptr;
    const size_t number = std::strtoull(text, &unit, 10);
    const size_t position = std::string_view("BKMGbkmg").find(unit[std::strspn(unit, " \t")]);
    return number << (position == std::string_view::npos ? 10 : position % 4 * 10);
}

// A team never shrinks below the runtime's default, because libgomp would end the spare threads and later
// have to start them again.
uint32_t team_size(uint32_t wanted) {
    // Inside any parallel region, even one of one thread, libgomp starts new threads each time.
    if (omp_get_level() > 0) return 1 + plugins::startable_threads(wanted - 1, stack_bytes());
    thread_local uint32_t team = 1;
    if (wanted > team) team += plugins::startable_threads(wanted - team, stack_bytes());
    // Querying the default costs a system call, so it is done only when the team might shrink.
    if (wanted < team) team = std::min(team, std::max(wanted, runtime_default_threads()));
    return team;
}

// Restores the calling thread's CPU affinity. The runtime pins that thread under OMP_PROC_BIND, and LLVM's
// runtime also sets a thread's affinity on its first OpenMP call, even a query.
class AffinityGuard {
public:
    explicit AffinityGuard(bool may_be_pinned) {
        if (may_be_pinned) cpus_ = plugins::CpuSet::of_thread(0);
    }
    AffinityGuard(const AffinityGuard&) = delete;
    AffinityGuard& operator=(const AffinityGuard&) = delete;
    ~AffinityGuard() {
        if (cpus_) cpus_->apply_to(0);
    }

private:
    std::optional<plugins::CpuSet> cpus_;
};

uint32_t default_threads() {
    const AffinityGuard guard(true);
    return runtime_default_threads();
}

// Initialises the runtime. LLVM's calls the dynamic linker as it starts, which the core keeps from
// deadlocking only during `probe`.
par_status probe() {
    default_threads();
    return PAR_OK;
}

// The runtime's threads spin at its barriers without yielding, so two that share a CPU lose a time slice at
// each. If the whole team is confined to the caller's CPU, the caller works alone for as long as it is too.
void run_on_team(int threads, uint32_t count, par_task_fn task, void* data) {
    thread_local bool is_confined = false;
    if (is_confined && plugins::CpuSet::of_thread(0).count() == 1) threads = 1;
    const int callers_cpu = sched_getcpu();
    // A reduction would have every thread write it.
    std::atomic<int> confined_workers = 0;
#pragma omp parallel num_threads(threads) default(none) \
    firstprivate(threads, callers_cpu, count, task, data) shared(confined_workers)
    {
        if (omp_get_thread_num() != 0 && !plugins::avoid_cpu(callers_cpu, threads)) ++confined_workers;
#pragma omp for schedule(static, 1) nowait
        for (uint32_t index = 0; index < count; ++index) task(data, index);
    }
    if (threads > 1) is_confined = confined_workers == threads - 1;
}

const par_core* core = nullptr;

par_status run(uint32_t count, par_task_fn task, void* data) {
    thread_local bool is_new_thread = true;
    const AffinityGuard guard(std::exchange(is_new_thread, false) ||
                              omp_get_proc_bind() != omp_proc_bind_false);
    int threads = 1;
    try {
        const bool may_start_team = omp_get_active_level() < omp_get_max_active_levels();
        // LLVM's runtime prints a warning if it is asked for more than the thread limit.
        const uint32_t wanted = std::min(count, static_cast<uint32_t>(omp_get_thread_limit()));
        if (may_start_team) threads = static_cast<int>(team_size(wanted));
        if (may_start_team && threads == 1 && wanted > 1)
            return core->fail(PAR_ERROR_UNAVAILABLE, plugins::kNoThreadStarts);
    } catch (const std::bad_alloc&) {
        return core->fail(PAR_ERROR_MEMORY, "out of memory");
    }
    run_on_team(threads, count, task, data);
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

// The oneTBB backend. It has its own task arenas, so its tasks and the program's never wait for each other.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <list>
#include <memory>
#include <mutex>

#include "common/given_cpus.h"
#include "common/startable_threads.h"
#include "par/plugin.h"

namespace {

const par_core* core = nullptr;

// Asking for more than this makes TBB print a warning.
uint32_t allowed_threads() {
    return static_cast<uint32_t>(
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

struct Arena {
    explicit Arena(uint32_t its_size) : threads(static_cast<int>(its_size)), size(its_size) {
        // This comes before the arena is pooled, since one that failed would hang its next user.
        threads.initialize();
    }

    tbb::task_arena threads;
    // It is isolated so that cancelling the program's task group cannot drop these tasks. It is kept, since a
    // new one would have to travel to each worker's cache.
    tbb::task_group_context context{tbb::task_group_context::isolated};
    const uint32_t size;
    std::atomic<bool> is_leased = false;
};

// Each running call leases its own arena. Entering a full arena could deadlock, since its callbacks may be
// waiting for the caller. Arenas are never freed, so their sizes are powers of two or the thread limit.
class ArenaPool {
public:
    struct GiveBack {
        void operator()(Arena* arena) const { arena->is_leased.store(false, std::memory_order_release); }
    };
    using Lease = std::unique_ptr<Arena, GiveBack>;

    static ArenaPool& instance() {
        static auto& arenas = *new ArenaPool();
        return arenas;
    }

    // Returns null if no worker thread can be started.
    Lease lease(uint32_t threads) {
        const uint32_t wanted = std::min(std::bit_ceil(threads), allowed_threads());
        const std::lock_guard guard(lock_);
        if (wanted > startable_) {
            startable_ += plugins::startable_threads(
                wanted - startable_,
                tbb::global_control::active_value(tbb::global_control::thread_stack_size));
        }
        if (wanted > 1 && startable_ == 1) return nullptr;

        const uint32_t size = std::min(wanted, startable_);
        const auto idle = std::ranges::find_if(
            arenas_, [&](const Arena& known) { return known.size == size && !known.is_leased; });
        Arena& arena = idle != arenas_.end() ? *idle : arenas_.emplace_back(size);
        arena.is_leased.store(true, std::memory_order_relaxed);
        return Lease(&arena);
    }

private:
    std::mutex lock_;
    std::list<Arena> arenas_;
    uint32_t startable_ = 1;
};

// oneTBB counts the main thread's CPUs as it starts, and keeps its workers to them for good.
class UnboundMainThread {
public:
    UnboundMainThread() : bound_(plugins::CpuSet::of_thread(getpid())) {
        plugins::GivenCpus given;
        given.ask_openmp();
        was_bound_ = given.now() != bound_;
        if (was_bound_) given.now().apply_to(getpid());
    }
    UnboundMainThread(const UnboundMainThread&) = delete;
    UnboundMainThread& operator=(const UnboundMainThread&) = delete;
    ~UnboundMainThread() {
        if (was_bound_) bound_.apply_to(getpid());
    }

private:
    plugins::CpuSet bound_;
    bool was_bound_;
};

// Initialises oneTBB. If its first count of the CPUs runs out of memory, every later call hangs. Its first
// arena also loads libraries, which the core keeps from deadlocking only during `probe`.
par_status probe() {
    try {
        const UnboundMainThread unbound;
        allowed_threads();
        tbb::task_arena(1).initialize();
        return PAR_OK;
    } catch (const std::bad_alloc&) {
        return core->fail(PAR_ERROR_MEMORY, "oneTBB ran out of memory as it started, and cannot start again");
    }
}

par_status run(uint32_t count, par_task_fn task, void* data) {
    try {
        const ArenaPool::Lease arena = ArenaPool::instance().lease(count);
        if (!arena) return core->fail(PAR_ERROR_UNAVAILABLE, plugins::kNoThreadStarts);
        // An exception in the last loop has cancelled it.
        if (arena->context.is_group_execution_cancelled()) arena->context.reset();
        arena->threads.execute([&] {
            const auto body = [task, data](const tbb::blocked_range<uint32_t>& indices) {
                for (uint32_t index = indices.begin(); index != indices.end(); ++index) task(data, index);
            };
            tbb::parallel_for(tbb::blocked_range(0U, count), body, tbb::simple_partitioner(), arena->context);
        });
        return PAR_OK;
    } catch (const std::bad_alloc&) {
        return core->fail(PAR_ERROR_MEMORY, "out of memory");
    } catch (const std::exception& exception) {
        return core->fail(PAR_ERROR_UNAVAILABLE, exception.what());
    }
}

constexpr par_executor kExecutor{.struct_size = sizeof(par_executor),
                                 .run = run,
                                 .default_threads = allowed_threads,
                                 .max_threads = allowed_threads};

constexpr par_plugin kPlugin{.struct_size = sizeof(par_plugin),
                             .abi = PAR_PLUGIN_ABI,
                             .priority = 30,
                             .version = LIBPAR_VERSION,
                             .probe = probe,
                             .executor = &kExecutor};

}  // namespace

const par_plugin* par_plugin_entry(const par_core* services) {
    core = services;
    return &kPlugin;
}

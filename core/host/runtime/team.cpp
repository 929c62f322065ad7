#include "host/runtime/team.h"

#include <array>
#include <bit>
#include <exception>

#include "process/float_mode.h"
#include "support/plugin_call.h"

namespace libpar::host {

void Team::run_in_parallel(uint32_t workers, Regions& regions, const void* work, ErasedWork call) const {
    struct Job {
        Regions& regions;
        const void* work;
        ErasedWork call;
        uint32_t workers;
        std::exception_ptr failure{};
        std::atomic<bool> has_wrong_call = false;
        std::array<std::atomic<uint64_t>, kMostThreads / 64> started{};  // a bit for each worker

        // Returns false if this worker has started before.
        bool start(uint32_t worker) {
            const uint64_t bit = uint64_t{1} << worker % 64;
            return (started[worker / 64].fetch_or(bit) & bit) == 0;
        }

        size_t started_count() const {
            size_t count = 0;
            for (size_t index = 0; index * 64 < workers; ++index)
                count += std::popcount(started[index].load());
            return count;
        }
    };
    // The fields that all workers touch share one cache line.
    alignas(kCacheLineBytes) Job job{regions, work, call, workers};

    const par_task_fn task = [](void* data, uint32_t worker) {
        Job& shared = *static_cast<Job*>(data);
        // Two tasks of one index would share a workspace.
        if (worker >= shared.workers || !shared.start(worker)) {
            shared.has_wrong_call = true;
            return;
        }
        const StandardFloatMode mode;
        WorkQueue queue(shared.regions, worker, shared.workers);
        try {
            // A worker that starts late need not set itself up.
            if (queue.has_more()) shared.call(shared.work, queue, worker);
        } catch (...) {
            if (queue.cancel()) shared.failure = std::current_exception();
        }
    };
    try {
        if (const auto failure = call_plugin([&] { return host_->executor->run(workers, task, &job); }))
            throw Error(*failure);
        if (job.has_wrong_call || job.started_count() != workers)
            fail(PAR_ERROR_DEVICE, "it did not call each index below the count exactly once");
    } catch (const std::exception&) {
        // This thread finishes the work, since stopping half way through a sort would lose elements.
        host_->executor_failure = std::current_exception();
        job.started[0] = 0;
        task(&job, 0);
    }
    if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace libpar::host

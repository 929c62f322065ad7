#include "host/team.h"

#include <array>
#include <exception>

#include "support/float_mode.h"
#include "support/plugin_call.h"

namespace libpar::host {

void Team::run_in_parallel(uint32_t workers, WorkQueue& queue, const void* work, ErasedWork call) const {
    struct Job {
        WorkQueue& queue;
        const void* work;
        ErasedWork call;
        uint32_t workers;
        std::exception_ptr failure{};
        std::atomic<uint32_t> calls = 0;
        std::array<std::atomic<bool>, kMostThreads> started{};
    } job{queue, work, call, workers};

    const par_task_fn task = [](void* data, uint32_t worker) {
        Job& shared = *static_cast<Job*>(data);
        ++shared.calls;
        // Two tasks of one index would share a workspace.
        if (worker >= shared.workers || shared.started[worker].exchange(true) || shared.queue.drained())
            return;
        const StandardFloatMode mode;
        try {
            shared.call(shared.work, shared.queue, worker);
        } catch (...) {
            if (shared.queue.cancel()) shared.failure = std::current_exception();
        }
    };
    std::optional<Error> failure = call_plugin([&] { return host_->executor->run(workers, task, &job); });
    const bool ran_each_once =
        job.calls == workers && std::all_of(job.started.begin(), job.started.begin() + workers,
                                            [](const auto& flag) { return flag.load(); });
    if (!failure && !ran_each_once)
        failure = Error(PAR_ERROR_DEVICE, "it did not call each index below the count exactly once");
    if (failure) {
        host_->executor_failure = std::move(failure);
        // Stopping half way through a sort would lose elements.
        job.started[0] = false;
        task(&job, 0);
    }
    if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace libpar::host

#include "host/runtime/team.h"

#include <exception>

#include "process/float_mode.h"
#include "support/plugin_call.h"

namespace libpar::host {

void Team::run_in_parallel(uint32_t workers, size_t items, const void* work, ErasedWork call) const {
    struct Job {
        Regions regions;
        const void* work;
        ErasedWork call;
        std::exception_ptr failure{};
        std::atomic<bool> has_wrong_call = false;

        void run(uint32_t worker) {
            const StandardFloatMode mode;
            WorkQueue queue(regions, worker);
            try {
                // A worker that starts late need not set itself up.
                if (queue.has_more()) call(work, queue, worker);
            } catch (...) {
                if (queue.cancel()) failure = std::current_exception();
            }
        }
    };
    Job job{{items, workers, is_in_order_}, work, call};

    const par_task_fn task = [](void* data, uint32_t worker) {
        Job& shared = *static_cast<Job*>(data);
        // The work's captures come from the caller's cache, while this waits for its region.
        __builtin_prefetch(shared.work);
        // Two tasks of one index would share a workspace.
        if (worker < shared.regions.workers() && shared.regions.start(worker)) return shared.run(worker);
        shared.has_wrong_call = true;
    };
    try {
        if (const auto failure = call_plugin([&] { return host_->executor->run(workers, task, &job); }))
            throw Error(*failure);
        if (job.has_wrong_call || !job.regions.have_all_started())
            fail(PAR_ERROR_DEVICE, "it did not call each index below the count exactly once");
    } catch (const std::exception&) {
        // This thread finishes the work, since stopping half way through a sort would lose elements.
        host_->executor_failure = std::current_exception();
        job.run(0);
    }
    if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace libpar::host

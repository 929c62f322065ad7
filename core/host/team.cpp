#include "host/team.h"

#include <exception>

#include "support/float_mode.h"
#include "support/plugin_call.h"

namespace libpar::host {

void Team::run_in_parallel(uint32_t workers, WorkQueue& queue, const void* work, ErasedWork call) const {
    struct Job {
        WorkQueue& queue;
        const void* work;
        ErasedWork call;
        std::exception_ptr failure;
    } job{queue, work, call, nullptr};

    const par_task_fn task = [](void* data, uint32_t worker) {
        Job& shared = *static_cast<Job*>(data);
        if (shared.queue.drained()) return;
        const StandardFloatMode mode;
        try {
            shared.call(shared.work, shared.queue, worker);
        } catch (...) {
            if (shared.queue.cancel()) shared.failure = std::current_exception();
        }
    };
    std::optional<Error> failure = call_plugin([&] { return host_->executor->run(workers, task, &job); });
    if (!failure && !queue.drained() && !queue.cancelled())
        failure = Error(PAR_ERROR_DEVICE, "it returned without running any");
    if (failure) {
        host_->executor_failure = std::move(failure);
        // Stopping half way through a sort would lose elements.
        task(&job, 0);
    }
    if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace libpar::host

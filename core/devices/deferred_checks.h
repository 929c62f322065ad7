#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "devices/queue.h"
#include "request/data_check.h"

namespace libpar {

// The results of the data checks of calls that were only queued on one device. Reading one would be a
// synchronisation, so they stay in the device's memory until the context waits.
class DeferredChecks {
public:
    // Gives the error that a verdict stands for, if it is a fault. kNoFault never is.
    using Judge = std::function<std::optional<Error>(FaultCode verdict)>;

    DeferredChecks() = default;
    DeferredChecks(const DeferredChecks&) = delete;
    DeferredChecks& operator=(const DeferredChecks&) = delete;
    ~DeferredChecks();

    // `verdict` is one FaultCode on the device.
    void add(const Queue& queue, std::string_view call, Judge judge, const par_array& verdict);

    // This is for a call that is being captured. It gives a FaultCode in pinned memory, which each launch of
    // the graph is to lower to its own verdict.
    par_array add_captured(const Queue& queue, std::string_view call, Judge judge);

    // Throws the first fault since it was last asked.
    void report();

    // Drops the unread verdicts, which a queue that has failed may never have written.
    void discard();

private:
    // With this many unread, the next call waits to read them.
    static constexpr size_t kCapacity = 1024;

    struct Call {
        std::string_view name;
        Judge judge;
    };

    void note_verdict(const Call& call, FaultCode code);
    void collect();
    void forget_calls() noexcept;

    std::mutex mutex_;
    std::optional<Queue> queue_;  // It allocated the verdicts.
    void* verdicts_ = nullptr;
    std::vector<Call> calls_;
    std::vector<std::pair<Call, FaultCode*>> captured_;
    std::optional<Error> fault_;
};

}  // namespace libpar

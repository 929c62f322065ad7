#pragma once

#include <mutex>
#include <vector>

#include "devices/queue.h"
#include "request/data_check.h"

namespace libpar {

// The verdicts on the indices, offsets and edges of calls that were only queued on one device. They wait
// in the device's memory until the context waits.
class DeferredChecks {
public:
    explicit DeferredChecks(const Queue& queue) : queue_(queue) {}
    DeferredChecks(const DeferredChecks&) = delete;
    DeferredChecks& operator=(const DeferredChecks&) = delete;
    ~DeferredChecks();

    // `verdict` is one FaultCode on the device.
    void add(const Request& request, const par_array& verdict);

    // Throws the first fault since it was last asked.
    void report();

    // After the queue has failed, when they may never have been written.
    void discard();

private:
    // With this many unread, the next call waits to read them.
    static constexpr size_t kCapacity = 1024;

    struct Call {
        std::string_view name;
        FaultSite site;
    };

    void collect();
    void forget_calls() noexcept;

    std::mutex mutex_;
    Queue queue_;
    void* verdicts_ = nullptr;
    std::vector<Call> calls_;
    std::optional<Error> fault_;
};

}  // namespace libpar

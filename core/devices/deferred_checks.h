#pragma once

#include <mutex>
#include <vector>

#include "devices/queue.h"
#include "request/data_check.h"

namespace libpar {

// The results of the data checks of calls that were only queued on one device. Reading one would be a
// synchronisation, so they stay in the device's memory until the context waits.
class DeferredChecks {
public:
    explicit DeferredChecks(const Queue& queue) : queue_(queue) {}
    DeferredChecks(const DeferredChecks&) = delete;
    DeferredChecks& operator=(const DeferredChecks&) = delete;
    ~DeferredChecks();

    // `verdict` is one FaultCode on the device.
    void add(std::string_view call, const DataCheck& check, const par_array& verdict);

    // Throws the first fault since it was last asked.
    void report();

    // Drops the unread verdicts, which a queue that has failed may never have written.
    void discard();

private:
    // With this many unread, the next call waits to read them.
    static constexpr size_t kCapacity = 1024;

    struct Call {
        std::string_view name;
        DataCheck check;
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

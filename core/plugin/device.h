// One device of one backend. It lives as long as the process.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "par/plugin.h"

namespace libpar {

class Backend;

// A plugin reports a failure of queued work once, to whoever waits first, but calls and contexts share
// queues. So the core counts the failures, and everyone whose work was in the queue at the time fails.
struct QueueFailures {
    std::mutex waiting;  // held from a wait until its failure is counted
    std::atomic<uint64_t> count = 0;
    std::string last;
};

class Device {
public:
    Device(Backend& owner, const par_memory& functions, uint32_t position, uint32_t its_space,
           std::string its_label, std::string its_name)
        : backend(owner),
          memory(functions),
          index(position),
          space(its_space),
          label(std::move(its_label)),
          name(std::move(its_name)) {}

    // Returns null until the device is lost, which is permanent.
    const std::string* why_lost() const { return why_lost_.load(std::memory_order_acquire); }
    void lose(const std::string& why);

    bool shares_host_memory() const {
        return memory.shares_host_memory != nullptr && memory.shares_host_memory(index) != 0;
    }

    QueueFailures& failures_of(void* stream);

    Backend& backend;
    const par_memory& memory;
    const uint32_t index;
    const uint32_t space;     // the `space` of its arrays
    const std::string label;  // "hip:0"
    const std::string name;   // as the vendor's driver gives it

private:
    std::atomic<std::string*> why_lost_ = nullptr;
    std::map<void*, QueueFailures> failures_;  // guarded by Lock::kState
};

}  // namespace libpar

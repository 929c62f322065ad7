#include "loader/device.h"

#include "support/fork.h"
#include "support/once.h"

namespace libpar {

QueueFailures& Device::failures_of(void* stream) {
    const auto lock = hold(Lock::kMemory);
    return failures_[stream];
}

void Device::lose(const std::string& why) {
    once(why_lost_, [&] { return std::make_unique<std::string>(why); });
}

}  // namespace libpar

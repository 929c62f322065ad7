#include "plugin/device.h"

#include "process/locks.h"
#include "process/once.h"

namespace libpar {

QueueFailures& Device::failures_of(void* stream) {
    const auto lock = hold(Lock::kState);
    return failures_[stream];
}

void Device::lose(const std::string& why) {
    once(why_lost_, [&] { return std::make_unique<std::string>(why); });
}

}  // namespace libpar

#include "loader/device.h"

#include "support/fork.h"

namespace libpar {

void Device::lose(const std::string& why) {
    once(why_lost_, [&] { return std::make_unique<std::string>(why); });
}

}  // namespace libpar

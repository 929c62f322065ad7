#pragma once

#include <functional>

#include "json.h"

namespace parctl {

using Send = std::function<void(const Json& message)>;

// Runs `work` in a child process, and gives what it sends to `receive`. Returns how the child came to
// grief ("crashed: ..."), or "" if it did not. parctl itself never opens a plugin, so a plugin can take
// down only its child, and no two runtimes meet in one process.
std::string run_in_child(unsigned timeout_seconds, const std::function<void(const Send&)>& work,
                         const Send& receive);

}  // namespace parctl

#pragma once

#include <functional>

namespace conformance {

// Runs `work` on a thread that rounds toward zero and flushes denormals. Throws if that mode does not last.
void run_in_another_float_mode(const std::function<void()>& work);

}  // namespace conformance

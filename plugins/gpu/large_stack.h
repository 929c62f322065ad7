// Run-time compilers recurse once or more for each level of an expression, and a caller may have little
// stack.
#pragma once

#include <functional>

namespace gpu {

// Calls `work` on this thread, but on a stack of its own, and passes its exception on. Another thread would
// lack this one's current device, and could deadlock on the dynamic linker's lock.
void run_on_large_stack(const std::function<void()>& work);

}  // namespace gpu

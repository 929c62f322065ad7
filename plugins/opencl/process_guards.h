// Guards against the side effects of an OpenCL driver and its compiler, which run in the program's process.
#pragma once

#include <array>
#include <csignal>
#include <string>
#include <vector>

#include "api.h"
#include "gpu/exit_guard.h"

namespace gpu::opencl {

// Removes the signal handlers that a driver installs during this object's lifetime, and restores the thread's
// signal stack. With PoCL's SIGFPE handler, for example, the program's own 7 / 0 gives 7.
class SignalHandlerGuard {
public:
    SignalHandlerGuard();
    SignalHandlerGuard(const SignalHandlerGuard&) = delete;
    SignalHandlerGuard& operator=(const SignalHandlerGuard&) = delete;
    ~SignalHandlerGuard();

private:
    bool belongs_to_driver(void (*handler)(int)) const;

    std::array<struct sigaction, NSIG> actions_{};
    stack_t stack_{};
    std::vector<std::string> objects_;  // the shared objects that were loaded at construction
};

// PoCL also compiles at a kernel's first launches, and runs `ld` to do so.
bool is_pocl(cl_device_id device);
bool has_linker();

// Declines the call if compiling now would crash or abort the process.
void require_safe_to_compile(bool runs_linker);

}  // namespace gpu::opencl

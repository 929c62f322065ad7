// A driver's compiler runs inside the program's process, and these keep the two from harming each other.
#pragma once

#include <array>
#include <csignal>
#include <string>
#include <vector>

#include "api.h"

namespace gpu::opencl {

// A driver may install signal handlers: with PoCL's, the program's own 7 / 0 gives 7. This undoes those
// that one installs while it lives, and puts back the thread's signal stack.
class KeptSignals {
public:
    KeptSignals();
    KeptSignals(const KeptSignals&) = delete;
    KeptSignals& operator=(const KeptSignals&) = delete;
    ~KeptSignals();

private:
    bool is_the_drivers(void (*handler)(int)) const;

    std::array<struct sigaction, NSIG> actions_{};
    stack_t stack_{};
    std::vector<std::string> objects_;  // that were loaded before
};

// PoCL compiles at a kernel's first launches too, and runs `ld` for it.
bool is_pocl(cl_device_id device);
bool has_linker();

// Declines if compiling now would crash or abort the process.
void require_safe_to_compile(bool runs_linker);

// A compiler makes its static objects late, and they go before the exit handlers that are older. So this
// is called after each compilation, to notice the exit before any of them goes.
void note_compilation();

}  // namespace gpu::opencl

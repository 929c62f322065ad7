#pragma once

#include <array>
#include <csignal>

namespace gpu::opencl {

// A driver may install signal handlers as it starts: with PoCL's, the program's own 7 / 0 gives 7. This
// puts back those that changed while it lived, and the thread's signal stack.
class KeptSignals {
public:
    KeptSignals() {
        for (int signal = 1; signal < NSIG; ++signal) sigaction(signal, nullptr, &actions_[signal]);
        sigaltstack(nullptr, &stack_);
    }
    KeptSignals(const KeptSignals&) = delete;
    KeptSignals& operator=(const KeptSignals&) = delete;

    ~KeptSignals() {
        for (int signal = 1; signal < NSIG; ++signal) {
            struct sigaction now {};
            if (sigaction(signal, nullptr, &now) == 0 && now.sa_handler != actions_[signal].sa_handler)
                sigaction(signal, &actions_[signal], nullptr);
        }
        sigaltstack(&stack_, nullptr);
    }

private:
    std::array<struct sigaction, NSIG> actions_{};
    stack_t stack_{};
};

}  // namespace gpu::opencl

// Decides whether a plugin's runtime (OpenMP, oneTBB, a GPU driver) can be used after a fork or during exit.
#pragma once

#include <atomic>
#include <optional>

#include "support/error.h"

namespace libpar {

class PluginRuntime {
public:
    struct Traits {
        bool has_devices = false;
        bool is_fork_safe = true;
        bool is_inherited = false;
    };

    // Whether a dlopen handle's plugin may use a runtime that a parent started before libpar was loaded.
    static bool is_inherited(void* handle);

    // Each of these is empty unless a fork rules that step out.
    static std::optional<Problem> problem_with_loading();
    const Problem* problem_with_starting() const;
    const Problem* problem_with_calling() const;

    // Both are called under Lock::kPlugins.
    void note_opened(Traits traits) { traits_ = traits; }
    void note_started();

    // Whether the process is exiting, and has run the plugin's static destructors or is about to.
    bool has_shut_down() const { return shut_down_.load(std::memory_order_relaxed); }

    // Completes "a device, which ..." for a runtime that was started and can no longer be entered.
    const char* why_unreachable() const;

private:
    static constexpr uint32_t kNotStarted = UINT32_MAX;

    Traits traits_;
    std::atomic<uint32_t> started_in_generation_ = kNotStarted;
    std::atomic<bool> shut_down_ = false;
    Problem forked_{
        "this process was forked after threads or a device had started, which its runtime may not survive",
        "fork before the first call and any thread, call exec, or use the threads backend"};
    Problem half_started_{"this process was forked while a backend was starting",
                          "fork before the first call or after it, or call exec"};
};

}  // namespace libpar

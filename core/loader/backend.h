#pragma once

#include <atomic>

#include "loader/plugin.h"

namespace libpar {

// A name that work can be sent to. Its plugin is opened, and then probed, only when an answer needs it.
class Backend {
public:
    // What the core knows of a shipped plugin without opening it.
    struct Shipped {
        std::string_view name;
        int32_t priority;
        bool is_device;
    };

    // The core's own algorithms on the calling thread.
    Backend();
    // `shipped` may be null.
    Backend(std::string name, std::string path, const Shipped* shipped);
    // A shipped plugin that has no file.
    Backend(const Shipped& shipped, Problem missing);

    const std::string& name() const { return name_; }
    const std::string& path() const { return path_; }
    const Shipped* shipped() const { return shipped_; }
    bool is_builtin() const { return path_.empty() && shipped_ == nullptr; }

    int32_t priority();

    // Null if it can be used.
    const Problem* problem();

    // These need a call to problem() first.
    const char* version() const { return plugin_.table.version != nullptr ? plugin_.table.version : ""; }
    const par_executor* executor() const { return plugin_.executor ? &*plugin_.executor : nullptr; }

    // Whether the process is exiting, and has run the plugin's static destructors or is about to.
    bool has_shut_down() const { return shut_down_.load(std::memory_order_relaxed); }

    // For a usable backend: the threads that it works with when `requested` are asked for, 0 being no wish.
    uint32_t threads(uint32_t requested) const;

private:
    enum class Stage : uint8_t { kFound, kOpened, kProbed };

    void open();
    void probe_once();
    bool is_unsafe_after_fork() const;

    std::string name_;
    std::string path_;
    const Shipped* shipped_ = nullptr;
    std::atomic<Stage> stage_;
    std::atomic<bool> shut_down_ = false;
    // Written under Lock::kPlugins, each before the stage that publishes it.
    Plugin plugin_;
    std::optional<Problem> probe_problem_;
    Problem fork_problem_{
        "this process was forked after threads had started, and its runtime may not survive that",
        "fork before any thread starts, call exec, or use the cpp backend"};
};

}  // namespace libpar

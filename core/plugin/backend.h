// A named backend that work can be sent to. Its plugin is opened, and then probed, only when that is needed.
#pragma once

#include <atomic>
#include <deque>
#include <vector>

#include "plugin/device.h"
#include "plugin/plugin.h"
#include "process/plugin_runtime.h"

namespace libpar {

// An array's `space` has the device's index in this many low bits, below its backend's number (from 1).
inline constexpr unsigned kDeviceBits = 12;

class Backend {
public:
    // What the core knows of a shipped plugin without opening it.
    struct Shipped {
        std::string_view name;
        int32_t priority;
        bool is_device;
    };

    // The `builtin` backend, which runs the core's own algorithms on the calling thread.
    Backend();
    // A plugin whose file was found. `shipped` is null for a third party's.
    Backend(uint32_t number, std::string name, std::string path, const Shipped* shipped);
    // A shipped plugin that has no file.
    Backend(const Shipped& shipped, Problem missing);

    const std::string& name() const { return name_; }
    const std::string& path() const { return path_; }

    int32_t priority();
    bool is_for_devices();
    bool is_for_host();

    // Opens and probes the plugin. Returns null if the backend is usable.
    const Problem* problem();
    bool was_probed() const { return stage_.load(std::memory_order_acquire) == Stage::kProbed; }

    // Whether it could not be loaded for want of memory or file descriptors, and so is worth another try.
    bool awaits_retry() const { return was_short_.load(std::memory_order_acquire) && !was_opened(); }
    // Returns true if this call has loaded it.
    bool retry();
    // Whether any backend has ever awaited a retry.
    static bool any_was_short();
    // Whether any backend that can recognise its devices' addresses has been probed.
    static bool any_knows_addresses();
    // Whether probing it would load a vendor's runtime.
    bool is_slow_to_probe() const { return shipped_ != nullptr && shipped_->is_device && !was_probed(); }

    // The rest need a call to problem() first.

    const char* version() const {
        return was_opened() && plugin_.table.version != nullptr ? plugin_.table.version : "";
    }
    const par_executor* executor() const { return plugin_.executor ? &*plugin_.executor : nullptr; }
    const par_algorithms* algorithms() const { return plugin_.algorithms ? &*plugin_.algorithms : nullptr; }
    bool runs_host_algorithms() const { return plugin_.executor || path_.empty(); }

    std::deque<Device>& devices() { return devices_; }
    const std::vector<const char*>& device_names() const { return device_names_; }
    uint32_t current_device() const;
    uint32_t best_device() const;

    bool can_be_entered() { return problem() == nullptr && !has_shut_down(); }
    bool has_shut_down() const { return runtime_.has_shut_down(); }
    const char* why_unreachable() const { return runtime_.why_unreachable(); }

    // The number of host threads that it uses when `requested` are asked for. 0 asks for its default.
    uint32_t threads(uint32_t requested) const;

private:
    enum class Stage : uint8_t { kFound, kOpened, kProbed };

    bool was_opened() const { return stage_.load(std::memory_order_acquire) != Stage::kFound; }
    // Returns was_opened().
    bool open();
    bool load();
    void probe_once();
    std::optional<Problem> probe();
    void list_devices();

    uint32_t number_ = 0;
    std::string name_;
    std::string path_;
    const Shipped* shipped_ = nullptr;
    std::atomic<Stage> stage_;
    // These are written under Lock::kPlugins, each before the store to `stage_` that publishes it.
    Plugin plugin_;
    PluginRuntime runtime_;
    bool entry_was_called_ = false;
    bool probe_has_begun_ = false;
    std::optional<Problem> probe_problem_;
    Problem shortage_;  // It is written once, before `was_short_`.
    std::atomic<bool> was_short_ = false;
    std::deque<Device> devices_;
    std::vector<const char*> device_names_;
};

}  // namespace libpar

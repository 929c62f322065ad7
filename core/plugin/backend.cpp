#include "plugin/backend.h"

#include <algorithm>
#include <utility>

#include "plugin/shared_object.h"
#include "process/log.h"
#include "process/machine_share.h"
#include "process/resource_limits.h"
#include "process/start_lock.h"
#include "support/plugin_call.h"

namespace libpar {
namespace {

// A plugin's entry point and probe run only once. A second attempt means that the first one failed, and then
// ran out of memory while it built the message.
Problem lost_reason() {
    return {"it failed to start, and libpar ran out of memory for the reason", "free some memory"};
}

constinit std::atomic<bool> any_load_was_short = false;
constinit std::atomic<bool> any_has_owns = false;

}  // namespace

Backend::Backend() : name_("builtin"), stage_(Stage::kProbed) { plugin_.table.version = LIBPAR_VERSION; }

Backend::Backend(uint32_t number, std::string name, std::string path, const Shipped* shipped)
    : number_(number),
      name_(std::move(name)),
      path_(std::move(path)),
      shipped_(shipped),
      stage_(Stage::kFound) {}

Backend::Backend(const Shipped& shipped, Problem missing)
    : name_(shipped.name), shipped_(&shipped), stage_(Stage::kProbed) {
    plugin_.problem = std::move(missing);
}

int32_t Backend::priority() {
    if (shipped_ != nullptr) return shipped_->priority;
    return open() ? plugin_.table.priority : 0;
}

bool Backend::is_for_devices() {
    if (shipped_ != nullptr) return shipped_->is_device;
    return open() && plugin_.memory;
}

bool Backend::is_for_host() { return !is_for_devices() || (shipped_ == nullptr && plugin_.executor); }

const Problem* Backend::problem() {
    if (const Problem* found = runtime_.problem_with_starting(); found != nullptr && !was_probed())
        return found;
    if (!open()) return &shortage_;
    if (plugin_.problem) return &*plugin_.problem;
    if (const Problem* found = runtime_.problem_with_calling()) return found;
    probe_once();
    return probe_problem_ ? &*probe_problem_ : nullptr;
}

uint32_t Backend::current_device() const {
    return plugin_.memory && plugin_.memory->current_device != nullptr ? plugin_.memory->current_device() : 0;
}

uint32_t Backend::best_device() const {
    return plugin_.memory && plugin_.memory->best_device != nullptr ? plugin_.memory->best_device()
                                                                    : current_device();
}

uint32_t Backend::threads(uint32_t requested) const {
    if (path_.empty()) return 1;
    const par_executor own = plugin_.executor.value_or(par_executor{});
    if (requested == 0) {
        const uint32_t wanted = own.default_threads != nullptr ? own.default_threads() : allowed_cpus();
        // A runtime's own setting, such as OMP_NUM_THREADS, is for one process, so only the CPUs are divided.
        const MachineShare share = machine_share();
        const uint32_t own_cpus = std::max(wanted, allowed_cpus()) / share.processes_on_cpus;
        requested = std::max(std::min({wanted, own_cpus, cpu_quota() / share.processes}), 1U);
    }
    return own.max_threads != nullptr ? std::clamp(own.max_threads(), 1U, requested) : requested;
}

bool Backend::any_was_short() { return any_load_was_short.load(std::memory_order_relaxed); }

bool Backend::any_knows_addresses() { return any_has_owns.load(std::memory_order_relaxed); }

bool Backend::retry() { return awaits_retry() && load(); }

bool Backend::open() {
    if (!was_opened() && !awaits_retry()) load();
    return was_opened();
}

bool Backend::load() {
    if (runtime_.problem_with_starting() != nullptr) return false;
    // This is outside the lock, since a library's constructor may call libpar with the dynamic linker's held.
    auto loaded = load_shared_object(path_);
    const auto lock = hold_start_lock();
    if (was_opened()) return false;
    auto* problem = std::get_if<Problem>(&loaded);
    if (problem != nullptr && problem->is_shortage) {
        if (was_short_) return false;
        shortage_ = std::move(*problem);
        was_short_ = any_load_was_short = true;
        return false;
    }
    if (problem != nullptr) {
        plugin_.problem = std::move(*problem);
    } else if (std::exchange(entry_was_called_, true)) {
        plugin_.problem = lost_reason();
    } else {
        const SharedObject& object = std::get<SharedObject>(loaded);
        plugin_ = read_plugin(object.entry);
        runtime_.note_opened({.has_devices = plugin_.memory.has_value(),
                              .is_fork_safe = (plugin_.table.flags & PAR_PLUGIN_FORK_SAFE) != 0,
                              .is_inherited = object.inherits_runtime});
    }
    stage_.store(Stage::kOpened, std::memory_order_release);
    log(PAR_LOG_INFO, plugin_.problem ? concat(name_, " cannot be opened: ", plugin_.problem->reason)
                                      : concat("opened ", path_));
    return true;
}

void Backend::probe_once() {
    if (was_probed()) return;
    const auto lock = hold_start_lock();
    if (was_probed()) return;
    probe_problem_ = probe();
    runtime_.note_started();
    stage_.store(Stage::kProbed, std::memory_order_release);
}

std::optional<Problem> Backend::probe() {
    if (std::exchange(probe_has_begun_, true)) return lost_reason();
    const std::optional<Error> error = call_plugin([&] {
        const par_status status = plugin_.table.probe != nullptr ? plugin_.table.probe() : PAR_OK;
        if (status == PAR_OK && plugin_.memory) list_devices();
        return status;
    });
    if (error) return Problem{error->what(), "provide what the plugin says it lacks, or use another backend"};
    if (plugin_.memory && devices_.empty())
        return Problem{"it finds no device", "check the driver, and that this user may see the device"};
    return std::nullopt;
}

void Backend::list_devices() {
    const par_memory& memory = *plugin_.memory;
    const uint32_t count = std::min(memory.device_count(), 1U << kDeviceBits);
    for (uint32_t index = 0; index < count; ++index) {
        const char* vendors_name = memory.device_name != nullptr ? memory.device_name(index) : nullptr;
        const std::string label = concat(name_, ':', index);
        devices_.emplace_back(*this, memory, index, number_ << kDeviceBits | index, label,
                              vendors_name != nullptr ? vendors_name : label);
        device_names_.push_back(devices_.back().name.c_str());
    }
    if (count != 0 && memory.owns != nullptr) any_has_owns = true;
}

}  // namespace libpar

#include "loader/backend.h"

#include <cxxabi.h>

#include <algorithm>

#include "loader/shared_object.h"
#include "support/cpu_limit.h"
#include "support/fork.h"
#include "support/log.h"

namespace libpar {

Backend::Backend() : name_("builtin"), stage_(Stage::kProbed) {
    plugin_.table.version = LIBPAR_VERSION;
    plugin_.table.flags = PAR_PLUGIN_FORK_SAFE;
}

Backend::Backend(std::string name, std::string path, const Shipped* shipped)
    : name_(std::move(name)), path_(std::move(path)), shipped_(shipped), stage_(Stage::kFound) {}

Backend::Backend(const Shipped& shipped, Problem missing)
    : name_(shipped.name), shipped_(&shipped), stage_(Stage::kProbed) {
    plugin_.problem = std::move(missing);
}

int32_t Backend::priority() {
    if (shipped_ != nullptr) return shipped_->priority;
    open();
    return plugin_.table.priority;
}

const Problem* Backend::problem() {
    open();
    if (plugin_.problem) return &*plugin_.problem;
    if (is_unsafe_after_fork()) return &fork_problem_;
    probe_once();
    return probe_problem_ ? &*probe_problem_ : nullptr;
}

uint32_t Backend::threads(uint32_t requested) const {
    const par_executor* own = executor();
    if (own == nullptr) return 1;
    if (requested == 0) {
        requested = usable_cpus();
        if (own->default_threads != nullptr) requested = std::clamp(own->default_threads(), 1U, requested);
    }
    return own->max_threads != 0 ? std::min(requested, own->max_threads) : requested;
}

void Backend::open() {
    if (stage_.load(std::memory_order_acquire) != Stage::kFound) return;
    // Outside the lock: a thread that holds the dynamic linker's may be calling libpar from a constructor.
    auto loaded = load_plugin_entry(path_);
    const auto lock = hold(Lock::kPlugins);
    if (stage_.load() != Stage::kFound) return;
    if (auto* problem = std::get_if<Problem>(&loaded)) {
        plugin_.problem = std::move(*problem);
    } else {
        plugin_ = read_plugin(std::get<PluginEntry>(loaded));
    }
    stage_.store(Stage::kOpened, std::memory_order_release);
    log(PAR_LOG_INFO, plugin_.problem ? "could not open " : "opened ", path_);
}

void Backend::probe_once() {
    if (stage_.load(std::memory_order_acquire) == Stage::kProbed) return;
    const auto lock = hold(Lock::kPlugins);
    if (stage_.load() == Stage::kProbed) return;
    probe_problem_ = probe(plugin_);
    // Exit handlers run last first, so this one runs before the destructors of the plugin and its runtime,
    // and those before the handlers and destructors of the program that may still call libpar.
    abi::__cxa_atexit([](void* flag) { static_cast<std::atomic<bool>*>(flag)->store(true); }, &shut_down_,
                      nullptr);
    stage_.store(Stage::kProbed, std::memory_order_release);
}

// The threads may have been the runtime's even if libpar never started it: the program may use it too.
bool Backend::is_unsafe_after_fork() const {
    return forked_from_threads() && (plugin_.table.flags & PAR_PLUGIN_FORK_SAFE) == 0;
}

}  // namespace libpar

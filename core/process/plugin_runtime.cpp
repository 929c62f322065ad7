#include "process/plugin_runtime.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>

#include "process/fork.h"

namespace libpar {
namespace {

// `tag` is DT_NEEDED or DT_SONAME.
std::vector<std::string_view> library_names(const link_map& object, ElfW(Sxword) tag) {
    uintptr_t strings = 0;
    for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    }
    // Not every dynamic linker relocates the string table's address.
    if (strings < object.l_addr) strings += object.l_addr;
    std::vector<std::string_view> names;
    for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag != tag) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives the address as a number
        names.emplace_back(reinterpret_cast<const char*>(strings + entry->d_un.d_val));
    }
    return names;
}

bool answers_to(const link_map& object, std::string_view name) {
    return std::string_view(object.l_name).ends_with(name) ||
           (object.l_ld != nullptr && library_names(object, DT_SONAME) == std::vector{name});
}

}  // namespace

// A plugin's runtime may come from the parent if it is a library that was loaded before libpar, other than
// those that libpar needs too.
bool PluginRuntime::is_inherited(void* handle) {
    if (!fork_history().before_libpar) return false;
    link_map* plugin = nullptr;
    void* own = nullptr;
    Dl_info info{};
    if (dlinfo(handle, RTLD_DI_LINKMAP, &plugin) != 0 ||
        dladdr1(&fork_history(), &info, &own, RTLD_DL_LINKMAP) == 0)
        return true;
    const link_map& core = *static_cast<link_map*>(own);
    const std::vector<std::string_view> standard = library_names(core, DT_NEEDED);
    for (const std::string_view name : library_names(*plugin, DT_NEEDED)) {
        if (std::ranges::find(standard, name) != standard.end()) continue;
        for (const link_map* earlier = core.l_prev; earlier != nullptr; earlier = earlier->l_prev) {
            if (answers_to(*earlier, name)) return true;
        }
    }
    return false;
}

std::optional<Problem> PluginRuntime::problem_with_loading() {
    if (!fork_history().while_loading) return std::nullopt;
    return Problem{"this process was forked while a library was being loaded, so it can load no other",
                   "make a first call before forking, or call exec"};
}

const Problem* PluginRuntime::problem_with_starting() const {
    return fork_history().while_starting ? &half_started_ : nullptr;
}

const Problem* PluginRuntime::problem_with_calling() const {
    const ForkHistory& forks = fork_history();
    const uint32_t started = started_in_generation_.load(std::memory_order_acquire);
    if (traits_.has_devices && started != kNotStarted && started != forks.generation) return &forked_;
    // The threads may have been the runtime's even if libpar never started it: the program may use it too.
    const bool lost_threads = forks.after_threads || traits_.is_inherited;
    return lost_threads && (traits_.has_devices || !traits_.is_fork_safe) ? &forked_ : nullptr;
}

void PluginRuntime::note_started() {
    started_in_generation_.store(fork_history().generation, std::memory_order_release);
    // Exit handlers run in reverse order. So this one runs before the destructors of the plugin and its
    // runtime, which run before the program's earlier handlers and destructors, which may still call libpar.
    abi::__cxa_atexit([](void* flag) { static_cast<std::atomic<bool>*>(flag)->store(true); }, &shut_down_,
                      nullptr);
}

const char* PluginRuntime::why_unreachable() const {
    return has_shut_down() && problem_with_calling() == nullptr ? "has shut down as the process exits"
                                                                : "a forked child cannot use";
}

}  // namespace libpar

#include "process_guards.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace gpu::opencl {

SignalHandlerGuard::SignalHandlerGuard() {
    for (int signal = 1; signal < NSIG; ++signal) sigaction(signal, nullptr, &actions_[signal]);
    sigaltstack(nullptr, &stack_);
    dl_iterate_phdr(
        [](dl_phdr_info* object, size_t /*size*/, void* names) {
            static_cast<std::vector<std::string>*>(names)->emplace_back(object->dlpi_name);
            return 0;
        },
        &objects_);
}

SignalHandlerGuard::~SignalHandlerGuard() {
    for (int signal = 1; signal < NSIG; ++signal) {
        struct sigaction now {};
        if (sigaction(signal, nullptr, &now) == 0 && now.sa_handler != actions_[signal].sa_handler &&
            belongs_to_driver(now.sa_handler))
            sigaction(signal, &actions_[signal], nullptr);
    }
    sigaltstack(&stack_, nullptr);
}

// A changed handler may also be one that another thread of the program has installed, and that must stay.
bool SignalHandlerGuard::belongs_to_driver(void (*handler)(int)) const {
    Dl_info info{};
    link_map* object = nullptr;
    if (dladdr1(reinterpret_cast<void*>(handler), &info, reinterpret_cast<void**>(&object),
                RTLD_DL_LINKMAP) == 0)
        return false;
    const std::string_view name = object->l_name;
    return std::ranges::find(objects_, name) == objects_.end() ||
           name.find("/libLLVM") != std::string_view::npos || name.find("/libpocl") != std::string_view::npos;
}

bool is_pocl(cl_device_id device) { return platform_version(device).find("PoCL") != std::string::npos; }

bool has_linker() {
    const char* path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "");
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (access((folder + "/ld").c_str(), X_OK) == 0) return true;
    }
    return false;
}

void require_safe_to_compile(bool runs_linker) {
    decline_if_exiting();
    struct sigaction child {};
    if (runs_linker && sigaction(SIGCHLD, nullptr, &child) == 0 &&
        (child.sa_handler == SIG_IGN || (child.sa_flags & SA_NOCLDWAIT) != 0))
        throw Failure(PAR_ERROR_UNSUPPORTED,
                      "the program ignores SIGCHLD, so PoCL could not wait for its linker, and would abort");
}

}  // namespace gpu::opencl

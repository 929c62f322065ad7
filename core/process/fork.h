// Records what forks have done to this process. Other folders use PerProcess and PluginRuntime instead.
#pragma once

#include <cstdint>

namespace libpar {

// Each flag holds for the fork that made this process, or for any earlier one that led to it.
struct ForkHistory {
    uint32_t generation;         // 0 in the process that loaded libpar, and one more in each child
    uint32_t forks_inside_sink;  // how many of those forks interrupted the program's log sink
    bool after_threads;          // the parent had started threads, which any runtime may have owned
    bool before_libpar;          // libpar was loaded after the fork, and knows nothing of the parent
    bool while_loading;          // a library was half loaded, so loading another could crash
    bool while_starting;         // a plugin was half started, so Lock::kPlugins is never free
};

const ForkHistory& fork_history();

// Marks a use of the dynamic linker. No lock may be held around one, so a fork may interrupt it.
class LinkerScope {
public:
    LinkerScope();
    LinkerScope(const LinkerScope&) = delete;
    LinkerScope& operator=(const LinkerScope&) = delete;
    ~LinkerScope();
};

}  // namespace libpar

#include "process/fork.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <memory>

#include "process/locks.h"

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace libpar {
namespace {

constinit ForkHistory history{};
constinit std::atomic<uint32_t> loads_in_progress = 0;
constinit bool had_threads_at_fork = false;
constinit bool held_plugins_at_fork = false;
constinit bool held_sink_at_fork = false;

bool ever_had_threads() {
#if __has_include(<sys/single_threaded.h>)
    return __libc_single_threaded == 0;
#else
    return true;
#endif
}

// This also detects the program's own dlopen calls, but only until their files are mapped.
bool is_linker_mapping() {
#if defined(__GLIBC__)
    return _r_debug.r_state != r_debug::RT_CONSISTENT;
#else
    return false;
#endif
}

void before_fork() {
    auto plugins = history.while_starting ? std::unique_lock<std::mutex>() : wait_briefly_for(Lock::kPlugins);
    auto sink = wait_briefly_for(Lock::kSink);
    mutex_of(Lock::kState).lock();
    held_plugins_at_fork = plugins.owns_lock();
    held_sink_at_fork = sink.owns_lock();
    plugins.release();
    sink.release();
    had_threads_at_fork = ever_had_threads();
}

void after_fork() {
    if (held_plugins_at_fork) mutex_of(Lock::kPlugins).unlock();
    if (held_sink_at_fork) mutex_of(Lock::kSink).unlock();
    mutex_of(Lock::kState).unlock();
}

void after_fork_in_child() {
    ++history.generation;
    history.after_threads |= had_threads_at_fork;
    history.while_loading |= loads_in_progress != 0 || (had_threads_at_fork && is_linker_mapping());
    after_fork();
    history.while_starting = !try_to_hold(Lock::kPlugins);
    history.while_loading |= history.while_starting;
    if (try_to_hold(Lock::kSink)) return;
    ++history.forks_inside_sink;
    std::construct_at(&mutex_of(Lock::kSink));
}

// The kernel's flags are the seventh field after the command's name, which is in brackets.
bool is_forked_without_exec() {
    constexpr unsigned kForkNoExec = 0x40;
    std::array<char, 512> stat{};
    const int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    const bool was_read = read(file, stat.data(), stat.size() - 1) > 0;
    close(file);
    const char* after_name = was_read ? std::strrchr(stat.data(), ')') : nullptr;
    unsigned flags = 0;
    return after_name != nullptr && std::sscanf(after_name, ") %*c %*d %*d %*d %*d %*d %u", &flags) == 1 &&
           (flags & kForkNoExec) != 0;
}

[[gnu::constructor]] void watch_forks() {
    history.before_libpar = is_forked_without_exec();
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

}  // namespace

const ForkHistory& fork_history() { return history; }

LinkerScope::LinkerScope() { ++loads_in_progress; }

LinkerScope::~LinkerScope() { --loads_in_progress; }

}  // namespace libpar

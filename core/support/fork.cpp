#include "support/fork.h"

#include <pthread.h>

#include <array>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace libpar {
namespace {

constinit std::array<std::mutex, static_cast<size_t>(Lock::kCount)> locks;
constinit uint32_t generation = 0;
constinit bool had_threads_at_fork = false;
constinit bool inherited_threads = false;

bool ever_had_threads() {
#if __has_include(<sys/single_threaded.h>)
    return __libc_single_threaded == 0;
#else
    return true;
#endif
}

void before_fork() {
    for (std::mutex& lock : locks) lock.lock();
    had_threads_at_fork = ever_had_threads();
}

void after_fork() {
    for (std::mutex& lock : locks) lock.unlock();
}

void after_fork_in_child() {
    ++generation;
    inherited_threads = inherited_threads || had_threads_at_fork;
    after_fork();
}

[[gnu::constructor]] void watch_forks() { pthread_atfork(before_fork, after_fork, after_fork_in_child); }

}  // namespace

std::unique_lock<std::mutex> hold(Lock lock) { return std::unique_lock(locks[static_cast<size_t>(lock)]); }

uint32_t fork_generation() { return generation; }

bool forked_from_threads() { return inherited_threads; }

}  // namespace libpar

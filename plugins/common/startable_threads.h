#pragma once

#include <pthread.h>

#include <cstdint>
#include <mutex>
#include <vector>

namespace plugins {

// How many of `wanted` more threads the system lets the process have now. libgomp and oneTBB end the
// process if they cannot start one, so they are asked only for threads that have been seen to start.
// `stack_bytes` is 0 for the default.
inline uint32_t startable_threads(uint32_t wanted, size_t stack_bytes) {
    std::vector<pthread_t> started;
    started.reserve(wanted);
    std::mutex gate;
    const auto wait_at = [](void* closed) -> void* {
        const std::lock_guard pass(*static_cast<std::mutex*>(closed));
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes != 0) pthread_attr_setstacksize(&attributes, stack_bytes);
    gate.lock();
    pthread_t next{};
    while (started.size() < wanted && pthread_create(&next, &attributes, wait_at, &gate) == 0)
        started.push_back(next);
    gate.unlock();
    pthread_attr_destroy(&attributes);
    for (const pthread_t thread : started) pthread_join(thread, nullptr);
    return static_cast<uint32_t>(started.size());
}

inline constexpr const char* kNoThreadStarts = "the system refuses to start a thread";

}  // namespace plugins

#pragma once

#include <pthread.h>

#include <cstdint>
#include <mutex>
#include <vector>

namespace plugins {

// Returns how many of `wanted` extra threads the system allows, by starting and joining them. libgomp and
// oneTBB abort if they cannot start a thread, so they are asked for no more than this. A `stack_bytes` of 0
// means the default stack size.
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

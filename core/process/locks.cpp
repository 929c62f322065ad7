#include "process/locks.h"

#include <array>
#include <chrono>
#include <thread>

namespace libpar {
namespace {

constinit std::array<std::mutex, static_cast<size_t>(Lock::kCount)> locks;

}  // namespace

std::mutex& mutex_of(Lock lock) { return locks[static_cast<size_t>(lock)]; }

std::unique_lock<std::mutex> hold(Lock lock) { return std::unique_lock(mutex_of(lock)); }

std::unique_lock<std::mutex> try_to_hold(Lock lock) { return {mutex_of(lock), std::try_to_lock}; }

std::unique_lock<std::mutex> wait_briefly_for(Lock lock) {
    constexpr int kPatienceInMilliseconds = 200;
    for (int waited = 0; waited < kPatienceInMilliseconds; ++waited) {
        if (auto held = try_to_hold(lock)) return held;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return {};
}

}  // namespace libpar

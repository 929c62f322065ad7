// A thread pool for parallel loops, which may be nested or run from several threads at once.
#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "common/cpu_set.h"
#include "par/plugin.h"

namespace plugins {

// A caller runs its own loop's tasks and waits only for those that have begun, so it never needs a worker to
// be free. Workers never end, and the pool is never destroyed.
class Pool {
public:
    explicit Pool(const CpuSet& cpus) : cpus_(cpus) {}

    // Returns false, having run nothing, if the pool has no worker and the system refuses to start one.
    bool run(uint32_t count, par_task_fn task, void* data) {
        Loop loop{task, data, count};
        std::unique_lock lock(mutex_);
        while (workers_ + 1 < count && start_worker()) ++workers_;
        if (workers_ == 0 && count > 1) return false;
        open_loops_.push_back(&loop);
        has_open_loops_ = true;
        lock.unlock();
        for (uint32_t woken = 1; woken < count; ++woken) loop_opened_.notify_one();

        loop.run_tasks();
        lock.lock();
        close(loop);
        wait(lock, helper_left_, [&] { return loop.helpers == 0; });
        return true;
    }

private:
    // Waking a sleeping thread takes tens of microseconds, which back-to-back loops should not pay.
    static constexpr std::chrono::microseconds kSpinTime{200};

    struct Loop {
        void run_tasks() {
            for (uint32_t index = next++; index < count; index = next++) task(data, index);
        }

        par_task_fn task;
        void* data;
        uint32_t count;
        int callers_cpu = sched_getcpu();
        std::atomic<uint32_t> next = 0;
        uint32_t joined = 1;                // The threads that have ever run its tasks, with the caller.
        std::atomic<uint32_t> helpers = 0;  // The workers that are running them now.
    };

    bool start_worker() {
        pthread_t thread{};
        const auto start = [](void* pool) -> void* { static_cast<Pool*>(pool)->work(); };
        return pthread_create(&thread, nullptr, start, this) == 0 && pthread_detach(thread) == 0;
    }

    [[noreturn]] void work() {
        // The thread that started this one may have been pinned.
        cpus_.apply_to(0);
        pthread_setname_np(pthread_self(), "libpar");
        std::unique_lock lock(mutex_);
        for (;;) {
            wait(lock, loop_opened_, [&] { return has_open_loops_.load(); });
            Loop& loop = *open_loops_.back();
            ++loop.helpers;
            if (++loop.joined >= loop.count) close(loop);
            lock.unlock();
            avoid_cpu(loop.callers_cpu, loop.count);
            loop.run_tasks();
            lock.lock();
            if (--loop.helpers == 0) helper_left_.notify_all();
        }
    }

    void close(Loop& loop) {
        std::erase(open_loops_, &loop);
        has_open_loops_ = !open_loops_.empty();
    }

    // It yields as it spins, since the thread that it waits for may share its CPU.
    template <class Ready>
    static void wait(std::unique_lock<std::mutex>& lock, std::condition_variable& changed,
                     const Ready& is_ready) {
        if (is_ready()) return;
        lock.unlock();
        const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
        while (!is_ready() && std::chrono::steady_clock::now() < deadline) sched_yield();
        lock.lock();
        changed.wait(lock, is_ready);
    }

    const CpuSet cpus_;
    std::mutex mutex_;
    std::condition_variable loop_opened_;
    std::condition_variable helper_left_;
    // These change only under the mutex.
    std::vector<Loop*> open_loops_;
    std::atomic<bool> has_open_loops_ = false;
    uint32_t workers_ = 0;
};

}  // namespace plugins

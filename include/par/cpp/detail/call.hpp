#pragma once

#include <atomic>
#include <exception>

#include "par/cpp/context.hpp"
#include "par/transform.h"

namespace par::detail {

// One call of an algorithm. It carries the first exception from the caller's code across the C API.
class Call {
public:
    Call(const char* its_name, const policy& where) : name(its_name), context(where.native()) {}

    // Runs `work` and stores its exception. Returns a C callback's result: 0, or 1 if it threw.
    template <class Work>
    int32_t guard(const Work& work) noexcept {
        try {
            work();
            return 0;
        } catch (...) {
            if (!has_thrown_.exchange(true)) thrown_ = std::current_exception();
            return 1;
        }
    }

    bool has_thrown() const noexcept { return has_thrown_.load(std::memory_order_relaxed); }

    void check(par_status status, size_t count = 0) const {
        if (status != PAR_OK) fail_as(name, status, count);
    }

    void finish(par_status status, size_t count = 0) const {
        if (thrown_) std::rethrow_exception(thrown_);
        check(status, count);
    }

    // Calls one of the C API's compacting functions, and returns its count.
    template <class Native, class... Arguments>
    size_t count_with(Native native, const Arguments&... arguments) const {
        size_t count = 0;
        const par_status status = native(context, arguments..., &count);
        finish(status, count);
        return count;
    }

    template <class... Parts>
    [[noreturn]] void reject(Parts... why) const {
        detail::reject(name, ": ", why...);
    }

    // Calls body(first, count) on the host backend's threads, as par_parallel_for does.
    template <class Body>
    void for_ranges(size_t size, size_t grain, const Body& body) {
        finish(try_ranges(size, grain, body));
    }

    // Calls task(index) once for each index, whatever happens: if the backend fails, this thread does the
    // rest. `task` cannot throw, and `done` has room for a flag for each.
    template <class Task>
    void complete(size_t count, bool* done, const Task& task) noexcept {
        for (size_t index = 0; index < count; ++index) done[index] = false;
        const par_status status = try_ranges(count, 1, [&](size_t index, size_t /*one*/) {
            task(index);
            done[index] = true;
        });
        guard([this, status] { check(status); });
        for (size_t index = 0; index < count; ++index) {
            if (!done[index]) task(index);
        }
    }

    const char* const name;
    par_context* const context;

private:
    template <class Body>
    par_status try_ranges(size_t size, size_t grain, const Body& body) noexcept {
        auto guarded = [&](size_t first, size_t count) { return guard([&] { body(first, count); }); };
        const par_range_fn forward = [](void* user, size_t first, size_t count) {
            return (*static_cast<decltype(guarded)*>(user))(first, count);
        };
        return par_parallel_for(context, size, grain, forward, &guarded);
    }

    std::atomic<bool> has_thrown_ = false;
    std::exception_ptr thrown_;
};

}  // namespace par::detail

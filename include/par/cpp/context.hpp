// Contexts, and the policies that say which one a call uses.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "par/context.h"
#include "par/cpp/detail/types.hpp"
#include "par/cpp/error.hpp"

namespace par {

// The C++ form of par_options. A member that is not set takes its value from the environment.
struct [[gnu::abi_tag("allocator")]] options {
    std::string backend = {};
    std::string host_backend = {};
    void* stream = nullptr;
    uint32_t threads = 0;
    std::optional<bool> strict = {};
    std::optional<bool> deterministic = {};
    bool asynchronous = false;
    const par_allocator* allocator = nullptr;
};

namespace detail {

inline par_switch switch_of(std::optional<bool> setting) {
    if (!setting) return PAR_DEFAULT;
    return *setting ? PAR_ON : PAR_OFF;
}

inline par_context* new_context(const options& settings) {
    const par_options native = {sizeof(par_options),
                                settings.backend.c_str(),
                                settings.host_backend.c_str(),
                                settings.stream,
                                settings.threads,
                                switch_of(settings.strict),
                                switch_of(settings.deterministic),
                                switch_of(settings.asynchronous),
                                settings.allocator};
    par_context* made = nullptr;
    check(par_context_create(&native, &made));
    return made;
}

// The context is never destroyed, so static destructors can use it. It is not a function-local static, whose
// guard would deadlock a child that was forked during its initialisation.
inline par_context* shared_context(std::atomic<par_context*>& slot, const char* backend,
                                   const char* host_backend) {
    par_context* known = slot.load(std::memory_order_acquire);
    if (known != nullptr) return known;
    par_context* made = new_context({backend, host_backend});
    if (slot.compare_exchange_strong(known, made)) return made;
    par_context_destroy(made);
    return known;
}

inline par_context* host_context() {
    static std::atomic<par_context*> slot{nullptr};
    return shared_context(slot, "host", "");
}

inline par_context* serial_context() {
    static std::atomic<par_context*> slot{nullptr};
    return shared_context(slot, "builtin", "builtin");
}

}  // namespace detail

// Copies share one context, which lasts as long as any of them, or a par::vector that was made with it.
class context {
public:
    context() : context(options()) {}
    explicit context(const options& settings) : shared_(detail::new_context(settings), par_context_destroy) {}

    // `backend` has the syntax of PAR_BACKEND, such as "hip:1,tbb".
    template <class Text, detail::If<std::is_convertible_v<const Text&, std::string>> = 0>
    explicit context(const Text& backend) : context(options{backend}) {}

    // Moving copies, so that no context is ever empty.
    context(const context&) = default;
    context& operator=(const context&) = default;

    par_context* native() const noexcept { return shared_.get(); }

private:
    friend class policy;

    std::shared_ptr<par_context> shared_;
};

// The optional first argument of a call: par::device, par::host, par::seq, a par::context or a par_context*.
// It refers to its context, and does not keep it.
class policy {
public:
    constexpr policy() noexcept = default;
    constexpr explicit policy(par_context* (*find)()) noexcept : find_(find) {}
    policy(const context& own) noexcept : owner_(&own.shared_), native_(own.native()) {}

    template <class Context, detail::If<std::is_same_v<Context, par_context>> = 0>
    policy(Context* native_context) noexcept : native_(native_context) {}

    par_context* native() const { return find_ != nullptr ? find_() : native_; }

private:
    template <class T>
    friend class vector;

    std::shared_ptr<par_context> share() const {
        return owner_ != nullptr ? *owner_ : std::shared_ptr<par_context>(std::shared_ptr<void>(), native());
    }

    par_context* (*find_)() = nullptr;
    const std::shared_ptr<par_context>* owner_ = nullptr;
    par_context* native_ = nullptr;
};

// Whatever the policy, a call with an array on a device runs on that device.
// NOLINTBEGIN(readability-identifier-naming)
inline constexpr policy device{};                    // as PAR_BACKEND says: a GPU if there is one and it pays
inline constexpr policy host{detail::host_context};  // the host backend's threads
inline constexpr policy seq{detail::serial_context};  // the calling thread
// NOLINTEND(readability-identifier-naming)

inline void wait(const policy& where = device) { detail::check(par_wait(where.native())); }

inline void trim(const policy& where = device) { detail::check(par_trim(where.native())); }

// These structs may grow, so no caller may be linked to another release's copy of these functions.
[[gnu::always_inline]] inline par_context_info describe(const policy& where = device) {
    par_context_info info = {};
    info.struct_size = sizeof info;
    detail::check(par_context_describe(where.native(), &info));
    return info;
}

[[gnu::always_inline]] inline par_device_info describe_device(const policy& where = device) {
    par_device_info info = {};
    info.struct_size = sizeof info;
    detail::check(par_context_device(where.native(), &info));
    return info;
}

}  // namespace par

// Declares the overload of `name` that has no policy, and uses par::device.
#define PAR_DETAIL_OPTIONAL_POLICY(name)                                                         \
    template <class First, class... Rest, detail::If<!std::is_convertible_v<First, policy>> = 0> \
    auto name(First&& first, Rest&&... rest) {                                                   \
        return par::name(device, std::forward<First>(first), std::forward<Rest>(rest)...);       \
    }

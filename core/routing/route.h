// The backends that a context's calls are offered to, in order. Plugins are opened only when needed.
#pragma once

#include <deque>

#include "routing/destination.h"
#include "support/error.h"

namespace libpar {

class Route {
public:
    // One entry of the preference list.
    class Preference {
    public:
        enum class Kind : uint8_t { kNamed, kHost, kAuto };

        Preference(Kind its_kind, const Choice* choice, const Settings& settings)
            : kind(its_kind), choice_(choice), settings_(settings) {}
        ~Preference() { delete resolved_.load(); }

        // The named backend, or for `auto` the best device.
        const Destination& destination() const;
        bool may_be_device() const;

        const Kind kind;

    private:
        const Choice* choice_;
        const Settings& settings_;
        mutable std::atomic<Destination*> resolved_ = nullptr;
    };

    // A fallback gives one warning, or in strict mode an error.
    explicit Route(const Settings& settings);

    const std::deque<Preference>& preferences() const { return preferences_; }

    // In strict mode, throws if the list names no usable backend. Host callbacks need none.
    void require_preferred() const {
        if (unavailable_) throw Error(*unavailable_);
    }

    // The backends that are offered host work, in order. The last one accepts every request.
    const std::vector<Destination>& host_chain() const { return host_chain_; }
    const Destination& host() const { return host_chain_.back(); }

    // The builtin backend, for calls that come after a plugin has shut down.
    const Destination& at_exit() const { return at_exit_; }

    // The first backend that is offered calls on host arrays, apart from a device that is chosen by cost.
    const Destination& first() const;

    // The first usable device that the list names, or null.
    Device* device() const;

private:
    void list_preferences(const Settings& settings);

    std::deque<Preference> preferences_;
    std::vector<Destination> host_chain_;
    Destination at_exit_;
    std::optional<Error> unavailable_;
};

// Throws if the settings have a stream or an allocator, but do not name the one device backend that it is
// for.
void check_stream(const Settings& settings);

}  // namespace libpar

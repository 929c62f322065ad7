#pragma once

#include <deque>

#include "routing/destination.h"
#include "support/error.h"

namespace libpar {

// Where a context's calls go. Plugins are opened only as far as a question needs.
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

    // Who is offered work that stays on the host, in turn. The last takes any.
    const std::vector<Destination>& host_chain() const { return host_chain_; }
    const Destination& host() const { return host_chain_.back(); }

    // For calls that come after the others have shut down.
    const Destination& at_exit() const { return at_exit_; }

    // Where calls with host arrays are offered first, leaving aside a device that is chosen by cost.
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

// Throws unless the settings have no stream, or say whose it is.
void check_stream(const Settings& settings);

}  // namespace libpar

#pragma once

#include "devices/staging.h"
#include "plugin/backend.h"

namespace libpar {

// Calls one plugin's algorithms, on one of its devices or on the host. A decline or failure is thrown.
class Launcher {
public:
    // The plugin has algorithms. `device` is null if they run on the host.
    Launcher(const Transport& transport, const Backend& backend, const Device* device, uint32_t threads)
        : transport_(transport),
          backend_(backend),
          algorithms_(*backend.algorithms()),
          queue_(device != nullptr ? &transport.queue(device->space) : nullptr),
          threads_(threads) {}

    const Transport& transport() const { return transport_; }
    // This is null on the host.
    const Queue* queue() const { return queue_; }
    uint32_t space() const { return queue_ != nullptr ? queue_->device().space : 0; }
    Strides strides() const {
        return (algorithms_.flags & PAR_ALGORITHMS_TAKE_STRIDES) != 0 ? Strides::kAny : Strides::kPacked;
    }

    // This leaves `seconds` as it is if the plugin gives no estimates.
    void estimate(const Request& request, double& seconds) const;

    // The plugin has an entry for the request, whose arrays have been staged.
    void launch(const Request& request) const;
    // Whether the plugin can check the request's data itself. If so, this launch gives false for bad data.
    bool checks_data_of(const Request& request) const;
    bool launch_and_check(const Request& request) const;
    bool can_count_on_device() const;

    // Queues one step of a composed algorithm, whose arrays are on the device with any strides.
    void launch_step(const Request& step) const;
    // This is false if the plugin has no function for the step, and `run` lacks or declines it.
    bool try_step(const Request& step) const;

private:
    template <class Call>
    void call(std::string_view action, const Request& request, const Call& function,
              int32_t* has_bad_data = nullptr) const;

    const Transport& transport_;
    const Backend& backend_;
    const par_algorithms& algorithms_;
    const Queue* queue_;
    uint32_t threads_;
};

}  // namespace libpar

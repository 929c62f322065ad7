// The cost model by which `auto` decides whether to send host data to a device.
#pragma once

#include "plugin/device.h"
#include "request/request.h"

namespace libpar {

// The host's side of the comparison, for one request.
class HostCost {
public:
    HostCost(const Request& request, uint32_t threads);

    // This is false for a small call, or one that is bound by memory. Nothing else is then asked.
    bool could_be_beaten() const { return is_worth_weighing_; }

    // The seconds that the device may take for its own work, and still beat the host with the transfers.
    double budget_for(const Device& device) const;

    // Adds what the best of devices could save here to what earlier calls could have. Returns whether that
    // now pays for loading a GPU's runtime, so that a short program never does.
    bool pays_for_a_runtime() const;

    // Corrects the model for later requests of the family.
    void note_time_taken(double seconds) const;

private:
    double saved_seconds() const;

    size_t family_;
    uint32_t threads_;
    double modelled_seconds_;
    double bytes_moved_ = 0;
    double staging_seconds_ = 0;
    bool is_worth_weighing_ = false;
};

}  // namespace libpar

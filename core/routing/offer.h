#pragma once

#include "devices/staging.h"
#include "routing/context.h"

namespace libpar {

// One request's offer to one plugin's algorithms.
class Offer {
public:
    // The plugin has a function for the request, or it is in the catalogue and the plugin has a device.
    Offer(par_context& context, const Transport& transport, const Request& request,
          const Destination& destination);

    // Each of these returns why it did not, if the caller's data is as it was and another backend can
    // take over. Any other failure is thrown.

    // Leaves `seconds` as it is if the plugin gives no estimates.
    std::optional<Error> estimate(double& seconds) const;
    std::optional<Error> run() const;

private:
    template <class Call>
    void call(std::string_view action, const Request& request, const Call& function) const;

    void run_staged(const Request& request, bool only_queued) const;
    void run_step(const Request& step) const;
    Strides strides() const;
    bool is_only_queued() const;

    par_context& context_;
    const Transport& transport_;
    const Request& request_;
    const Destination& destination_;
    const par_algorithms& algorithms_;
    const Queue* queue_ = nullptr;
};

}  // namespace libpar

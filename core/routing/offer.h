#pragma once

#include "devices/composed/steps.h"
#include "devices/deferred_checks.h"
#include "routing/context.h"

namespace libpar {

enum class Method : uint8_t {
    kNative,    // The plugin runs the request itself.
    kComposed,  // The core makes it out of the device's other algorithms.
};

// Whether a plugin that has algorithms can be asked to run the request in this way. It may still decline.
bool can_offer(const Destination& destination, const Request& request, Method method);

// One attempt to run one request with one plugin's algorithms.
class Offer {
public:
    Offer(par_context& context, const Transport& transport, const Request& request,
          const Destination& destination, Method method);

    // Both return a decline or failure after which another backend can take over, and throw any other.
    // Without an estimate, `seconds` keeps its value.
    std::optional<Error> estimate(double& seconds) const;
    std::optional<Error> run() const;

private:
    void run_staged(const Request& request, bool only_queued) const;
    void run_kernel(composed::Steps& steps, const Forall& forall, bool only_queued) const;
    // `code` is on the device, and is read when the context waits.
    void defer(const composed::Steps& steps, DeferredChecks::Judge judge, const par_array& code) const;
    bool is_only_queued() const;
    bool can_leave_count() const;

    par_context& context_;
    const Request& request_;
    const Launcher launcher_;
    bool is_composed_;
};

}  // namespace libpar

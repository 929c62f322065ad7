#include "routing/context.h"

#include <utility>

#include "support/fork.h"

par_context::~par_context() {
    RouteLink* link = route_.load();
    while (link != nullptr) delete std::exchange(link, link->parents);
}

par_context& par_context::or_default(par_context* context) {
    static constinit std::atomic<par_context*> slot;
    if (context != nullptr) return *context;
    return libpar::once(slot, [] { return std::make_unique<par_context>(par_options{}); });
}

const libpar::Route& par_context::route() {
    RouteLink* known = route_.load(std::memory_order_acquire);
    if (known != nullptr && known->route.fork_generation == libpar::fork_generation()) return known->route;
    auto chosen = std::make_unique<RouteLink>(RouteLink{libpar::choose_route(settings_), known});
    if (route_.compare_exchange_strong(known, chosen.get(), std::memory_order_acq_rel))
        return chosen.release()->route;
    return known->route;
}

#pragma once

#include "devices/transport.h"
#include "routing/deferred_checks.h"
#include "routing/route.h"

struct par_context {
public:
    explicit par_context(const par_options& options);
    par_context(const par_context&) = delete;
    par_context& operator=(const par_context&) = delete;
    ~par_context();

    // The process's default context if `context` is null.
    static par_context& or_default(par_context* context);

    const libpar::Settings& settings() const { return settings_; }
    libpar::host::ScratchPool& scratch() { return scratch_; }

    // Chosen at first use, and again in a forked child.
    const libpar::Route& route();

    libpar::Stream stream();

    // Notes that the context has sent work to the device, or allocated there.
    void note_use(libpar::Device& device);

    // Notes that a call has returned with its work still in this queue.
    void note_queued(const libpar::Queue& queue);

    // In an asynchronous context, waits for the device, and throws if work that the context queued has
    // failed.
    void finish_queued(libpar::Device& device);

    libpar::DeferredChecks& deferred_checks(libpar::Device& device);

    // The queues of the used devices, less the ones that this process can no longer enter.
    std::vector<libpar::Queue> used_queues();

private:
    struct RouteLink {
        RouteLink(const libpar::Settings& settings, RouteLink* its_parents)
            : route(settings), parents(its_parents) {}

        libpar::Route route;
        RouteLink* parents;  // kept, since a child may have been forked inside a call that uses it
    };

    libpar::Settings settings_;
    libpar::host::ScratchPool scratch_;
    std::atomic<RouteLink*> route_ = nullptr;
    // With the queue's known failures when its oldest unfinished work began. Guarded by Lock::kState.
    std::map<libpar::Device*, uint64_t> used_devices_;
    std::map<libpar::Device*, libpar::DeferredChecks> deferred_checks_;  // so is this map
};

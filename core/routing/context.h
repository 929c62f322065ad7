// What a par_context holds: its settings, route and scratch pool, and its unfinished work on devices.
#pragma once

#include "devices/deferred_checks.h"
#include "devices/transport.h"
#include "process/once.h"
#include "routing/route.h"

struct par_context {
public:
    explicit par_context(const par_options& options = {});
    explicit par_context(libpar::Settings settings);

    // Returns the process's default context if `context` is null.
    static par_context& or_default(par_context* context);

    // Calls with this one check their arguments, and run nothing.
    static par_context& checking();

    const libpar::Settings& settings() const { return settings_; }
    libpar::host::ScratchPool& scratch() { return scratch_; }

    const libpar::Route& route();

    libpar::Stream stream();

    // Notes that the context has sent work to the device, or allocated there.
    void note_use(libpar::Device& device);

    // Notes that a call has returned with its work still in this queue.
    void note_queued(const libpar::Queue& queue);

    // If the context is asynchronous, waits for the device, and throws if any of its queued work has failed.
    void finish_queued(libpar::Device& device);

    libpar::DeferredChecks& deferred_checks(libpar::Device& device);

    // The queues of the devices that it has used, except those that can no longer be entered.
    std::vector<libpar::Queue> used_queues();

private:
    libpar::Settings settings_;
    libpar::host::ScratchPool scratch_;
    libpar::PerProcess<libpar::Route> route_;
    // Each queue's failure count when its oldest unfinished work began. Lock::kState guards both maps.
    std::map<libpar::Device*, uint64_t> used_devices_;
    std::map<libpar::Device*, libpar::DeferredChecks> deferred_checks_;
};

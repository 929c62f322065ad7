#pragma once

#include "devices/transport.h"
#include "process/once.h"
#include "routing/deferred_checks.h"
#include "routing/route.h"

struct par_context {
public:
    explicit par_context(const par_options& options = {});

    // The process's default context if `context` is null.
    static par_context& or_default(par_context* context);

    const libpar::Settings& settings() const { return settings_; }
    libpar::host::ScratchPool& scratch() { return scratch_; }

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
    libpar::Settings settings_;
    libpar::host::ScratchPool scratch_;
    libpar::PerProcess<libpar::Route> route_;
    // With the queue's known failures when its oldest unfinished work began. Guarded by Lock::kState.
    std::map<libpar::Device*, uint64_t> used_devices_;
    std::map<libpar::Device*, libpar::DeferredChecks> deferred_checks_;  // so is this map
};

#pragma once

#include "host/scratch.h"
#include "routing/route.h"

struct par_context {
public:
    explicit par_context(const par_options& options) : settings_(libpar::read_settings(options)) {}
    par_context(const par_context&) = delete;
    par_context& operator=(const par_context&) = delete;
    ~par_context();

    // The process's default context if `context` is null.
    static par_context& or_default(par_context* context);

    const libpar::Settings& settings() const { return settings_; }
    libpar::host::ScratchPool& scratch() { return scratch_; }

    // Chosen at first use, and again in a forked child.
    const libpar::Route& route();

private:
    // A parent's route is kept, since the child may have been forked inside a call that uses it.
    struct RouteLink {
        libpar::Route route;
        RouteLink* parents;
    };

    libpar::Settings settings_;
    libpar::host::ScratchPool scratch_;
    std::atomic<RouteLink*> route_ = nullptr;
};

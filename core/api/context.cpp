#include "routing/context.h"

#include <span>

#include "api/boundary.h"
#include "process/machine_share.h"
#include "support/sized_struct.h"

using namespace libpar;

namespace {

void check_switch(std::string_view name, par_switch value) {
    if (value < PAR_OFF || value > PAR_ON)
        reject("options->", name, " is ", value, ", not PAR_OFF, PAR_DEFAULT or PAR_ON");
}

void check_allocator(const par_allocator* given) {
    require_sized("options->allocator", given);
    const par_allocator allocator = read_sized(given);
    if (allocator.allocate == nullptr || allocator.release == nullptr)
        reject("options->allocator lacks ", allocator.allocate == nullptr ? "allocate" : "release");
    if ((allocator.flags & ~uint64_t{PAR_ALLOCATOR_STREAM_ORDERED}) != 0)
        reject("options->allocator has the flags ", allocator.flags,
               ", which libpar " LIBPAR_VERSION " does not know");
}

par_options checked_options(const par_options* given) {
    if (given == nullptr) return {};
    require_sized("options", given);
    const std::span bytes(reinterpret_cast<const unsigned char*>(given), given->struct_size);
    for (size_t offset = sizeof(par_options); offset < bytes.size(); ++offset) {
        if (bytes[offset] != 0)
            reject("options sets byte ", offset, ", which libpar " LIBPAR_VERSION " does not know");
    }
    const par_options options = read_sized(given);
    check_switch("strict", options.strict);
    check_switch("deterministic", options.deterministic);
    check_switch("asynchronous", options.asynchronous);
    if (options.allocator != nullptr) check_allocator(options.allocator);
    if (options.threads > kMostThreads)
        reject("options->threads is ", options.threads, ", but the most is ", kMostThreads);
    return options;
}

par_switch as_switch(bool on) { return on ? PAR_ON : PAR_OFF; }

}  // namespace

par_status par_context_create(const par_options* options, par_context** context) {
    return guarded(__func__, [&] {
        require_pointer("context", context);
        *context = nullptr;
        *context = new par_context(checked_options(options));
    });
}

void par_context_destroy(par_context* context) {
    if (context != nullptr && !context->settings().only_checks) delete context;
}

par_status par_wait(par_context* context) {
    return guarded(__func__, [&] {
        par_context& waiting = par_context::or_default(context);
        if (!waiting.settings().asynchronous) return;
        // One device's failure must not leave another's work running.
        std::optional<Error> failure;
        for (const Queue& queue : waiting.used_queues()) {
            try {
                waiting.finish_queued(queue.device());
            } catch (const Error& error) {
                if (!failure) failure = error;
            }
        }
        if (failure) throw Error(*failure);
    });
}

par_status par_trim(par_context* context) {
    return guarded(__func__, [&] {
        par_context& trimmed = par_context::or_default(context);
        trimmed.scratch().trim();
        for (const Queue& queue : trimmed.used_queues()) {
            if (queue.device().why_lost() == nullptr) queue.trim();
        }
    });
}

par_status par_share_machine(uint32_t index, uint32_t processes, uint32_t processes_on_cpus) {
    return guarded(__func__, [&] {
        if (index >= processes) reject("index is ", index, ", but processes is ", processes);
        if (processes_on_cpus == 0 || processes_on_cpus > processes)
            reject("processes_on_cpus is ", processes_on_cpus, ", not from 1 to ", processes);
        set_machine_share({index, processes, processes_on_cpus});
    });
}

par_status par_context_describe(par_context* context, par_context_info* info) {
    return guarded(__func__, [&] {
        require_sized("info", info);
        par_context& described = par_context::or_default(context);
        const Settings& settings = described.settings();
        const Route& route = described.route();
        route.require_preferred();
        write_sized(par_context_info{.struct_size = 0,
                                     .backend = route.first().backend->name().c_str(),
                                     .host_backend = route.host().backend->name().c_str(),
                                     .instruction_set = name_of(settings.instruction_set).data(),
                                     .scratch_bytes = described.scratch().idle_bytes(),
                                     .threads = route.host().threads,
                                     .strict = as_switch(settings.strict),
                                     .deterministic = as_switch(settings.deterministic),
                                     .asynchronous = as_switch(settings.asynchronous),
                                     .scratch_limit = described.scratch().idle_limit()},
                    info);
    });
}

par_status par_context_device(par_context* context, par_device_info* info) {
    return guarded(__func__, [&] {
        require_sized("info", info);
        par_device_info found{};
        if (const Device* device = par_context::or_default(context).route().device()) {
            found = {.backend = device->backend.name().c_str(),
                     .name = device->name.c_str(),
                     .index = device->index,
                     .space = device->space};
        }
        write_sized(found, info);
    });
}

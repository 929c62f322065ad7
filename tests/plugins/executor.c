/* A plugin that runs its tasks one after another, last first. Macros give it a priority or a fault. */
#include <par/plugin.h>

#ifndef PRIORITY
#define PRIORITY (-1)
#endif
#ifndef ABI
#define ABI PAR_PLUGIN_ABI
#endif
#ifndef TABLE_SIZE
#define TABLE_SIZE sizeof(par_plugin)
#endif

static const par_core* core;

static par_status run(uint32_t count, par_task_fn task, void* data) {
#ifdef FAILING_RUN
    if (count > 1) return core->fail(PAR_ERROR_UNAVAILABLE, "the pool is closed");
#endif
    while (count-- > 0) task(data, count);
    return PAR_OK;
}

static par_status probe(void) {
#ifdef FAILING_PROBE
    return core->fail(PAR_ERROR_UNAVAILABLE, "no accelerator was found");
#else
    core->log(PAR_LOG_INFO, core->cache_folder());
    return PAR_OK;
#endif
}

#ifdef MISSING_DEPENDENCY
void from_the_missing_library(void);
void (*needs_it)(void) = from_the_missing_library;
#endif

#ifdef NO_ENTRY_POINT
#define par_plugin_entry misspelt_entry
#endif

const par_plugin* par_plugin_entry(const par_core* services) {
    static const par_executor executor = {.struct_size = sizeof executor, .run = run};
    static const par_plugin plugin = {.struct_size = TABLE_SIZE,
                                      .abi = ABI,
                                      .priority = PRIORITY,
                                      .version = "7.7",
                                      .probe = probe,
                                      .executor = &executor};
    core = services;
    return &plugin;
}

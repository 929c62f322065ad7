/* A plugin that runs its tasks one after another, last first. Macros give it a priority or a fault. */
#include <par/plugin.h>
#include <signal.h>
#include <unistd.h>

#ifndef PRIORITY
#define PRIORITY (-1)
#endif
#ifndef ABI
#define ABI PAR_PLUGIN_ABI
#endif
#ifndef TABLE_SIZE
#define TABLE_SIZE sizeof(par_plugin)
#endif
#ifndef EXECUTOR_SIZE
#define EXECUTOR_SIZE sizeof(par_executor)
#endif

static const par_core* core;

static par_status run(uint32_t count, par_task_fn task, void* data) {
#ifdef FAILING_RUN
    if (count > 1) return core->fail(PAR_ERROR_UNAVAILABLE, "the pool is closed");
#endif
#ifdef ONE_TASK_TOO_MANY
    task(data, count);
#endif
    while (count-- > 0) task(data, count);
    return PAR_OK;
}

static par_status probe(void) {
#ifdef FAILING_PROBE
    return core->fail(PAR_ERROR_UNAVAILABLE, "no accelerator was found");
#elif defined(CRASHING_PROBE)
    return raise(SIGILL);
#elif defined(HANGING_PROBE)
    return pause();
#elif defined(PROGRAMS_PROBE)
    extern void probe_in_program(void);
    probe_in_program();
    return PAR_OK;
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

#ifdef DEFAULT_THREADS
static uint32_t default_threads(void) { return DEFAULT_THREADS; }
#endif

/* Only a table that is cut short of it has this. */
static uint32_t must_not_be_read(void) { return (uint32_t)raise(SIGILL); }

const par_plugin* par_plugin_entry(const par_core* services) {
    static par_executor executor = {.struct_size = EXECUTOR_SIZE, .run = run};
    static struct {
        par_plugin known;
        uint64_t newer[4];
    } table = {{.struct_size = TABLE_SIZE,
                .abi = ABI,
                .priority = PRIORITY,
                .version = "7.7",
                .probe = probe,
                .executor = &executor},
               {1, 2, 3, 4}};
#ifdef DEFAULT_THREADS
    executor.default_threads = default_threads;
#endif
    if (!PAR_HAS(par_executor, &executor, default_threads)) executor.default_threads = must_not_be_read;
    core = services;
#ifdef NEEDS_NEWER_CORE
    core->fail(PAR_ERROR_UNAVAILABLE, "it needs libpar 9");
    return NULL;
#endif
    return &table.known;
}

/* The plugin ABI. A plugin is NAME.so with one exported function, par_plugin_entry. It includes only
 * this header and does not link libpar. It is never unloaded.
 *
 * Every table starts with its size and only grows at the end. The core reads what a plugin's table
 * lacks as zero, and ignores what it does not know.
 *
 * No function may let an exception out, and any may be called from any thread. One that fails calls
 * the core's `fail` on the same thread and returns its result. */
#ifndef PAR_PLUGIN_H
#define PAR_PLUGIN_H

#include "par/log.h"
#include "par/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Additions show in a table's size, so this changes only if the ABI is replaced. */
#define PAR_PLUGIN_ABI 1

/* The core's services. The table and the strings from it last as long as the process.
 * Strings passed in are copied. */
typedef struct par_core {
    size_t struct_size;
    uint32_t abi;        /* the core's PAR_PLUGIN_ABI */
    const char* version; /* as par_version() */
    void (*log)(par_log_level level, const char* message);
    /* Records why the function that is running on this thread fails, and returns `status`. */
    par_status (*fail)(par_status status, const char* message);
    /* Where to keep compiled kernels (PAR_CACHE_DIR). It may not exist yet; "" if there is no place. */
    const char* (*cache_folder)(void);
} par_core;

typedef void (*par_task_fn)(void* data, uint32_t index);

/* Supplies threads, and gets every host algorithm. */
typedef struct par_executor {
    size_t struct_size;
    /* How many threads to use when the program does not say. Starts none. */
    uint32_t (*default_threads)(void);
    /* Calls task(data, index) once for each index below `count`, and returns when all have returned.
     * `count` is the number of threads wanted, but the tasks may run in any order, even one after
     * another. `data` is valid until then. Several threads may call `run` at once, and a task may call
     * it again. If it fails, it leaves no task running, and the core does what is left. */
    par_status (*run)(uint32_t count, par_task_fn task, void* data);
    /* The most threads that it can use, whatever the program asks for; 0 for no limit. */
    uint32_t max_threads;
} par_executor;

enum {
    PAR_PLUGIN_FORK_SAFE = 1 /* works in a forked child, whatever the parent did */
};

/* The plugin owns this table and all that it points to. They never change or go away. */
typedef struct par_plugin {
    size_t struct_size;
    uint32_t abi; /* PAR_PLUGIN_ABI */
    /* Under `auto` the highest wins: tbb has 30, omp 20, cpp 10. Negative: used only when named. */
    int32_t priority;
    const char* version; /* the plugin's own, or NULL */
    uint64_t flags;      /* PAR_PLUGIN_* */
    /* Called once, before any part is used. If it fails, its message is why the plugin is unusable.
     * May be NULL. */
    par_status (*probe)(void);
    const par_executor* executor;
} par_plugin;

/* Called once. It should only keep `core` and return its table, or NULL after `fail`:
 * a plugin may be opened just to read its priority, so slow work belongs in `probe`. */
PAR_API const par_plugin* par_plugin_entry(const par_core* core);

#ifdef __cplusplus
}
#endif
#endif

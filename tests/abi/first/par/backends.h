/* Which backends there are, and why one cannot be used. Every string lasts as long as the process. */
#ifndef PAR_BACKENDS_H
#define PAR_BACKENDS_H

#include "par/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The folders that are searched for plugins, in order; NULL past the last. */
PAR_API const char* par_plugin_folder(size_t index);

/* The shipped backends, installed or not, then other plugins, then "builtin"; NULL past the last.
 * Opens no plugin. */
PAR_API const char* par_backend_name(size_t index);

/* What a plugin supplies. */
enum { PAR_PART_EXECUTOR = 1, PAR_PART_MEMORY = 2, PAR_PART_ALGORITHMS = 4 };

typedef struct par_backend_info {
    size_t struct_size; /* set by the caller to sizeof(par_backend_info) */
    const char* name;
    const char* file;    /* "" if there is none */
    const char* version; /* the plugin's own; "" if unknown */
    const char* reason;  /* why it cannot be used, or NULL if it can */
    const char* remedy;  /* what to do about that, or NULL if it can be used */
    int32_t priority;
    uint32_t threads;                /* what its executor uses by default; 0 if it has none */
    const char* const* device_names; /* by device number */
    uint32_t device_count;
    uint32_t parts; /* PAR_PART_* flags; 0 if it cannot be used */
} par_backend_info;

/* Opens the backend's plugin. An unusable one is no failure: see `reason`. An unknown name is. */
PAR_API par_status par_backend_describe(const char* name, par_backend_info* info);

#ifdef __cplusplus
}
#endif
#endif

/* A context holds settings, the choice of backend and scratch memory. Threads may share one.
 * A NULL context is the process's default one, configured by the environment at its first use. */
#ifndef PAR_CONTEXT_H
#define PAR_CONTEXT_H

#include "par/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct par_context par_context;

typedef int32_t par_switch;
enum { PAR_OFF = -1, PAR_DEFAULT = 0, PAR_ON = 1 };

/* Supplies a context's device memory, both par_alloc's and scratch, in place of libpar's pools. The functions
 * may be called from several threads at once, with the device current, and must not call libpar. They and
 * `user` must stay valid until each block has been released. */
typedef struct par_allocator {
    size_t struct_size; /* sizeof(par_allocator) */
    /* Gives memory that is aligned to 16 bytes and ready for work on `stream`, or NULL if there is none. */
    void* (*allocate)(void* user, size_t bytes, uint32_t device, void* stream);
    void (*release)(void* user, void* data, size_t bytes, uint32_t device, void* stream);
    void* user;
    uint64_t flags; /* PAR_ALLOCATOR_* */
} par_allocator;

enum {
    /* As with cudaFreeAsync, work that is queued on `stream` may go on using a block that has been released.
     * Without this flag, libpar waits for that work first. */
    PAR_ALLOCATOR_STREAM_ORDERED = 1
};

/* A zero field takes its value from the environment, or the default. */
typedef struct par_options {
    size_t struct_size;             /* sizeof(par_options) */
    const char* backend;            /* PAR_BACKEND */
    const char* host_backend;       /* PAR_HOST_BACKEND */
    void* stream;                   /* the caller's hipStream_t or cudaStream_t */
    uint32_t threads;               /* PAR_NUM_THREADS */
    par_switch strict;              /* PAR_STRICT */
    par_switch deterministic;       /* PAR_DETERMINISTIC */
    par_switch asynchronous;        /* calls on device arrays are only queued */
    const par_allocator* allocator; /* it is copied */
} par_options;

/* Reads the environment and copies `options`, which may be NULL. Backends are opened at first use. */
PAR_API par_status par_context_create(const par_options* options, par_context** context);

/* No call may be running on the context. NULL is ignored. */
PAR_API void par_context_destroy(par_context* context);

/* Waits for the work that the context has queued, and reports its failure. With `asynchronous`, a call
 * whose arrays, and count if it has one, are all on one device is only queued (docs/catalogue.md has the
 * exceptions); any other call on that device waits as this does. A queued call's bad index, offset or edge is
 * reported here. */
PAR_API par_status par_wait(par_context* context);

/* Gives the context's idle scratch memory back, on the host and on its devices. */
PAR_API par_status par_trim(par_context* context);

/* Says that this process is number `index` of `processes` that share the machine, of which
 * `processes_on_cpus` may run on its CPUs. That divides the default number of threads and the default scratch
 * limit, and spreads the processes over the devices. What is set in the options or the environment is not
 * changed, nor are the threads and the device of a context that has been used. par_mpi_create calls it. */
PAR_API par_status par_share_machine(uint32_t index, uint32_t processes, uint32_t processes_on_cpus);

/* The strings last as long as the process. */
typedef struct par_context_info {
    size_t struct_size;          /* set by the caller to sizeof(par_context_info) */
    const char* backend;         /* where calls go first, unless a device is chosen by cost */
    const char* host_backend;    /* where work that stays on the host goes */
    const char* instruction_set; /* of the host algorithms */
    size_t scratch_bytes;        /* idle host scratch, which par_trim would give back */
    uint32_t threads;            /* the most that a call on the host uses */
    par_switch strict;           /* PAR_ON or PAR_OFF, as are the next two */
    par_switch deterministic;
    par_switch asynchronous;
    size_t scratch_limit; /* the most idle host scratch that the process keeps */
} par_context_info;

/* Chooses the context's backends if no call has yet, and fails if a call would for want of one. */
PAR_API par_status par_context_describe(par_context* context, par_context_info* info);

/* The strings last as long as the process. */
typedef struct par_device_info {
    size_t struct_size;  /* set by the caller to sizeof(par_device_info) */
    const char* backend; /* NULL if the context has no device */
    const char* name;
    uint32_t index; /* as in "hip:1" */
    uint32_t space; /* of its arrays; 0 if there is no device */
} par_device_info;

/* The context's device: the first usable one that it names, or under `auto` the best there is. It is
 * fixed when it is first needed. Under `auto`, asking loads the GPU runtimes. */
PAR_API par_status par_context_device(par_context* context, par_device_info* info);

#ifdef __cplusplus
}
#endif
#endif

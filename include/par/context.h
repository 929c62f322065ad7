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

/* A zero field takes its value from the environment, or the default. */
typedef struct par_options {
    size_t struct_size;       /* sizeof(par_options) */
    const char* backend;      /* PAR_BACKEND */
    const char* host_backend; /* PAR_HOST_BACKEND */
    void* stream;             /* the caller's hipStream_t or cudaStream_t */
    uint32_t threads;         /* PAR_NUM_THREADS */
    par_switch strict;        /* PAR_STRICT */
    par_switch deterministic; /* PAR_DETERMINISTIC */
    par_switch asynchronous;  /* calls on device arrays are only queued */
} par_options;

/* Reads the environment and copies `options`, which may be NULL. Backends are opened at first use. */
PAR_API par_status par_context_create(const par_options* options, par_context** context);

/* No call may be running on the context. NULL is ignored. */
PAR_API void par_context_destroy(par_context* context);

/* Waits for the work that the context has queued, and reports its failure. With `asynchronous`, a call
 * whose arrays are all on one device, and which returns no count, is only queued (docs/catalogue.md has five
 * exceptions); any other call on that device waits as this does. A queued call's bad index, offset or edge is
 * reported here. */
PAR_API par_status par_wait(par_context* context);

/* Gives the context's idle scratch memory back, on the host and on its devices. */
PAR_API par_status par_trim(par_context* context);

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

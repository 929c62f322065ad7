#pragma once

#include <dlfcn.h>
#include <par/par.h>

static int32_t do_nothing(void* user, size_t first, size_t count) {
    return user != NULL || first + count > 1000;
}

/* Makes a parallel call in a libpar from dlopen, and returns the backend that ran it. */
static const char* run_a_loop(void* library) {
    par_status (*parallel_for)(par_context*, size_t, size_t, par_range_fn, void*) = NULL;
    const char* (*last_backend)(void) = NULL;
    if (library == NULL) return "not loaded";
    *(void**)&parallel_for = dlsym(library, "par_parallel_for");
    *(void**)&last_backend = dlsym(library, "par_last_backend");
    return parallel_for(NULL, 1000, 1, do_nothing, NULL) == PAR_OK ? last_backend() : "failed";
}

/* Loads libpar, makes a parallel call, and unloads it, several times. */
#include <dlfcn.h>
#include <par/par.h>
#include <stdio.h>

static int32_t do_nothing(void* user, size_t first, size_t count) {
    return user != NULL || first + count > 1000;
}

int main(int argc, char** argv) {
    for (int round = 0; argc == 2 && round < 20; ++round) {
        void* library = dlopen(argv[1], RTLD_NOW);
        if (library == NULL) return 1;
        par_status (*parallel_for)(par_context*, size_t, size_t, par_range_fn, void*) = NULL;
        const char* (*last_backend)(void) = NULL;
        *(void**)&parallel_for = dlsym(library, "par_parallel_for");
        *(void**)&last_backend = dlsym(library, "par_last_backend");
        if (parallel_for(NULL, 1000, 1, do_nothing, NULL) != PAR_OK) return 1;
        if (round == 19) puts(last_backend());
        dlclose(library);
    }
    return 0;
}

/* A library that calls libpar while the dynamic linker is loading it. */
#include <stdio.h>

#include "loaded_libpar.h"

__attribute__((weak, visibility("default"))) void constructor_has_begun(void);

static void make_and_copy_an_array(void) {
    int32_t values[] = {1, 2};
    par_array array;
    if (par_alloc(NULL, 2, PAR_I32, &array) != PAR_OK) {
        puts("no array");
        return;
    }
    const char* last = par_last_backend();
    if (par_copy(NULL, par_host_array(values, 2, PAR_I32), array) != PAR_OK || par_last_backend() != last)
        puts("the copy failed, or counted as an algorithm");
    par_free(NULL, array);
}

__attribute__((constructor)) static void call_on_load(void) {
    if (constructor_has_begun != NULL) constructor_has_begun();
    make_and_copy_an_array();
    printf("constructor on %s\n", run_a_loop(dlopen(PAR_LIBRARY, RTLD_NOW | RTLD_NOLOAD)));
}

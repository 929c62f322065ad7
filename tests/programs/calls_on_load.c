/* A library that calls libpar while the dynamic linker is loading it. */
#include <stdio.h>

#include "loaded_libpar.h"

__attribute__((weak, visibility("default"))) void constructor_has_begun(void);

__attribute__((constructor)) static void call_on_load(void) {
    if (constructor_has_begun != NULL) constructor_has_begun();
    printf("constructor on %s\n", run_a_loop(dlopen(PAR_LIBRARY, RTLD_NOW | RTLD_NOLOAD)));
}

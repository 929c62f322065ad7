/* Loads libpar, makes a parallel call, and unloads it, several times. */
#include <stdio.h>

#include "loaded_libpar.h"

int main(int argc, char** argv) {
    for (int round = 0; argc == 2 && round < 20; ++round) {
        void* library = dlopen(argv[1], RTLD_NOW);
        const char* backend = run_a_loop(library);
        if (round == 19) puts(backend);
        if (library != NULL) dlclose(library);
    }
    return 0;
}

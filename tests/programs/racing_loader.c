/* racing_loader LIBPAR LIBRARY [MICROSECONDS]
 * One thread makes the first call, while another loads a library whose constructor calls libpar: after that
 * time, or else when the plugin "loading" is in its probe. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "loaded_libpar.h"

#define EXPORTED __attribute__((visibility("default")))

enum { SECONDS_BEFORE_A_HANG = 30 };

static sem_t probing;
static sem_t constructing;

EXPORTED void constructor_has_begun(void) { sem_post(&constructing); }

/* As a runtime does that loads its parts. */
EXPORTED void probe_in_program(void) {
    sem_post(&probing);
    sem_wait(&constructing);
    if (dlopen("libm.so.6", RTLD_NOW) == NULL) abort();
}

static void* make_first_call(void* libpar) { return (void*)run_a_loop(libpar); }

int main(int argc, char** argv) {
    if (argc < 3) return 2;
    alarm(SECONDS_BEFORE_A_HANG);
    sem_init(&probing, 0, 0);
    sem_init(&constructing, 0, 0);
    void* libpar = dlopen(argv[1], RTLD_NOW);
    pthread_t thread;
    if (pthread_create(&thread, NULL, make_first_call, libpar) != 0) return 2;
    if (argc > 3) usleep(strtoul(argv[3], NULL, 10));
    if (argc == 3) sem_wait(&probing);
    if (dlopen(argv[2], RTLD_NOW) == NULL) return 2;
    void* backend = NULL;
    pthread_join(thread, &backend);
    printf("thread on %s, later on %s\n", (const char*)backend, run_a_loop(libpar));
    return 0;
}

/* Forks while other threads are inside libpar, from their first call on, and then inside a callback. */
#include <par/par.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 100000, CALLERS = 3, CHILDREN = 20, MOMENTS = 100, SECONDS_BEFORE_A_HANG = 60 };

static int stopping = 0;

/* It takes each of the core's locks: for plugins, for scratch and for parsed expressions. */
static int makes_and_sorts(uint32_t* keys) {
    const par_array array = par_host_array(keys, SIZE, PAR_U32);
    par_op* shuffle = NULL;
    int right = par_op_parse("() => i * 7919 % 100000", &shuffle) == PAR_OK &&
                par_transform(NULL, NULL, 0, array, shuffle) == PAR_OK &&
                par_sort(NULL, array, PAR_ASCENDING) == PAR_OK && par_trim(NULL) == PAR_OK;
    par_op_destroy(shuffle);
    for (uint32_t j = 0; j < SIZE; ++j) right &= keys[j] == j;
    return right;
}

static void* keep_calling(void* keys) {
    do {
        if (!makes_and_sorts(keys)) _exit(3);
    } while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED));
    return NULL;
}

static void start_child(void) {
    static uint32_t keys[SIZE];
    if (fork() != 0) return;
    alarm(SECONDS_BEFORE_A_HANG);
    _exit(!makes_and_sorts(keys));
}

static int count_right_children(void) {
    int right = 0;
    for (int status = 0; wait(&status) > 0;) right += status == 0;
    return right;
}

/* In a process of its own, since only a first call loads a plugin. That takes about a millisecond. */
static int survives_fork_in_first_call(useconds_t delay) {
    if (fork() != 0) return count_right_children();
    static uint32_t keys[SIZE];
    pthread_t caller = 0;
    alarm(SECONDS_BEFORE_A_HANG);
    stopping = 1;
    if (pthread_create(&caller, NULL, keep_calling, keys) != 0) _exit(2);
    usleep(delay);
    start_child();
    pthread_join(caller, NULL);
    _exit(count_right_children() != 1);
}

static int32_t fork_in_last_range(void* user, size_t first, size_t count) {
    if (user == NULL && first + count == 100) start_child();
    return 0;
}

int main(void) {
    static uint32_t keys[CALLERS][SIZE];
    pthread_t callers[CALLERS];
    alarm(2 * SECONDS_BEFORE_A_HANG);
    for (useconds_t moment = 0; moment < MOMENTS; ++moment) {
        if (!survives_fork_in_first_call(15 * moment)) return 5;
    }
    for (int k = 0; k < CALLERS; ++k) {
        if (pthread_create(&callers[k], NULL, keep_calling, keys[k]) != 0) return 2;
    }
    for (int k = 0; k < CHILDREN; ++k) start_child();
    const int right = count_right_children();
    __atomic_store_n(&stopping, 1, __ATOMIC_RELAXED);
    for (int k = 0; k < CALLERS; ++k) pthread_join(callers[k], NULL);

    if (par_parallel_for(NULL, 100, 1, fork_in_last_range, NULL) != PAR_OK || count_right_children() != 1)
        return 4;
    printf("%d children and one of a callback were right; the parent ran on %s\n", right, par_last_backend());
    return 0;
}

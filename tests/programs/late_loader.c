/* Uses OpenMP and forks. Only then does the child load libpar, as a Python worker with a lazy import would.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loaded_libpar.h"

int main(int argc, char** argv) {
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
    ++threads;
    if (argc != 2 || threads != 2) return 2;
    if (fork() == 0) {
        alarm(20);
        return puts(run_a_loop(dlopen(argv[1], RTLD_NOW))) < 0;
    }
    int status = 0;
    wait(&status);
    return status != 0;
}

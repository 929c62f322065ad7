/* A program that links only libpar. Each argument is a step, which prints what it saw. */
#include <dirent.h>
#include <par/par.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = 300000, SECONDS_BEFORE_A_HANG = 60 };

static par_context* context = NULL;
static uint32_t keys[LARGE];

static void report(const char* step, par_status status, int right) {
    if (status != PAR_OK) {
        printf("%s: %s: %s\n", step, par_status_name(status), par_last_error());
    } else {
        printf("%s: %s on %s\n", step, right ? "right" : "WRONG", par_last_backend());
    }
}

static void sort_keys(uint32_t size) {
    for (uint32_t j = 0; j < size; ++j) keys[j] = (uint32_t)((uint64_t)j * 7919 % size);
    const par_status status = par_sort(context, par_host_array(keys, size, PAR_U32), PAR_ASCENDING);
    int right = 1;
    for (uint32_t j = 0; j < size; ++j) right &= keys[j] == j;
    report("sort", status, right);
}

static void sort_large(void) { sort_keys(LARGE); }

static void sort_small(void) { sort_keys(10); }

static void sort_pairs(void) {
    static uint32_t values[LARGE];
    for (uint32_t j = 0; j < LARGE; ++j) keys[j] = values[j] = (uint32_t)((uint64_t)j * 7919 % LARGE);
    const par_status status = par_sort_by_key(context, par_host_array(keys, LARGE, PAR_U32),
                                              par_host_array(values, LARGE, PAR_U32), PAR_ASCENDING);
    int right = 1;
    for (uint32_t j = 0; j < LARGE; ++j) right &= keys[j] == j && values[j] == j;
    report("pairs", status, right);
}

static int32_t do_nothing(void* user, size_t first, size_t count) {
    return user != NULL || first + count > 100;
}

static void call_back(void) { report("callback", par_parallel_for(context, 100, 1, do_nothing, NULL), 1); }

static void call_back_in_region(void) {
#ifdef _OPENMP
#pragma omp parallel num_threads(1) default(none)
#endif
    call_back();
}

static void describe(void) {
    par_context_info info = {sizeof info};
    const par_status status = par_context_describe(context, &info);
    if (status != PAR_OK) {
        report("describe", status, 0);
        return;
    }
    printf("threads=%u strict=%d deterministic=%d set=%s\n", info.threads, info.strict, info.deterministic,
           info.instruction_set);
}

static void use_options(void) {
    const par_options options = {
        .struct_size = sizeof options, .backend = "backwards", .threads = 3, .strict = PAR_OFF};
    if (par_context_create(&options, &context) != PAR_OK) puts(par_last_error());
}

static void list_backends(void) {
    for (size_t index = 0; par_plugin_folder(index) != NULL; ++index)
        printf("folder %s\n", par_plugin_folder(index));
    for (size_t index = 0; par_backend_name(index) != NULL; ++index) {
        par_backend_info info = {sizeof info};
        if (par_backend_describe(par_backend_name(index), &info) != PAR_OK) puts(par_last_error());
        if (info.reason != NULL) printf("%s: %s; %s\n", info.name, info.reason, info.remedy);
        if (info.reason == NULL)
            printf("%s: usable, priority %d, version %s, %s\n", info.name, info.priority, info.version,
                   info.file);
    }
}

static void show_process(void) {
    int threads = 0;
    DIR* tasks = opendir("/proc/self/task");
    if (tasks == NULL) abort();
    for (const struct dirent* task = readdir(tasks); task != NULL; task = readdir(tasks))
        threads += task->d_name[0] != '.';
    closedir(tasks);
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    printf("running=%d cpus=%d\n", threads, CPU_COUNT(&cpus));
}

static void use_one_cpu(void) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

/* Leaves 1 MiB: too little for a thread's stack, or a large sort's scratch. */
static void limit_memory(void) {
    FILE* statm = fopen("/proc/self/statm", "r");
    char pages[64] = "";
    if (statm == NULL || fgets(pages, sizeof pages, statm) == NULL || fclose(statm) != 0) exit(3);
    const rlim_t bytes = strtoul(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + ((rlim_t)1 << 20);
    const struct rlimit limit = {bytes, bytes};
    setrlimit(RLIMIT_AS, &limit);
}

static void set_file_limit(rlim_t files) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = files;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static void limit_files(void) { set_file_limit(3); }

static void free_files(void) { set_file_limit(64); }

static void find_plugins(void) { par_backend_name(0); }

static void show_scratch(void) {
    par_context_info info = {sizeof info};
    par_context_describe(context, &info);
    printf("idle=%zu\n", info.scratch_bytes);
}

/* Each range waits for a thread to take the other. */
static int32_t meet(void* user, size_t first, size_t count) {
    int* arrived = user;
    __atomic_add_fetch(arrived, 1, __ATOMIC_SEQ_CST);
    for (int waits = 0; waits < 20000 && __atomic_load_n(arrived, __ATOMIC_SEQ_CST) < 2; ++waits) usleep(500);
    return first + count > 2 || __atomic_load_n(arrived, __ATOMIC_SEQ_CST) < 2;
}

static void meet_another_thread(void) {
    int arrived = 0;
    report("meet", par_parallel_for(context, 2, 1, meet, &arrived), 1);
}

/* It lingers, so that a worker has time to take a range. */
static int32_t note_helper(void* user, size_t first, size_t count) {
    if (gettid() != getpid()) __atomic_store_n((int*)user, 1, __ATOMIC_SEQ_CST);
    if (!__atomic_load_n((int*)user, __ATOMIC_SEQ_CST)) usleep(5000);
    return first + count > 100;
}

static void show_help(void) {
    int was_helped = 0;
    par_parallel_for(context, 100, 1, note_helper, &was_helped);
    printf("%s on %s\n", was_helped ? "helped" : "alone", par_last_backend());
}

static void use_all_cpus(void) {
    cpu_set_t cpus;
    memset(&cpus, 0xff, sizeof cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

/* The most CPUs that any thread may use. */
static void show_widest_mask(void) {
    int widest = 0;
    DIR* tasks = opendir("/proc/self/task");
    if (tasks == NULL) abort();
    for (const struct dirent* task = readdir(tasks); task != NULL; task = readdir(tasks)) {
        cpu_set_t cpus;
        const int is_known =
            sched_getaffinity((pid_t)strtol(task->d_name, NULL, 10), sizeof cpus, &cpus) == 0;
        if (is_known && CPU_COUNT(&cpus) > widest) widest = CPU_COUNT(&cpus);
    }
    closedir(tasks);
    printf("widest=%d\n", widest);
}

/* The child takes the remaining steps. */
static void fork_child(void) {
    fflush(stdout);
    if (fork() == 0) {
        alarm(SECONDS_BEFORE_A_HANG);
        return;
    }
    int status = 0;
    wait(&status);
    exit(status != 0);
}

static void sort_at_exit(void) { atexit(sort_large); }

int main(int argc, char** argv) {
    static const struct {
        const char* name;
        void (*take)(void);
    } steps[] = {
        {"sort", sort_large},         {"small", sort_small},           {"callback", call_back},
        {"describe", describe},       {"options", use_options},        {"list", list_backends},
        {"process", show_process},    {"one-cpu", use_one_cpu},        {"limit-memory", limit_memory},
        {"fork", fork_child},         {"at-exit", sort_at_exit},       {"pairs", sort_pairs},
        {"limit-files", limit_files}, {"region", call_back_in_region}, {"free-files", free_files},
        {"find", find_plugins},       {"scratch", show_scratch},       {"meet", meet_another_thread},
        {"widest", show_widest_mask}, {"helped", show_help},           {"all-cpus", use_all_cpus}};
    alarm(SECONDS_BEFORE_A_HANG);
    for (int argument = 1; argument < argc; ++argument) {
        size_t step = 0;
        while (step < sizeof steps / sizeof *steps && strcmp(steps[step].name, argv[argument]) != 0) ++step;
        if (step == sizeof steps / sizeof *steps) return 2;
        steps[step].take();
    }
    return 0;
}

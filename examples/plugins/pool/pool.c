/* A backend that supplies only threads. libpar runs all of its host algorithms on them. */
#include <par/plugin.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_posted = PTHREAD_COND_INITIALIZER;
static pthread_cond_t work_done = PTHREAD_COND_INITIALIZER;
static uint32_t workers;
static struct {
    par_task_fn task; /* NULL while the pool is free */
    void* data;
    uint32_t count, started, finished;
} job;

/* Called, and returns, with the lock held. */
static void run_waiting_tasks(void) {
    while (job.started < job.count) {
        const uint32_t index = job.started++;
        pthread_mutex_unlock(&lock);
        job.task(job.data, index);
        pthread_mutex_lock(&lock);
        if (++job.finished == job.count) pthread_cond_signal(&work_done);
    }
}

static void* work(void* unused) {
    for (pthread_mutex_lock(&lock);; pthread_cond_wait(&work_posted, &lock)) run_waiting_tasks();
    return unused;
}

static par_status run(uint32_t count, par_task_fn task, void* data) {
    pthread_mutex_lock(&lock);
    if (job.task != NULL) {
        /* The pool is taken, perhaps by the task that makes this call, so waiting for it could hang. */
        pthread_mutex_unlock(&lock);
        for (uint32_t index = 0; index < count; ++index) task(data, index);
        return PAR_OK;
    }
    pthread_t thread;
    while (workers + 1 < count && pthread_create(&thread, NULL, work, NULL) == 0) ++workers;
    job.task = task;
    job.data = data;
    job.count = count;
    job.started = job.finished = 0;
    pthread_cond_broadcast(&work_posted);
    run_waiting_tasks();
    while (job.finished < count) pthread_cond_wait(&work_done, &lock);
    job.task = NULL;
    pthread_mutex_unlock(&lock);
    return PAR_OK;
}

const par_plugin* par_plugin_entry(const par_core* core) {
    static const par_executor executor = {.struct_size = sizeof executor, .run = run};
    static const par_plugin plugin = {.struct_size = sizeof plugin,
                                      .abi = PAR_PLUGIN_ABI,
                                      .priority = 35,
                                      .version = "1.0",
                                      .executor = &executor};
    (void)core;
    return &plugin;
}

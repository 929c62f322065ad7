// MPICH spins as it waits and has no setting against that, so with more ranks than cores each message would
// cost a time slice. Debian's build polls UCX, and this makes it yield whenever a poll finds nothing.
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>

#ifdef MPICH_VERSION
extern "C" [[gnu::visibility("default")]] unsigned ucp_worker_progress(void* worker) {
    static const auto poll = reinterpret_cast<unsigned (*)(void*)>(dlsym(RTLD_NEXT, "ucp_worker_progress"));
    const unsigned events = poll(worker);
    if (events == 0) sched_yield();
    return events;
}
#endif

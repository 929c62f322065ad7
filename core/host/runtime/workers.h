// Runs a parallel loop in which each worker has its own state in scratch.
#pragma once

#include "host/runtime/arena.h"
#include "host/runtime/team.h"

namespace libpar::host {

// Calls work(arena, queue) on each of the team's threads. The arena has that many bytes.
template <class Work>
void share_in_scratch(const Host& host, const Team& team, size_t items, size_t worker_bytes,
                      const Work& work) {
    const size_t workers = team.limited_to(items).size();
    Scratch scratch(host.scratch, workers * worker_bytes);
    Arena arena(scratch.data());
    const WorkerMemory memory(arena, workers, worker_bytes);
    team.share(items, [&](WorkQueue& queue, uint32_t index) {
        Arena own = memory.of(index);
        work(own, queue);
    });
}

// Builds Worker(arena, arguments...) on each of the team's threads, and calls its run(queue).
template <class Worker, class... Arguments>
void run_workers(const Host& host, const Team& team, size_t items, const Arguments&... arguments) {
    share_in_scratch(host, team, items, measure<Worker>(arguments...),
                     [&](Arena& own, WorkQueue& queue) { Worker(own, arguments...).run(queue); });
}

}  // namespace libpar::host

// Runs a parallel loop in which each worker has its own state in scratch.
#pragma once

#include "host/runtime/arena.h"
#include "host/runtime/team.h"

namespace libpar::host {

// Builds Worker(arena, arguments...) in scratch on each of the team's threads, and calls its run(queue).
template <class Worker, class... Arguments>
void run_workers(const Host& host, const Team& team, size_t items, const Arguments&... arguments) {
    const size_t workers = std::clamp<size_t>(items, 1, team.size());
    const size_t worker_bytes = measure<Worker>(arguments...);
    Scratch scratch(host.scratch, workers * worker_bytes);
    Arena arena(scratch.data());
    const WorkerMemory memory(arena, workers, worker_bytes);
    team.share(items, [&](WorkQueue& queue, uint32_t index) {
        Arena own = memory.of(index);
        Worker(own, arguments...).run(queue);
    });
}

}  // namespace libpar::host

#include "process/machine_share.h"

#include <atomic>

namespace libpar {
namespace {

// Any mix of an old and a new share is valid, so the members need no lock.
constinit std::atomic<uint32_t> own_index = 0;
constinit std::atomic<uint32_t> processes_on_machine = 1;
constinit std::atomic<uint32_t> processes_on_own_cpus = 1;

}  // namespace

MachineShare machine_share() { return {own_index, processes_on_machine, processes_on_own_cpus}; }

void set_machine_share(MachineShare share) {
    own_index = share.index;
    processes_on_machine = share.processes;
    processes_on_own_cpus = share.processes_on_cpus;
}

}  // namespace libpar

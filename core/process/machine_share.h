// This process's share of a machine that it has in common with others, such as the ranks of an MPI job.
#pragma once

#include <cstdint>

namespace libpar {

struct MachineShare {
    uint32_t index = 0;  // It is this process's number among them.
    uint32_t processes = 1;
    uint32_t processes_on_cpus = 1;  // These may run on this one's CPUs.
};

MachineShare machine_share();
void set_machine_share(MachineShare share);

}  // namespace libpar

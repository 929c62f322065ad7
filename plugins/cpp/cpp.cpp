// The serial backend, which runs every task on the calling thread.
#include "par/plugin.h"

namespace {

par_status run(uint32_t count, par_task_fn task, void* data) {
    for (uint32_t index = 0; index < count; ++index) task(data, index);
    return PAR_OK;
}

uint32_t one_thread() { return 1; }

constexpr par_executor kExecutor{.struct_size = sizeof(par_executor), .run = run, .max_threads = one_thread};

constexpr par_plugin kPlugin{.struct_size = sizeof(par_plugin),
                             .abi = PAR_PLUGIN_ABI,
                             .priority = 10,
                             .version = LIBPAR_VERSION,
                             .flags = PAR_PLUGIN_FORK_SAFE,
                             .executor = &kExecutor};

}  // namespace

const par_plugin* par_plugin_entry(const par_core* /*core*/) { return &kPlugin; }

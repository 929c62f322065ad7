/* Built with the first headers, as a plugin that shipped with them was. It never changes. It has threads, a
 * transform and, with WITH_DEVICE, memory. */
#include <par/plugin.h>
#include <stdlib.h>
#include <string.h>

static const par_core* core;

static par_status run(uint32_t count, par_task_fn task, void* data) {
    for (uint32_t index = 0; index < count; ++index) task(data, index);
    return PAR_OK;
}

static par_status transform(const par_request* request) {
    if (request->algorithm != PAR_ALGORITHM_TRANSFORM || request->map->kind != PAR_OPERATION_EXPRESSION ||
        request->map->value_count != 1 || request->map->values[0].type != PAR_U32)
        return core->fail(PAR_ERROR_DEVICE, "the request is not the first client's");
    core->log(PAR_LOG_WARN, request->queue != NULL ? "transforming on a device" : "transforming on the host");
    return core->map_block(request->map, request->inputs, 0, request->size, request->outputs[0].data);
}

#ifdef WITH_DEVICE
static uint32_t device_count(void) { return 1; }

static par_status allocate(const par_queue* queue, par_purpose purpose, size_t bytes, void** data) {
    *data = queue->device == 0 && purpose != 0 ? malloc(bytes) : NULL;
    return *data != NULL ? PAR_OK : core->fail(PAR_ERROR_MEMORY, "it is full");
}

static par_status release(const par_queue* queue, par_purpose purpose, void* data) {
    free(data);
    return queue->device == 0 && purpose != 0 ? PAR_OK : PAR_ERROR_DEVICE;
}

static par_status copy(const par_queue* queue, par_direction direction, void* to, const void* from,
                       size_t bytes) {
    memcpy(to, from, bytes);
    return queue->device == 0 && direction != 0 ? PAR_OK : PAR_ERROR_DEVICE;
}
#endif

const par_plugin* par_plugin_entry(const par_core* services) {
    static const par_executor executor = {.struct_size = sizeof executor, .run = run};
    static const par_algorithms algorithms = {.struct_size = sizeof algorithms, .transform = transform};
    static par_plugin plugin = {.struct_size = sizeof plugin,
                                .abi = PAR_PLUGIN_ABI,
                                .priority = -1,
                                .executor = &executor,
                                .algorithms = &algorithms};
#ifdef WITH_DEVICE
    static const par_memory memory = {sizeof memory, device_count, allocate, release, copy};
    plugin.memory = &memory;
#endif
    core = services;
    return &plugin;
}

/* Logs the kernel source that the core prints for a transform or a forall, and declines it. */
#include <par/plugin.h>
#include <stdlib.h>

static const par_core* core;

static par_status print(const par_request* request) {
    size_t length = 0;
    if (request->map == NULL || core->source(request->map, "printed", NULL, 0, &length) != PAR_OK) abort();
    char* text = malloc(length + 1);
    if (text == NULL || core->source(request->map, "printed", text, length + 1, &length) != PAR_OK) abort();
    core->log(PAR_LOG_ERROR, text);
    free(text);
    return core->fail(PAR_ERROR_UNSUPPORTED, "it only prints");
}

const par_plugin* par_plugin_entry(const par_core* services) {
    static const par_algorithms algorithms = {
        .struct_size = sizeof algorithms,
        .transform = print,
        .run = print,
        .capabilities = PAR_CAN_FORALL | PAR_CAN_INTEGERS | PAR_CAN_F32 | PAR_CAN_F64 | PAR_CAN_EXPRESSIONS |
                        PAR_CAN_INDEXED_READS | PAR_CAN_MATH_FUNCTIONS};
    static const par_plugin plugin = {
        .struct_size = sizeof plugin, .abi = PAR_PLUGIN_ABI, .priority = -1, .algorithms = &algorithms};
    core = services;
    return &plugin;
}

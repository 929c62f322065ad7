/* A backend that replaces one algorithm: it sorts 32-bit keys, and leaves everything else to the others. */
#include <par/plugin.h>
#include <stdlib.h>

static const par_core* core;

/* An unsigned number that sorts as the key must: -0 equal to +0, and NaNs last in either order. */
static uint32_t rank_of(uint32_t bits, par_type type, par_order order) {
    const uint32_t sign = 0x80000000u;
    if (type == PAR_F32) {
        if ((bits & ~sign) > 0x7f800000u) return UINT32_MAX;
        if (bits & sign) bits = sign - bits;
    }
    if (type != PAR_U32) bits ^= sign;
    return order == PAR_DESCENDING ? ~bits : bits;
}

static par_status sort(const par_request* request) {
    const par_array keys = request->outputs[0];
    if (request->output_count != 1 ||
        (keys.type != PAR_U32 && keys.type != PAR_I32 && keys.type != PAR_F32)) {
        return core->fail(PAR_ERROR_UNSUPPORTED, "it sorts only 32-bit keys without values");
    }
    uint32_t* spare = calloc(keys.size, sizeof *spare);
    if (spare == NULL) return core->fail(PAR_ERROR_MEMORY, "there is no room for a copy of the keys");

    /* The core has packed the keys. Four stable passes, a byte each, end where they began. */
    uint32_t* const sides[2] = {keys.data, spare};
    for (unsigned pass = 0; pass < 4; ++pass) {
        const uint32_t* from = sides[pass % 2];
        uint32_t* to = sides[1 - pass % 2];
        size_t places[257] = {0};
        for (size_t j = 0; j < keys.size; ++j)
            ++places[(rank_of(from[j], keys.type, request->order) >> 8 * pass & 255) + 1];
        for (unsigned byte = 1; byte < 256; ++byte) places[byte] += places[byte - 1];
        for (size_t j = 0; j < keys.size; ++j)
            to[places[rank_of(from[j], keys.type, request->order) >> 8 * pass & 255]++] = from[j];
    }
    free(spare);
    return PAR_OK;
}

const par_plugin* par_plugin_entry(const par_core* services) {
    static const par_algorithms algorithms = {.struct_size = sizeof algorithms, .sort = sort};
    static const par_plugin plugin = {.struct_size = sizeof plugin,
                                      .abi = PAR_PLUGIN_ABI,
                                      .priority = 40,
                                      .version = "1.0",
                                      .flags = PAR_PLUGIN_FORK_SAFE,
                                      .algorithms = &algorithms};
    core = services;
    return &plugin;
}

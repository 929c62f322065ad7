// What the reduces and scans share.
#pragma once

#include "gpu/algorithms/kernels.h"

namespace gpu {

inline bool is_scan(const par_fold_operands& fold) {
    return fold.results == PAR_FOLD_INCLUSIVE || fold.results == PAR_FOLD_EXCLUSIVE;
}

// Gives the bytes of the fold's accumulator. It declines one too large for a tile's tree to fit in local
// memory.
size_t accumulator_bytes(const par_fold_operands& fold);

// Adds `in`, its combine, `out`, `has_init` and PAR_INIT. Without an init, that is `identity_bits`.
void add_fold_operands(Recipe& recipe, const par_request& request, const uint64_t& identity_bits);
// Gives those bits for the request's built-in, or 0 if it has none.
uint64_t identity_of(const par_request& request);

// Runs a whole reduce or scan by kernels/reduce.cl or kernels/scan.cl.
void run_whole_fold(const Kernels& kernels, const par_request& request, size_t node_bytes);

}  // namespace gpu

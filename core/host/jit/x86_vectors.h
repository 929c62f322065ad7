// Compiles a vector tree to a loop of AVX2 or AVX-512 instructions.
#pragma once

#include "host/jit/vector_tree.h"

namespace libpar::host::jit {

struct VectorVariant {
    // Without this the code has only the usual operands of rare selects, and returns when it needs another.
    bool has_rare_paths;
    bool streams_results;  // It uses non-temporal stores, to outputs that start at a cache line.
    bool prefetches;
    std::vector<bool> stores_result;
    size_t frame_slots;
};

// The function takes the frame, the first element and the end. It runs whole vectors, and returns where it
// has stopped. There is no code if an operation has no instruction, or if the frame is too small.
std::vector<uint8_t> compile_vectors(const VectorTree& tree, const VectorVariant& variant);

}  // namespace libpar::host::jit

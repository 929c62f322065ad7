// Compiles a vector tree to a loop of AVX2 or AVX-512 instructions.
#pragma once

#include "host/jit/vector_tree.h"

namespace libpar::host::jit {

// The function takes the frame, the first element and the end. It runs whole vectors, and returns where it
// has stopped. There is no code if an operation has no instruction, or if the frame is too small.
struct VectorCode {
    std::vector<uint8_t> bytes;
    size_t strips = 1;  // Code that folds runs only multiples of this many vectors.
};

VectorCode compile_vectors(const VectorTree& tree, const VectorMode& mode);

}  // namespace libpar::host::jit

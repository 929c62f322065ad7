// Stream compaction through a bit mask. Element j is marked by bit j % 64 of word j / 64.
#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"

namespace libpar::host {

inline constexpr size_t kMarksPerWord = 64;

struct MaskKernels {
    // Sets the bit of each non-zero flag, and returns how many it set.
    size_t (*pack)(const int32_t* flags, size_t words, uint64_t* marks);
    // These copy the marked 4- or 8-byte elements, and return their count. They may write one vector more.
    size_t (*compress_narrow)(const std::byte* in, const uint64_t* marks, size_t words, std::byte* out);
    size_t (*compress_wide)(const std::byte* in, const uint64_t* marks, size_t words, std::byte* out);
    // Lists the marked elements' positions, plus `first`, and returns their count.
    // `out` has room for all the words' elements.
    size_t (*positions)(const uint64_t* marks, size_t words, uint64_t first, uint64_t* out);
};

const MaskKernels& mask_kernels(InstructionSet instruction_set);

}  // namespace libpar::host

// Elements are marked by bits: element j by bit j % 64 of word j / 64.
#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"

namespace libpar::host {

inline constexpr size_t kMarksPerWord = 64;

struct MaskKernels {
    // Marks the flags that are not 0, and returns how many those are.
    size_t (*pack)(const int32_t* flags, size_t words, uint64_t* marks);
    // Copy the marked elements of 4 or of 8 bytes, and return how many those are. They may write a
    // vector more.
    size_t (*compress_narrow)(const std::byte* in, const uint64_t* marks, size_t words, std::byte* out);
    size_t (*compress_wide)(const std::byte* in, const uint64_t* marks, size_t words, std::byte* out);
};

const MaskKernels& mask_kernels(InstructionSet instruction_set);

}  // namespace libpar::host

// A merge of unsigned words, a vector at a time. Equal words are alike, so it need not be stable.
#pragma once

#include <cstddef>
#include <span>

#include "host/runtime/instruction_set.h"

namespace libpar::host {

// Each input is followed by this many words of all ones, and the output by as much room.
inline constexpr size_t kMergePadding = 80;

struct WordMerge {
    const std::byte* a;
    size_t a_count;
    const std::byte* b;
    size_t b_count;
    std::byte* out;
    std::span<const std::byte* const> wanted_lines;  // These are prefetched meanwhile.
};

using MergeWords = void (*)(const WordMerge& merge);

// The words have 4 or 8 bytes. It is null if a vector holds too few of them to beat a scalar merge.
MergeWords word_merger(InstructionSet instruction_set, size_t word_bytes);

}  // namespace libpar::host

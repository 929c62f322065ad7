// Sorts many short segments at once, each in its own lane of a sorting network.
#pragma once

#include "host/simd/builtins.h"

namespace libpar::host {

// The rows that are sorted in registers, and the most lanes.
inline constexpr size_t kTileRows = 16;

// The segments have at most kLongestBatchedSort words each. Both arrays have room for kTileRows words more
// than they hold.
template <class Word>
using SegmentSort = void (*)(const Word* in, SegmentBounds bounds, Word* out);

template <class Word>
SegmentSort<Word> segment_sort_kernel(InstructionSet instruction_set);

}  // namespace libpar::host

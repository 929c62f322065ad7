// These turn a peer's results into libpar's, after the timing.
#pragma once

#include "job.h"

namespace bench {

// The first spare has sorted keys. These take the first of them, or the first of each segment.
Error take_top(Job& job);
Error take_top_of_segments(Job& job);

// The first spare has pairs of a position and a float. CUB's positions count from their segment's start.
Error take_positions(Job& job);
Error take_positions_within_segments(Job& job);

// The vendors' partitions give the rejected elements in reverse.
Error reverse_rejected(Job& job);

// A search has given a position as its count.
Error answer_whether_found(Job& job);
Error answer_whether_none_found(Job& job);

// Which keys a set operation keeps, by where they are.
enum Membership : uint8_t { kOnlyInFirst = 1, kOnlyInSecond = 2, kInBoth = 4 };

// The first spare has the merge of two inputs of distinct keys. This zeroes those that are not kept.
Error zero_dropped_keys(Job& job, unsigned kept);

}  // namespace bench

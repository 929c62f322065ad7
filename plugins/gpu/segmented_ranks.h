#pragma once

#include <cstddef>
#include <cstdint>

namespace gpu {

// A stable sort of each segment of packed unsigned words. Segments do not overlap, and may be empty. The
// buffers are double buffers, so afterwards `ranks` and `payloads` point to the ones with the result.
struct SegmentedRanks {
    void* ranks;
    void* spare_ranks;
    uint32_t* payloads;  // null if there are none
    uint32_t* spare_payloads;
    const int32_t* begins;
    const int32_t* ends;
    int32_t size;
    int32_t segments;
    int rank_bits;  // A rank of over 32 bits takes 8 bytes, and any other 4.
};

}  // namespace gpu

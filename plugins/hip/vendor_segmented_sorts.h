// Wraps rocPRIM's segmented radix sort.
#pragma once

// Older rocPRIM uses <iostream> without including it.
#include <iostream>
#include <rocprim/device/device_segmented_radix_sort.hpp>
#include <rocprim/rocprim_version.hpp>

#include "gpu/vendor/segmented_sorts.h"

namespace gpu::vendor {

// rocPRIM's default configurations partition the segments by length, which synchronises the stream and uses a
// look-back. One without a warp sort does neither. The digits are as in its tunings, but with their 15 keys
// for each thread, the kernels use scratch memory.
using SegmentTile = rocprim::kernel_config<256, 8>;
#if ROCPRIM_VERSION_MAJOR >= 4
using SegmentConfig = rocprim::segmented_radix_sort_config<7, SegmentTile>;
#else
using SegmentConfig = rocprim::segmented_radix_sort_config<7, 6, SegmentTile>;
#endif

template <class Rank>
hipError_t sort_segments_of(hipStream_t stream, Workspace& room, SegmentedRanks& job) {
    rocprim::double_buffer<Rank> ranks(static_cast<Rank*>(job.ranks), static_cast<Rank*>(job.spare_ranks));
    rocprim::double_buffer<uint32_t> payloads(job.payloads, job.spare_payloads);
    const hipError_t error = job.payloads == nullptr
                                 ? rocprim::segmented_radix_sort_keys<SegmentConfig>(
                                       room.data, room.bytes, ranks, job.size, job.segments, job.begins,
                                       job.ends, 0, job.rank_bits, stream)
                                 : rocprim::segmented_radix_sort_pairs<SegmentConfig>(
                                       room.data, room.bytes, ranks, payloads, job.size, job.segments,
                                       job.begins, job.ends, 0, job.rank_bits, stream);
    job.ranks = ranks.current();
    job.payloads = payloads.current();
    return error;
}

}  // namespace gpu::vendor

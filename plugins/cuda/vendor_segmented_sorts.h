// Wraps CUB's segmented radix sort. DeviceSegmentedSort is not used, since it synchronises the stream.
#pragma once

#include <cub/device/device_segmented_radix_sort.cuh>

#include "gpu/vendor/segmented_sorts.h"

namespace gpu::vendor {

template <class Rank>
cudaError_t sort_segments_of(cudaStream_t stream, Workspace& room, SegmentedRanks& job) {
    cub::DoubleBuffer<Rank> ranks(static_cast<Rank*>(job.ranks), static_cast<Rank*>(job.spare_ranks));
    cub::DoubleBuffer<uint32_t> payloads(job.payloads, job.spare_payloads);
    const cudaError_t error =
        job.payloads == nullptr
            ? cub::DeviceSegmentedRadixSort::SortKeys(room.data, room.bytes, ranks, job.size, job.segments,
                                                      job.begins, job.ends, 0, job.rank_bits, stream)
            : cub::DeviceSegmentedRadixSort::SortPairs(room.data, room.bytes, ranks, payloads, job.size,
                                                       job.segments, job.begins, job.ends, 0, job.rank_bits,
                                                       stream);
    job.ranks = ranks.Current();
    job.payloads = payloads.Current();
    return error;
}

}  // namespace gpu::vendor

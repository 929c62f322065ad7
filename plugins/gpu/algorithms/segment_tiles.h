#pragma once

#include <algorithm>

#include "gpu/algorithms/kernels.h"

namespace gpu {

// The tiles of kernels/offsets.cl, and its PAR_OFFSETS.
struct SegmentTiles {
    // With `runs`, that many of the offsets are used. The kernels read offsets as unsigned, so a limit on the
    // size keeps negative ones out of range.
    SegmentTiles(const Kernels& kernels, size_t elements, const par_array& offsets,
                 const void* runs = nullptr)
        : size(offsets.type == PAR_I32 ? std::min<size_t>(elements, INT32_MAX) : elements),
          chunk(kernels.tile / kQuad),
          count(divide_up(size, chunk)),
          first_bytes((count + 1) * sizeof(int64_t)),
          items_to_find(runs != nullptr ? count : std::max(count, offsets.size)),
          arguments{address(offsets.data),     integer(offsets.stride), integer(size_of(offsets.type)),
                    integer(offsets.size - 1), address(runs),           integer(size)} {}

    size_t size;
    size_t chunk;
    size_t count;
    size_t first_bytes;    // These hold the segment at the start of each tile.
    size_t items_to_find;  // The first kernel has this many tiles or segments to look at.
    Arguments arguments;
};

}  // namespace gpu

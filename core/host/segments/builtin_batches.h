#pragma once

#include "host/segments/segments.h"
#include "host/simd/builtins.h"

namespace libpar::host {

// Reduces and scans a batch of segments with a built-in. `in` and a scan's `out` are the batch's elements,
// packed and apart. `init` may be null, and `empty` is the total of an empty segment.
class BuiltinBatches {
public:
    BuiltinBatches(InstructionSet instruction_set, int32_t which, par_type type);

    void reduce(const SegmentBatch& batch, const std::byte* in, const std::byte* init, const std::byte* empty,
                std::byte* totals) const {
        if (kernels_.reduce_segments != nullptr)
            return kernels_.reduce_segments(batch.bounds, in, init, empty, totals);
        loops_.reduce(kernels_, batch, in, init, empty, totals);
    }

    void scan(const SegmentBatch& batch, const std::byte* in, const std::byte* init, std::byte* out) const {
        if (kernels_.scan_segments != nullptr) return kernels_.scan_segments(batch.bounds, in, init, out);
        loops_.scan(kernels_, batch, in, init, out);
    }

    // These are for the exact built-ins.
    struct Loops {
        void (*reduce)(const BuiltinKernels&, const SegmentBatch&, const std::byte*, const std::byte*,
                       const std::byte*, std::byte*);
        void (*scan)(const BuiltinKernels&, const SegmentBatch&, const std::byte*, const std::byte*,
                     std::byte*);
    };

private:
    const BuiltinKernels& kernels_;
    Loops loops_;
};

}  // namespace libpar::host

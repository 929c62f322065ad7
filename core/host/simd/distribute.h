// The inner loops of a partition, which moves each element to the next free place in its bucket.
#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"

namespace libpar::host {

// Two cache lines, which halves the mispredicted branches to a flush.
inline constexpr size_t kWriteBufferBytes = 128;

// One thread's progress in distributing one column.
struct Distribution {
    std::byte* out;
    size_t element_size;
    size_t bucket_count;
    const size_t* starts;  // this thread's first place in each bucket
    std::byte** next;      // room for one address per bucket
    uint32_t* cursors;     // and for its place among the buffers
    // Null, or kWriteBufferBytes per bucket, which collect whole lines to stream. Only where
    // can_buffer allows.
    std::byte* buffers;
};

constexpr bool can_buffer(size_t element_size, uintptr_t address) {
    return element_size <= 16 && (element_size & (element_size - 1)) == 0 && address % element_size == 0;
}

void begin_distribution(const Distribution& target);
void distribute(InstructionSet instruction_set, const Distribution& target, const std::byte* in,
                const uint32_t* buckets, size_t count);
void finish_distribution(const Distribution& target);

}  // namespace libpar::host

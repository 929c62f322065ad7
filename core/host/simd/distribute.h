// The scatter loops of a radix partition, which move each element to the next free place in its bucket.
#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"

namespace libpar::host {

// A write-combining buffer holds two cache lines, which halves the mispredicted branches to a flush.
inline constexpr size_t kWriteBufferBytes = 128;

// One thread's progress in distributing one column.
struct Distribution {
    std::byte* out;
    size_t element_size;
    size_t bucket_count;
    const size_t* starts;  // this thread's first place in each bucket
    std::byte** next;      // workspace: each bucket's next output address
    uint32_t* cursors;     // workspace: each bucket's next offset in `buffers`
    // A write-combining buffer for each bucket, which collects whole cache lines for non-temporal stores. It
    // is null for direct writes, and must be unless can_buffer is true.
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

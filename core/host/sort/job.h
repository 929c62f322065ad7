// Describes one sort of packed keys, with optional values, and the buffers that they move between.
#pragma once

#include "host/runtime/team.h"
#include "host/simd/keys.h"
#include "request/families.h"

namespace libpar::host {

// The buffer that holds a range of elements. Each partition pass alternates between scratch and output.
enum class SortBuffer : uint8_t { kInput, kScratch, kOutput };

constexpr SortBuffer next_buffer(SortBuffer buffer) {
    return buffer == SortBuffer::kScratch ? SortBuffer::kOutput : SortBuffer::kScratch;
}

// The keys or the values. The input and output buffers are the same memory, except in an argsort.
struct Column {
    size_t element_size = 0;
    std::array<std::byte*, 3> buffers{};

    std::byte* at(SortBuffer buffer, size_t index) const {
        return buffers[static_cast<size_t>(buffer)] + index * element_size;
    }
};

struct SortJob {
    const Host& host;
    const KeyKernels& kernels;
    size_t size;
    par_type key_type;
    par_order order;
    // In an argsort the values are generated positions, and the keys have no output buffer.
    bool is_argsort;
    Column keys;
    Column values;
    // With this, each bucket is unpacked as soon as it is sorted, and never reaches the keys' output buffer.
    const Map* unpacking = nullptr;

    bool has_values() const { return values.element_size != 0; }
    bool makes_values(SortBuffer buffer) const { return is_argsort && buffer == SortBuffer::kInput; }
    bool holds_keys(SortBuffer buffer) const { return !is_argsort || buffer != SortBuffer::kOutput; }
    bool outgrows_cache() const {
        return size * (keys.element_size + values.element_size) >= kUncachedSortBytes;
    }
    Keys keys_in(SortBuffer buffer, Span range) const {
        return {keys.at(buffer, range.first), range.count, order};
    }

    // Writes an argsort's values position(0), position(1), ...
    template <class Position>
    void write_positions(std::byte* out, size_t count, const Position& position) const {
        if (values.element_size == sizeof(uint32_t)) {
            for (size_t j = 0; j < count; ++j)
                store(out + j * sizeof(uint32_t), static_cast<uint32_t>(position(j)));
        } else {
            for (size_t j = 0; j < count; ++j)
                store(out + j * sizeof(uint64_t), static_cast<uint64_t>(position(j)));
        }
    }

    // Moves an argsort's positions from the output to scratch, and gathers their keys there from the input.
    void refetch_keys(const Team& team, Span range) const;

    // These finish a range that is already sorted.
    void move_to_output(SortBuffer buffer, Span range) const;
    void move_to_output(const Team& team, SortBuffer buffer, Span range) const;
};

}  // namespace libpar::host

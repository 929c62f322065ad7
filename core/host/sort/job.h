#pragma once

#include "host/runtime/team.h"
#include "host/simd/keys.h"

namespace libpar::host {

// Where a range of elements is. Each partition moves it to the other one of output and spare.
enum class Buffer : uint8_t { kInput, kScratch, kOutput };

constexpr Buffer next_buffer(Buffer buffer) {
    return buffer == Buffer::kScratch ? Buffer::kOutput : Buffer::kScratch;
}

// The keys or the values, packed. Its input is its output, except in an argsort.
struct Column {
    size_t element_size = 0;
    std::array<std::byte*, 3> buffers{};

    std::byte* at(Buffer buffer, size_t index) const {
        return buffers[static_cast<size_t>(buffer)] + index * element_size;
    }
};

// One sort of keys, perhaps with values.
struct SortJob {
    const Host& host;
    const KeyKernels& kernels;
    size_t size;
    par_type key_type;
    par_order order;
    // The values are the keys' positions, which have no input buffer, and the sorted keys are not wanted.
    bool is_argsort;
    Column keys;
    Column values;

    bool has_values() const { return values.element_size != 0; }
    bool makes_values(Buffer buffer) const { return is_argsort && buffer == Buffer::kInput; }
    bool holds_keys(Buffer buffer) const { return !is_argsort || buffer != Buffer::kOutput; }
    bool outgrows_cache() const {
        return size * (keys.element_size + values.element_size) >= kUncachedSortBytes;
    }
    Keys keys_in(Buffer buffer, Span range) const {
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

    // Moves an argsort's positions from output to the spare buffer, and their keys from the input to beside
    // them.
    void refetch_keys(const Team& team, Span range) const;

    // For a range that is in order already.
    void move_to_output(Buffer buffer, Span range) const;
    void move_to_output(const Team& team, Buffer buffer, Span range) const;
};

}  // namespace libpar::host

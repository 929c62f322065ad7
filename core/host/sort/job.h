#pragma once

#include "host/runtime/team.h"
#include "host/simd/keys.h"

namespace libpar::host {

// Where a range of elements is. Each partition moves it to the other one of home and spare.
enum class Side : uint8_t { kInput, kSpare, kHome };

constexpr Side opposite(Side side) { return side == Side::kSpare ? Side::kHome : Side::kSpare; }

// The keys or the values, packed. Its input is its home, except in an argsort.
struct Column {
    size_t element_size = 0;
    std::array<std::byte*, 3> sides{};

    std::byte* at(Side side, size_t index) const {
        return sides[static_cast<size_t>(side)] + index * element_size;
    }
};

// One sort of keys, perhaps with values.
struct SortJob {
    const Host& host;
    const KeyKernels& kernels;
    size_t size;
    par_type key_type;
    par_order order;
    // The values are the keys' positions, which have no input side, and the sorted keys are not wanted.
    bool is_argsort;
    Column keys;
    Column values;

    bool has_values() const { return values.element_size != 0; }
    bool makes_values(Side side) const { return is_argsort && side == Side::kInput; }
    bool holds_keys(Side side) const { return !is_argsort || side != Side::kHome; }
    bool outgrows_cache() const {
        return size * (keys.element_size + values.element_size) >= kUncachedSortBytes;
    }
    Keys keys_in(Side side, Span range) const { return {keys.at(side, range.first), range.count, order}; }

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

    // Moves an argsort's positions from home to the spare side, and their keys from the input to beside them.
    void refetch_keys(const Team& team, Span range) const;

    // For a range that is in order already.
    void move_home(Side side, Span range) const;
    void move_home(const Team& team, Side side, Span range) const;
};

}  // namespace libpar::host

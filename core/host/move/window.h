// Reads consecutive elements from anywhere, in or out of an array. Those out of range are 0.
#pragma once

#include "host/move/copy.h"

namespace libpar::host {

inline bool is_in_place(const par_array& input, int64_t first, size_t count) {
    return static_cast<uint64_t>(first) <= input.size && count <= input.size - first && is_packed(input);
}

inline void copy_window(const par_array& input, int64_t first, size_t count, std::byte* out) {
    const size_t size = size_of(input.type);
    const size_t before = first < 0 ? std::min<uint64_t>(0 - static_cast<uint64_t>(first), count) : 0;
    const size_t start = first < 0 ? 0 : std::min<uint64_t>(first, input.size);
    const size_t inside = std::min(count - before, input.size - start);
    std::memset(out, 0, before * size);
    if (inside != 0)
        copy_elements(subarray(input, start, inside), packed_array(out + before * size, inside, input.type));
    std::memset(out + (before + inside) * size, 0, (count - before - inside) * size);
}

}  // namespace libpar::host

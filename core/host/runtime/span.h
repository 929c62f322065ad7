// Ranges of element indices, and ways to split and sample them.
#pragma once

#include <algorithm>

#include "support/arrays.h"

namespace libpar::host {

// `count` elements from `first` on.
struct Span {
    size_t first;
    size_t count;

    size_t end() const { return first + count; }
};

// Piece `index`, when `size` elements are cut into pieces of `length`.
inline Span piece(size_t size, size_t length, size_t index) {
    return {index * length, std::min(length, size - index * length)};
}

// The position of sample `index` in a stratified sample of one element in every `gap`. It is pseudo-random
// within its gap, so that periodic keys do not bias the sample.
inline size_t sample_position(size_t index, size_t gap) {
    return index * gap + ((index + 1) * 0x9e3779b97f4a7c15 >> 32) % gap;
}

inline par_array subarray(const par_array& array, Span span) {
    return libpar::subarray(array, span.first, span.count);
}
using libpar::subarray;

}  // namespace libpar::host

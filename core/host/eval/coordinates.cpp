#include "host/eval/coordinates.h"

#include <numeric>

namespace libpar::host {

void fill_with_coordinates(Span block, uint64_t stride, uint64_t extent, uint64_t* out) {
    uint64_t coordinate = block.first / stride % extent;
    const uint64_t period = stride == 1 ? extent : stride;
    uint64_t done_in_run = block.first % period;
    for (size_t left = block.count; left != 0; done_in_run = 0) {
        const size_t count = std::min(left, period - done_in_run);
        if (stride == 1) {
            std::iota(out, out + count, done_in_run);
        } else {
            std::fill_n(out, count, coordinate);
            if (++coordinate == extent) coordinate = 0;
        }
        out += count;
        left -= count;
    }
}

void Border::zero(void* elements, size_t element_size) const {
    with_element_size(element_size, [&](auto size) {
        for (uint64_t stretch = first_; stretch < block_.end(); stretch += period_) {
            const size_t first = std::max(stretch, block_.first);
            const size_t count = std::min(stretch + width_, block_.end()) - first;
            std::byte* const start = static_cast<std::byte*>(elements) + (first - block_.first) * size;
            // The usual width along the fastest dimension, as one store.
            if (count == 1) std::memset(start, 0, size);
            if (count != 1) std::memset(start, 0, count * size);
        }
    });
}

}  // namespace libpar::host

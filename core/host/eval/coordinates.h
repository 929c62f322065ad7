// Computes a grid's coordinates and borders for a block of elements, without a division for each element.
#pragma once

#include <numeric>

#include "host/runtime/span.h"

namespace libpar::host {

// Writes i / stride % extent for each index i of the block.
inline void fill_with_coordinates(Span block, uint64_t stride, uint64_t extent, uint64_t* out) {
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

// The indices i for which i % period + offset is outside [0, period): a run at one end of each period.
class Border {
public:
    Border(Span block, uint64_t period, int64_t offset)
        : block_(block),
          period_(period),
          width_(std::abs(offset)),
          first_(block.first - block.first % period + (offset < 0 ? 0 : period - width_)) {
        if (first_ + width_ <= block.first) first_ += period;
    }

    bool is_empty() const { return first_ >= block_.end(); }

    void zero(void* block_elements, size_t element_size) const {
        with_element_size(element_size, [&](auto size) {
            for (uint64_t run = first_; run < block_.end(); run += period_) {
                const size_t first = std::max(run, block_.first);
                const size_t count = std::min(run + width_, block_.end()) - first;
                std::byte* const start =
                    static_cast<std::byte*>(block_elements) + (first - block_.first) * size;
                // A width of 1 is usual in the fastest dimension, and a constant size makes it a single
                // store.
                if (count == 1) std::memset(start, 0, size);
                if (count != 1) std::memset(start, 0, count * size);
            }
        });
    }

private:
    Span block_;
    uint64_t period_;
    uint64_t width_;
    uint64_t first_;
};

}  // namespace libpar::host

// A grid's indices for a block of positions, with one division for the block.
#pragma once

#include "host/runtime/span.h"

namespace libpar::host {

// position / stride % extent
void fill_with_coordinates(Span block, uint64_t stride, uint64_t extent, uint64_t* out);

// The positions from which a step of `reach` leaves its period: one stretch at the start or end of each.
class Border {
public:
    Border(Span block, uint64_t period, int64_t reach)
        : block_(block),
          period_(period),
          width_(std::abs(reach)),
          first_(block.first - block.first % period + (reach < 0 ? 0 : period - width_)) {
        if (first_ + width_ <= block.first) first_ += period;
    }

    bool is_empty() const { return first_ >= block_.end(); }

    // `elements` are the block's.
    void zero(void* elements, size_t element_size) const;

private:
    Span block_;
    uint64_t period_;
    uint64_t width_;
    uint64_t first_;
};

}  // namespace libpar::host

// The memory that machine code shares with its caller, as eight-byte slots.
#pragma once

#include "expr/tree.h"

namespace libpar::host::jit {

class Frame {
public:
    // The code runs the elements from kFirst up to kEnd, and lowers kFault to the code of any fault.
    enum Slot : uint8_t { kFirst, kEnd, kFault, kArguments, kFixedSlots = kArguments + 3 };
    enum Field : uint8_t { kData, kSize, kStride, kFields };

    explicit Frame(const expr::TypedTree& tree)
        : bound_(kFixedSlots + kFields * tree.input_count()),
          results_(bound_ + tree.parameters.size() - tree.input_count()),
          nodes_(results_ + tree.results.size()),
          size_(nodes_ + tree.nodes.size()) {}

    static size_t array(size_t k, Field field) { return kFixedSlots + kFields * k + field; }
    size_t bound_value(size_t k) const { return bound_ + k; }
    // This has the address that element 0's result would have.
    size_t result(size_t k) const { return results_ + k; }
    // This is the place of a value that has no register.
    size_t node(expr::NodeId id) const { return nodes_ + id; }
    size_t size() const { return size_; }

private:
    size_t bound_;
    size_t results_;
    size_t nodes_;
    size_t size_;
};

}  // namespace libpar::host::jit

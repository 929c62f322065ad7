#pragma once

#include <vector>

#include "support/arrays.h"

namespace libpar {

// Lays a tuple out as a C struct of its columns. A record among them is aligned as its size allows, up to 8.
class TupleLayout {
public:
    explicit TupleLayout(std::vector<par_type> types) : types_(std::move(types)) {
        size_t end = 0;
        size_t strictest = 1;
        for (const par_type member : types_) {
            const size_t sizes = size_of(member) | sizeof(uint64_t);
            const size_t alignment = sizes & (0 - sizes);
            offsets_.push_back(round_up(end, alignment));
            end = offsets_.back() + size_of(member);
            strictest = std::max(strictest, alignment);
        }
        type_ = types_.size() == 1 ? types_[0] : PAR_RECORD(round_up(end, strictest));
    }

    size_t width() const { return types_.size(); }
    const std::vector<par_type>& types() const { return types_; }
    // A tuple of one column has that column's type, and any other is a record.
    par_type type() const { return type_; }

    par_array column(const par_array& tuples, size_t k) const {
        return {tuples.size != 0 ? element(tuples, 0) + offsets_[k] : nullptr, tuples.size,
                width() == 1 ? tuples.stride : stride_of(tuples), types_[k], tuples.space};
    }

    // A null tuple gives null.
    const void* member(const void* tuple, size_t k) const {
        return tuple != nullptr ? static_cast<const std::byte*>(tuple) + offsets_[k] : nullptr;
    }

private:
    std::vector<par_type> types_;
    std::vector<size_t> offsets_;
    par_type type_;
};

}  // namespace libpar

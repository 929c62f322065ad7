#pragma once

#include "call.h"

namespace libpar::mpi {

// A fold's operator and init in the accumulators' types, as one process would choose them. A total is a row
// of those, in host memory.
class Monoid {
public:
    // This adds the types, the operator and the init to the call's terms.
    Monoid(Call& call, const Table& in, const Table& out, const par_op* op, const void* init,
           bool is_exclusive = false);

    // This step takes the place of the call's own.
    void begin(size_t own_size);

    const Call& call() const { return call_; }
    const RowLayout& layout() const { return layout_; }
    const par_op* op() const { return op_; }
    // It is null if there is none.
    const std::byte* init() const { return init_.size() != 0 ? init_.data() : nullptr; }

    bool has_builtins() const { return builtins_[0] != 0; }
    // Gives PAR_OP_SUM or PAR_OP_PRODUCT for such a column of floats, and else 0.
    int32_t rounding_builtin(size_t column) const;
    // Whether the results depend on the order. Those of most built-ins do not.
    bool keeps_order() const { return keeps_order_; }
    // This is as in par_fold_info.
    size_t leaf_size() const { return leaf_size_; }
    bool is_callback() const { return leaf_size_ != 1; }
    // Gives the size of the largest block that could start here, or 0 if no size is too large. Inside a leaf,
    // that is the rest of the leaf.
    uint64_t room_at(uint64_t position) const;
    // Finding the whole array's size takes a step, which only a callback needs. For others this is SIZE_MAX.
    size_t most_elements() const { return most_elements_; }

    // Converts the caller's elements to the accumulators.
    Table accumulators_of(const Table& in) const;
    // `result` may be either operand.
    void combine(const std::byte* left, const std::byte* right, std::byte* result) const;
    // `result` may be one of the rows.
    void reduce(const std::byte* rows, size_t count, std::byte* result) const;

private:
    Monoid(Call& call, const Table& out, const par_op* op, const void* init, const par_fold_info& info);

    const Call& call_;
    RowLayout layout_;
    std::vector<int32_t> builtins_;
    Types bools_;  // It has PAR_BOOL for each output of that type, and 0 for the others.
    Operator own_op_;
    const par_op* op_;
    bool keeps_order_ = false;
    size_t leaf_size_;
    size_t most_elements_ = SIZE_MAX;
    Bytes init_;
    Bytes rows_;  // These are two operands, and a result.
    Table operands_;
    Table result_;
};

}  // namespace libpar::mpi

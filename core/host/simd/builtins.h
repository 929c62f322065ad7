// SIMD kernels that reduce or scan one block with a built-in operator.
#pragma once

#include <cstddef>

#include "expr/tree.h"
#include "host/runtime/instruction_set.h"
#include "par/op.h"

namespace libpar::host {

// The addresses that a scan prefetches from as it runs, at the pace at which it reads and writes.
struct Ahead {
    const std::byte* in;
    const std::byte* out;
};

// A reduce prefetches `ahead` bytes past where it reads, since hardware prefetchers stop at page boundaries.
struct Reducers {
    void (*of_elements)(const std::byte* in, size_t count, std::byte* total, size_t ahead);
    // A fused dot product, which is null except for float sums.
    void (*of_products)(const std::byte* x, const std::byte* y, size_t count, std::byte* total, size_t ahead);
};

// These implement Combiner's functions. The order of operations is the same for every instruction set.
struct BuiltinKernels {
    void reduce(const std::byte* in, size_t count, std::byte* total) const {
        in_rows.of_elements(in, count, total, 0);
    }
    void scan(const std::byte* in, std::byte* out, size_t count, const std::byte* carry) const {
        scan_ahead(in, out, count, carry, nullptr);
    }

    Reducers in_rows;
    void (*scan_ahead)(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                       const Ahead* ahead);
    void (*combine)(const std::byte* left, const std::byte* right, std::byte* result);
    // The rest use the deterministic tree order. They are null where the order cannot change the result.
    Reducers in_tree;
    // The up-sweep stores a block's partial totals in `tree`, of `tree_bytes`, and the down-sweep consumes
    // them.
    void (*build_tree)(const std::byte* in, size_t count, std::byte* tree, std::byte* total, size_t ahead);
    void (*scan_tree)(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                      std::byte* tree, const Ahead* ahead);
    size_t (*tree_bytes)(size_t count);
};

// The API rejects these, so their table entries are empty.
template <expr::Op kOp, class T>
inline constexpr bool kIsBitwiseOnFloats =
    std::is_floating_point_v<T> && kOp >= expr::Op::kBitAnd && kOp <= expr::Op::kBitXor;

// Builds a table of Row<operation>::entry<T>(), indexed by built-in from PAR_OP_SUM on, and then by type.
template <template <expr::Op> class Row>
constexpr auto per_builtin() {
    using expr::Op;
    return std::array{per_type<Row<Op::kAdd>>(),    per_type<Row<Op::kMultiply>>(),
                      per_type<Row<Op::kMin>>(),    per_type<Row<Op::kMax>>(),
                      per_type<Row<Op::kBitAnd>>(), per_type<Row<Op::kBitOr>>(),
                      per_type<Row<Op::kBitXor>>()};
}

const BuiltinKernels& builtin_kernels(InstructionSet instruction_set, int32_t which, par_type type);

}  // namespace libpar::host

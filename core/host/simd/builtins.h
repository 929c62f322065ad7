// SIMD kernels that reduce or scan one block with a built-in operator.
#pragma once

#include <cstddef>
#include <span>

#include "expr/semantics.h"
#include "host/runtime/instruction_set.h"
#include "request/builtins.h"

namespace libpar::host {

// The addresses that a scan prefetches from as it runs, at the pace at which it reads and writes.
struct Ahead {
    const std::byte* in;
    const std::byte* out;
};

// A stack of partial results, of which the last is combined first.
struct Totals {
    const std::byte* data;
    size_t depth;
};

enum class Stores : uint8_t { kCached, kNonTemporal };

// A chunk that was scanned alone. Finishing it sets out[j] = totals[0] OP (totals[1] OP (... OP in[j])).
struct UnfinishedScan {
    Totals totals;
    const std::byte* in;
    std::byte* out;  // This may be `in`.
    size_t count;
    Stores stores;
};

// Segment k is from bounds[k] to bounds[k + 1], and the elements that are passed start at bounds[0].
using SegmentBounds = std::span<const uint64_t>;

// These implement Combiner's functions, on 1 element to a chunk. All instruction sets give the same results.
struct BuiltinKernels {
    void reduce(const std::byte* in, size_t count, std::byte* total) const {
        reduce_ahead(in, count, total, 0);
    }
    void scan(const std::byte* in, std::byte* out, size_t count, const std::byte* init) const {
        scan_ahead(in, out, count, init, nullptr);
    }

    // It prefetches `ahead` bytes past where it reads, since hardware prefetchers stop at page boundaries.
    void (*reduce_ahead)(const std::byte* in, size_t count, std::byte* total, size_t ahead);
    void (*scan_ahead)(const std::byte* in, std::byte* out, size_t count, const std::byte* init,
                       const Ahead* ahead);
    void (*combine)(const std::byte* left, const std::byte* right, std::byte* result);
    const void* neutral;  // For a float sum it is -0, which changes no operand.

    // The rest are null unless the built-in rounds.

    // Scans a chunk, which may be empty, without an init, and meanwhile finishes the `previous` one. `out`
    // may be that one's `in`, or an element past it. It prefetches `ahead` bytes past where it reads.
    void (*scan_and_finish)(const std::byte* in, std::byte* out, size_t count, size_t ahead,
                            const UnfinishedScan& previous) = nullptr;
    // These are as BuiltinBatches' functions.
    void (*reduce_segments)(SegmentBounds bounds, const std::byte* in, const std::byte* init,
                            const std::byte* empty, std::byte* totals) = nullptr;
    void (*scan_segments)(SegmentBounds bounds, const std::byte* in, const std::byte* init,
                          std::byte* out) = nullptr;
    // A fused dot product, which only the sums have.
    void (*sum_products)(const std::byte* x, const std::byte* y, size_t count, std::byte* total,
                         size_t ahead) = nullptr;
};

// Whether any grouping gives the same result. Of the others, float sums and products have kernels of their
// own, and the API rejects bit operations on floats.
template <expr::Op kOp, class T>
inline constexpr bool kIsExactBuiltin =
    std::is_integral_v<T> || kOp == expr::Op::kMin || kOp == expr::Op::kMax;

template <expr::Op kOp, class T>
inline constexpr T kNeutral = expr::neutral<kOp, T>();

// Builds a table of Row<operation>::entry<T>(), indexed by built-in from PAR_OP_SUM on, and then by type.
template <template <expr::Op> class Row>
constexpr auto per_builtin() {
    using expr::Op;
    return std::array{per_type<Row<Op::kAdd>>(),    per_type<Row<Op::kMultiply>>(),
                      per_type<Row<Op::kMin>>(),    per_type<Row<Op::kMax>>(),
                      per_type<Row<Op::kBitAnd>>(), per_type<Row<Op::kBitOr>>(),
                      per_type<Row<Op::kBitXor>>()};
}

const BuiltinKernels& exact_kernels(InstructionSet instruction_set, int32_t which, par_type type);
const BuiltinKernels& tree_order_kernels(InstructionSet instruction_set, int32_t which, par_type type);

inline const BuiltinKernels& builtin_kernels(InstructionSet instruction_set, int32_t which, par_type type) {
    return (builtin_rounds(which, type) ? tree_order_kernels : exact_kernels)(instruction_set, which, type);
}

}  // namespace libpar::host

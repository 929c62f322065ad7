#pragma once

#include <bit>

#include "host/eval/source_reader.h"
#include "host/fold/pairwise_combiner.h"
#include "host/runtime/host.h"
#include "host/simd/builtins.h"

namespace libpar::host {

// Whether the operator is a built-in whose order shows in the result, and must be the tree's.
inline bool uses_tree_kernels(const Host& host, const Fold& fold) {
    const int32_t builtin = fold.combine.builtin;
    return host.deterministic && (builtin == PAR_OP_SUM || builtin == PAR_OP_PRODUCT) &&
           is_float(fold.out.type());
}

// `output_bytes` are written for each element. A combine runs about three times for each element of a scan.
inline size_t element_cost(const Fold& fold, size_t output_bytes) {
    const size_t cost = element_cost(fold.in) + element_cost(fold.keys) + 3 * element_cost(fold.combine);
    return std::max<size_t>(cost + output_bytes, 1);
}

inline Team team_for_fold(const Host& host, const Fold& fold, size_t output_bytes) {
    return team_for_traffic(host, fold.size(), element_cost(fold, output_bytes));
}

// How a scan or reduce cuts its elements up. It does not depend on threads or backend, and so neither do
// float results.
struct Tiling {
    Tiling(const Host& host, const Fold& fold);

    // This is a power of two.
    size_t blocks_per_chunk() const {
        return size_t{1} << (std::countr_zero(chunk) - std::countr_zero(block));
    }

    size_t element_size;
    size_t block;  // Both are in elements.
    size_t chunk;
};

// Whether one call of a built-in's kernel does a whole scan or reduce. Setting up for more would take a short
// call longer than its work.
inline bool is_one_plain_block(const Fold& fold, const Tiling& tiling) {
    return fold.size() <= tiling.block && fold.combine.builtin != 0 && SourceReader::is_direct(fold.in);
}

// Applies a fold's operator, of any kind, on one thread. Only a built-in is taken to be commutative.
// All elements are packed and have the accumulator's type.
class Combiner {
public:
    Combiner(Arena& arena, const Host& host, const Fold& fold, const Tiling& tiling);

    // Whether any grouping of the operands gives the same bits.
    static bool is_exact(const Fold& fold);

    // Whether it keeps the tree order of docs/algorithms.md, as the devices do.
    bool has_tree_order() const { return has_tree_order_; }

    // `count` is from 1 to a block. `total` may be the first element of `in`.
    void reduce_block(const std::byte* in, size_t count, std::byte* total, size_t prefetch_distance = 0);

    // Reduces the blocks of a chunk, and then their totals. read(span) gives a block's elements.
    template <class Read>
    void reduce_chunk(Span chunk, const Read& read, std::byte* total) {
        size_t blocks = 0;
        for (size_t done = 0; done < chunk.count; done += tiling_.block, ++blocks) {
            const Span block{chunk.first + done, std::min(tiling_.block, chunk.count - done)};
            total_block(read(block), block.count, blocks);
        }
        kept_trees_ = trees_ != nullptr ? blocks : 0;
        next_tree_ = 0;
        reduce_block(block_totals_, blocks, total);
    }

    // This does the same for a float dot product.
    void reduce_products(Span chunk, const par_array& x, const par_array& y, std::byte* total);

    // out[j] = carry OP in[0] OP ... OP in[j]. `carry` may be null, and `out` may be `in`.
    // This is not for the tree order. Only a built-in prefetches.
    void scan_block(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                    const Ahead* ahead = nullptr);

    // This is the scan in the tree order. For a whole block it also gives the total, since the last result
    // depends on where the block lies in the tree.
    void scan_tree_block(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                         std::byte* total, const Ahead* ahead = nullptr);

    // `result` may be either operand.
    void combine(const std::byte* left, const std::byte* right, std::byte* result);

private:
    void total_block(const std::byte* in, size_t count, size_t position);
    const Reducers& reducers() const { return has_tree_order_ ? builtin_->in_tree : builtin_->in_rows; }
    std::byte* tree(size_t position) const { return trees_ + position * tree_bytes_; }

    // Folds `in` into running_, which starts from `carry` or else from the first element.
    void fold_by_callback(const std::byte* carry, const std::byte* in, std::byte* out, size_t count);

    Tiling tiling_;
    size_t prefetch_distance_;
    std::byte* block_totals_;
    std::byte* pair_;
    // The operator is exactly one of these three.
    const BuiltinKernels* builtin_ = nullptr;
    std::optional<PairwiseCombiner> expression_;
    const CombineCallback* callback_;
    std::byte* running_ = nullptr;
    bool has_tree_order_ = false;
    // In a scan, reduce_chunk keeps a built-in's trees for the calls of scan_tree_block that follow it.
    std::byte* trees_ = nullptr;
    size_t tree_bytes_ = 0;
    size_t kept_trees_ = 0;
    size_t next_tree_ = 0;
};

}  // namespace libpar::host

#pragma once

#include <bit>

#include "host/eval/source_reader.h"
#include "host/fold/pairwise_combiner.h"
#include "host/runtime/host.h"
#include "host/simd/builtins.h"

namespace libpar::host {

// `output_bytes` are written for each element. A combine runs about three times for each element of a scan.
inline size_t element_cost(const Fold& fold, size_t output_bytes) {
    const size_t cost = element_cost(fold.in) + element_cost(fold.keys) + 3 * element_cost(fold.combine);
    return std::max<size_t>(cost + output_bytes, 1);
}

inline Team team_for_fold(const Host& host, const Fold& fold, size_t output_bytes) {
    return team_for_traffic(host, fold.size(), element_cost(fold, output_bytes));
}

// How a scan or reduce cuts its elements up. It does not depend on threads or backend, and so neither do a
// callback's results.
struct Tiling {
    explicit Tiling(const Fold& fold);
    explicit Tiling(par_type type);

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
inline bool is_one_plain_chunk(const Fold& fold, const Tiling& tiling) {
    return fold.size() <= tiling.chunk && fold.combine.builtin != 0 && SourceReader::is_direct(fold.in);
}

// How far past its reads a built-in prefetches, in bytes.
size_t prefetch_distance_for(const Fold& fold);

// Applies a fold's operator, of any kind, on one thread. Only a built-in is taken to be commutative.
// All elements are packed and have the accumulator's type.
class Combiner {
public:
    Combiner(Arena& arena, const Host& host, const Fold& fold, const Tiling& tiling);

    // `count` is from 1 to a block. `total` may be the first element of `in`.
    void reduce_block(const std::byte* in, size_t count, std::byte* total);

    // Reduces the blocks of a chunk, and then their totals. read(span) gives a block's elements.
    template <class Read>
    void reduce_blocks(Span chunk, const Read& read, std::byte* total) {
        size_t blocks = 0;
        for (size_t done = 0; done < chunk.count; done += tiling_.block, ++blocks) {
            const Span block{chunk.first + done, std::min(tiling_.block, chunk.count - done)};
            reduce_block(read(block), block.count, block_totals_ + blocks * tiling_.element_size);
        }
        reduce_block(block_totals_, blocks, total);
    }

    // This gives the same for a chunk that is all in memory.
    void reduce_chunk(const std::byte* in, size_t count, std::byte* total);

    // This is a float dot product.
    void reduce_products(Span chunk, const par_array& x, const par_array& y, std::byte* total) const;

    // out[j] = carry OP in[0] OP ... OP in[j], with an exact built-in or a callback. `carry` may be null, and
    // `out` may be `in`. Only a built-in prefetches.
    void scan_block(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                    const Ahead* ahead = nullptr);

    // This is the scan with an expression. For a whole block it also gives the total, since the last result
    // depends on where the block lies in the tree.
    void scan_expression_block(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                               std::byte* total) {
        expression_->scan(in, out, count, carry, total);
    }

    // `result` may be either operand.
    void combine(const std::byte* left, const std::byte* right, std::byte* result);

    // This is null unless the operator is a built-in.
    const BuiltinKernels* builtin() const { return builtin_; }

private:
    // Folds `in` into running_, which starts from `carry` or else from the first element.
    void fold_by_callback(const std::byte* carry, const std::byte* in, std::byte* out, size_t count);

    Tiling tiling_;
    size_t prefetch_distance_;
    bool reads_in_place_;
    std::byte* block_totals_;
    std::byte* pair_;
    // The operator is exactly one of these three.
    const BuiltinKernels* builtin_ = nullptr;
    std::optional<PairwiseCombiner> expression_;
    const CombineCallback* callback_;
    std::byte* running_ = nullptr;
};

}  // namespace libpar::host

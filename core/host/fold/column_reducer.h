// Reduces each of a map's results with a built-in, a block at a time while it is in L1. Blocks and chunks are
// nodes of the pairwise tree, so a column gives what it would alone.
#pragma once

#include "host/fold/fused_reducer.h"

namespace libpar::host {

// One thread's state.
class ColumnReducer {
public:
    // `totals` has a tuple for each chunk, and the size of those is a power of two.
    ColumnReducer(Arena& arena, InstructionSet instruction_set, const Source& in,
                  std::span<const int32_t> builtins, size_t chunk, const par_array& totals)
        : in_(in),
          chunk_(chunk),
          totals_(totals),
          evaluator_(arena, in.map, instruction_set),
          fused_(arena, instruction_set, in, builtins),
          columns_(arena.take<Column>(builtins.size()), builtins.size()) {
        for (size_t k = 0; k < columns_.size(); ++k) {
            const par_type type = in.column_type(k);
            const Column column{&builtin_kernels(instruction_set, builtins[k], type), size_of(type),
                                arena.take(divide_up(chunk, evaluator_.block_size()) * size_of(type))};
            if (!arena.measuring()) columns_[k] = column;
        }
    }

    void reduce(size_t chunk) {
        if (!fused_.reduce(evaluator_, piece(in_.size, chunk_, chunk)))
            return reduce(chunk, [](const auto&... /*block*/) {});
        for (size_t k = 0; k < columns_.size(); ++k)
            std::memcpy(total_of(chunk, k), fused_.total(k), columns_[k].size);
    }

    // Calls on_block(k, elements, values, total) for each block of each column k.
    template <class OnBlock>
    void reduce(size_t chunk, const OnBlock& on_block) {
        size_t blocks = 0;
        evaluator_.for_each_block(in_.columns, piece(in_.size, chunk_, chunk), [&](Span block) {
            for (size_t k = 0; k < columns_.size(); ++k) {
                std::byte* const total = columns_[k].block_totals + blocks * columns_[k].size;
                const std::byte* const values = evaluator_.result(k);
                columns_[k].kernels->reduce(values, block.count, total);
                on_block(k, block, values, total);
            }
            ++blocks;
        });
        for (size_t k = 0; const Column& column : columns_)
            column.kernels->reduce(column.block_totals, blocks, total_of(chunk, k++));
    }

    int64_t fault() const { return evaluator_.fault(); }

private:
    struct Column {
        const BuiltinKernels* kernels;
        size_t size;
        std::byte* block_totals;
    };

    std::byte* total_of(size_t chunk, size_t k) const {
        return element(in_.map.code->layout.column(totals_, k), chunk);
    }

    const Source& in_;
    size_t chunk_;
    const par_array& totals_;
    Evaluator evaluator_;
    FusedReducer fused_;
    std::span<Column> columns_;
};

}  // namespace libpar::host

// A reduce of tuples with a built-in for each column, in one pass. Each block of the map's results is reduced
// while it is in L1. Blocks and chunks are nodes of the pairwise tree, so a column gives what it would alone.
#include "host/eval/source_reader.h"
#include "host/fold/fold.h"
#include "host/runtime/scratch_array.h"
#include "host/runtime/workers.h"
#include "host/simd/builtins.h"

namespace libpar::host {
namespace {

class ColumnReducer {
public:
    ColumnReducer(Arena& arena, const Host& host, const Fold& fold, const par_array& chunk_totals)
        : fold_(fold),
          chunk_totals_(chunk_totals),
          evaluator_(arena, fold.in.map, host.instruction_set),
          columns_(arena.take<Column>(fold.in.width()), fold.in.width()) {
        for (size_t k = 0; k < columns_.size(); ++k) {
            const par_type type = fold.in.column_type(k);
            const Column column{&builtin_kernels(host.instruction_set, fold.column_builtins[k], type),
                                size_of(type),
                                arena.take(kItemElements / evaluator_.block_size() * size_of(type))};
            if (!arena.measuring()) columns_[k] = column;
        }
    }

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            size_t blocks = 0;
            evaluator_.for_each_block(
                fold_.in.columns, piece(fold_.size(), kItemElements, *item), [&](Span block) {
                    for (size_t k = 0; const Column& column : columns_)
                        column.kernels->reduce(evaluator_.result(k++), block.count,
                                               column.block_totals + blocks * column.size);
                    ++blocks;
                });
            for (size_t k = 0; const Column& column : columns_) {
                column.kernels->reduce(column.block_totals, blocks,
                                       element(fold_.in.map.code->layout.column(chunk_totals_, k++), *item));
            }
        }
    }

private:
    struct Column {
        const BuiltinKernels* kernels;
        size_t size;
        std::byte* block_totals;
    };

    const Fold& fold_;
    const par_array& chunk_totals_;
    Evaluator evaluator_;
    std::span<Column> columns_;
};

}  // namespace

void reduce_columns(const Host& host, const Fold& fold) {
    const TupleLayout& layout = fold.in.map.code->layout;
    const size_t chunks = divide_up(fold.size(), kItemElements);
    const ScratchArray totals(host, chunks, layout.type());
    run_workers<ColumnReducer>(
        host, team_for_traffic(host, fold.size(), element_cost(fold.in) + size_of(layout.type())), chunks,
        host, fold, totals.array());
    for (size_t k = 0; k < layout.width(); ++k) {
        const par_array in = layout.column(totals.array(), k);
        const par_array out = layout.column(fold.out.array(), k);
        reduce(host, {.in = in,
                      .out = out,
                      .combine = {.builtin = fold.column_builtins[k]},
                      .init = layout.member(fold.init, k)});
    }
}

}  // namespace libpar::host

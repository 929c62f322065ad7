// A reduce of tuples with a built-in for each column, in one pass. Each block of the map's results is reduced
// while it is in L1. Blocks and chunks are nodes of the pairwise tree, so a column gives what it would alone.
#include "host/eval/source_reader.h"
#include "host/fold/fold.h"
#include "host/runtime/regions.h"
#include "host/runtime/scratch_array.h"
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

    void reduce(size_t chunk) {
        size_t blocks = 0;
        evaluator_.for_each_block(fold_.in.columns, piece(fold_.size(), kItemElements, chunk),
                                  [&](Span block) {
                                      for (size_t k = 0; const Column& column : columns_)
                                          column.kernels->reduce(evaluator_.result(k++), block.count,
                                                                 column.block_totals + blocks * column.size);
                                      ++blocks;
                                  });
        for (size_t k = 0; const Column& column : columns_) {
            column.kernels->reduce(column.block_totals, blocks,
                                   element(fold_.in.map.code->layout.column(chunk_totals_, k++), chunk));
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
    const Team team = team_for_traffic(host, fold.size(), element_cost(fold.in) + size_of(layout.type()));
    // In a region of its own, what a thread prefetches past one chunk is the next that it reads.
    run_in_scratch(host.scratch, [&](Arena& arena) {
        const Regions regions(arena, team, chunks);
        const WorkerMemory memory(arena, regions.workers(),
                                  measure<ColumnReducer>(host, fold, totals.array()));
        if (arena.measuring()) return;
        regions.share([&](const auto& for_each_chunk, uint32_t worker) {
            Arena own = memory.of(worker);
            ColumnReducer reducer(own, host, fold, totals.array());
            for_each_chunk([&](size_t chunk) { reducer.reduce(chunk); });
        });
    });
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

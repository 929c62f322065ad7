// A reduce of tuples with a built-in for each column, in one pass.
#include "host/eval/source_reader.h"
#include "host/fold/column_reducer.h"
#include "host/fold/fold.h"
#include "host/runtime/scratch_array.h"
#include "host/runtime/workers.h"

namespace libpar::host {

void reduce_columns(const Host& host, const Fold& fold) {
    const TupleLayout& layout = fold.in.map.code->layout;
    const size_t chunks = divide_up(fold.size(), kItemElements);
    const ScratchArray totals(host, chunks, layout.type());
    const Team team = team_for_traffic(host, fold.size(), element_cost(fold.in) + size_of(layout.type()));
    const size_t worker_bytes = measure<ColumnReducer>(host.instruction_set, fold.in, fold.column_builtins,
                                                       kItemElements, totals.array());
    share_in_scratch(host, team, chunks, worker_bytes, [&](Arena& own, WorkQueue& queue) {
        ColumnReducer reducer(own, host.instruction_set, fold.in, fold.column_builtins, kItemElements,
                              totals.array());
        while (const auto chunk = queue.take()) reducer.reduce(*chunk);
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

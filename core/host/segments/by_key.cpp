#include "host/move/batches.h"
#include "host/runtime/scratch_array.h"
#include "host/segments/runs.h"
#include "host/segments/segmented.h"
#include "host/select/compaction.h"

namespace libpar::host {

void run_length_encode(const Host& host, const Fold& fold) {
    const Criterion criterion = Criterion::first_of_run(fold.keys);
    const ScratchArray room =
        sparse_scratch(host, fold.size() + 1, PAR_U64, [&] { return compact(host, {criterion}) + 1; });
    const size_t runs = compact(
        host, {criterion, fold.keys_out ? fold.keys : Source{}, fold.keys_out, room.data<uint64_t>()});
    room.data<uint64_t>()[runs] = fold.size();
    *fold.count = runs;
    if (runs > fold.room()) return;
    team_for_traffic(host, runs, 2 * sizeof(uint64_t))
        .for_each_piece(runs, kItemElements, [&](Span item, uint32_t /*worker*/) {
            for_each_batch(item, [&](Span batch) {
                const uint64_t* starts = room.data<uint64_t>() + batch.first;
                WordBatch lengths;
                std::transform(starts + 1, starts + 1 + batch.count, starts, lengths.begin(), std::minus());
                store_indices(lengths.data(), subarray(fold.out.array(), batch));
            });
        });
}

void fold_by_key(const Host& host, const Fold& fold) {
    const Runs runs(host, fold);
    if (fold.count != nullptr) *fold.count = runs.count();
    if (runs.count() > fold.room()) return;
    if (fold.keys_out) runs.write_keys();
    fold.is_exact() ? fold_runs_in_chunks(host, fold, runs) : fold_runs_as_segments(host, fold, runs);
}

}  // namespace libpar::host

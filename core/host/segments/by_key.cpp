// Except with a built-in, runs of equal keys become offsets, and are then segments.
#include "host/fold/combiner.h"
#include "host/move/batches.h"
#include "host/runtime/scratch_array.h"
#include "host/segments/segmented.h"
#include "host/select/compaction.h"

namespace libpar::host {
namespace {

ScratchArray room_for_runs(const Host& host, const Fold& fold) {
    return sparse_scratch(host, fold.size() + 1, PAR_U64, [&] {
        return compact(host, {{Criterion::Kind::kFirstOfRun, fold.keys}}) + 1;
    });
}

// Gives the runs' offsets, and writes the fold's keys_out and count if it has them.
par_array find_runs(const Host& host, const Fold& fold, const ScratchArray& room) {
    const par_array keys_out = fold.keys_out ? fold.keys_out.array() : par_array{};
    auto* const starts = room.data<uint64_t>();
    const size_t runs =
        compact(host, {{Criterion::Kind::kFirstOfRun, fold.keys}, fold.keys.array(), keys_out, starts});
    starts[runs] = fold.size();
    if (fold.count != nullptr) *fold.count = runs;
    return room.first(runs + 1);
}

}  // namespace

void run_length_encode(const Host& host, const Fold& fold) {
    const ScratchArray room = room_for_runs(host, fold);
    const size_t runs = find_runs(host, fold, room).size - 1;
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
    if (fold.combine.builtin != 0 && !uses_tree_kernels(host, fold))
        return fold_runs_with_builtin(host, fold);
    const ScratchArray room = room_for_runs(host, fold);
    fold_segments(host, fold, find_runs(host, fold, room));
}

}  // namespace libpar::host

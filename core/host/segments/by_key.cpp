// Except with a built-in, runs of equal keys become offsets, and are then segments.
#include "host/fold/combiner.h"
#include "host/move/batches.h"
#include "host/runtime/catalogue.h"
#include "host/runtime/scratch_array.h"
#include "host/segments/builtin_runs.h"
#include "host/segments/segment_folds.h"
#include "host/select/compaction.h"

namespace libpar::host {
namespace {

ScratchArray room_for_runs(const Host& host, const Request& request) {
    return sparse_scratch(host, request.size + 1, PAR_U64, [&] {
        return compact(host, request, {{Criterion::Kind::kFirstOfRun, request.inputs.back()}}) + 1;
    });
}

// Also writes the request's keys_out and count, if it has them.
par_array find_runs(const Host& host, const Request& request, const ScratchArray& room) {
    const par_array& keys = request.inputs.back();
    const par_array keys_out = request.count != nullptr ? request.outputs[1] : par_array{};
    auto* const starts = room.data<uint64_t>();
    const size_t runs =
        compact(host, request, {{Criterion::Kind::kFirstOfRun, keys}, keys, keys_out, starts});
    starts[runs] = request.size;
    if (request.count != nullptr) *request.count = runs;
    return room.first(runs + 1);
}

}  // namespace

void run_length_encode(const Host& host, const Request& request) {
    const ScratchArray room = room_for_runs(host, request);
    const size_t runs = find_runs(host, request, room).size - 1;
    team_for_traffic(host, runs, 2 * sizeof(uint64_t))
        .for_each_piece(runs, kItemElements, [&](Span item, uint32_t /*worker*/) {
            for_each_batch(item, [&](Span batch) {
                const uint64_t* starts = room.data<uint64_t>() + batch.first;
                WordBatch lengths;
                std::transform(starts + 1, starts + 1 + batch.count, starts, lengths.begin(), std::minus());
                store_indices(lengths.data(), subarray(request.outputs[0], batch));
            });
        });
}

void fold_by_key(const Host& host, const Request& request) {
    if (request.combine.builtin != 0 && !uses_tree_kernels(host, request))
        return fold_runs_with_builtin(host, request);
    const ScratchArray room = room_for_runs(host, request);
    fold_segments(host, request, find_runs(host, request, room));
}

}  // namespace libpar::host

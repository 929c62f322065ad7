#include "host/move/batches.h"
#include "host/move/move.h"
#include "support/key_order.h"

namespace libpar::host {
namespace {

// Each of these gives the first fault in a batch. An offset or edge is compared with the one before it.

FaultCode find_bad_index(const DataCheck& check, Span batch) {
    for (size_t j = batch.first; j < batch.end(); ++j) {
        if (index_at(check.array, j) >= check.limit) return fault_at(j);
    }
    return kNoFault;
}

FaultCode find_bad_offset(const DataCheck& check, Span batch) {
    const uint64_t shortest = check.allows_empty_segments ? 0 : 1;
    const uint64_t limit = check.limit;
    WordBatch bounds;
    load_indices(subarray(check.array, batch.first, batch.count + 1), bounds.data());
    // Some term has its top bit set for a bad offset. This vectorises without a 64-bit comparison.
    uint64_t signs = 0;
    for (size_t j = 1; j <= batch.count; ++j)
        signs |= bounds[j] | (limit - bounds[j]) | (bounds[j] - bounds[j - 1] - shortest);
    for (size_t j = 1; static_cast<int64_t>(signs) < 0 && j <= batch.count; ++j) {
        const FaultCode code = fault_at(batch.first + j);
        if (bounds[j] > limit || bounds[j] < bounds[j - 1]) return code;
        if (bounds[j] - bounds[j - 1] < shortest) return code + 1;
    }
    return kNoFault;
}

FaultCode find_bad_edge(const Host& host, const par_array& edges, Span batch) {
    WordBatch ranks;
    load_ranks(host, subarray(edges, batch.first, batch.count + 1), PAR_ASCENDING, ranks.data());
    for (size_t j = 0; j <= batch.count; ++j) {
        if ((is_float(edges.type) && ranks[j] == nan_rank(edges.type)) || (j != 0 && ranks[j] < ranks[j - 1]))
            return fault_at(batch.first + j);
    }
    return kNoFault;
}

}  // namespace

void check_data(const Host& host, const DataCheck& check) {
    using enum DataCheck::Kind;
    if (check.kind == kOffsets && index_at(check.array, 0) > check.limit) throw check.error(0);
    const size_t count = check.kind == kIndices ? check.array.size : check.array.size - 1;
    std::atomic<FaultCode> first = kNoFault;
    team_for_traffic(host, count, sizeof(uint64_t))
        .for_each_piece(count, kItemElements, [&](Span item, uint32_t /*worker*/) {
            FaultCode own = kNoFault;
            for_each_batch(item, [&](Span batch) {
                own = std::min(own, check.kind == kIndices   ? find_bad_index(check, batch)
                                    : check.kind == kOffsets ? find_bad_offset(check, batch)
                                                             : find_bad_edge(host, check.array, batch));
            });
            for (FaultCode known = first; own < known && !first.compare_exchange_weak(known, own);) {
            }
        });
    if (first != kNoFault) throw check.error(first);
}

}  // namespace libpar::host

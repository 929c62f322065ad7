#include <limits>

#include "host/move/batches.h"
#include "host/move/move.h"
#include "support/key_order.h"

namespace libpar::host {
namespace {

// Each of these gives the first fault in a batch. An offset or edge is compared with the one before it.

FaultCode find_bad_index(const DataCheck& check, Span batch) {
    bool is_good = true;
    with_index_type(check.array, [&]<class Index>(Index, auto stride) {
        // The top bit is set for a bad index. This vectorises without an unsigned or 64-bit comparison.
        using Bits = std::make_unsigned_t<Index>;
        using Signed = std::make_signed_t<Index>;
        const auto last =
            static_cast<Bits>(std::min<uint64_t>(check.limit - 1, std::numeric_limits<Signed>::max()));
        const std::byte* const first = element(check.array, batch.first);
        Bits signs = 0;
        for (ptrdiff_t j = 0; j < static_cast<ptrdiff_t>(batch.count); ++j) {
            const auto index = load<Bits>(first + j * stride);
            signs |= index | (last - index);
        }
        is_good = check.limit != 0 && static_cast<Signed>(signs) >= 0;
    });
    for (size_t j = batch.first; !is_good && j < batch.end(); ++j) {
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

// `origin` is the position of the first of `keys` in the check.
FaultCode find_descent(const Host& host, const par_array& keys, par_order order, size_t origin, Span batch) {
    WordBatch ranks;
    load_ranks(host, subarray(keys, batch.first, batch.count + 1), order, ranks.data());
    const std::span loaded(ranks.data(), batch.count + 1);
    const auto found = std::ranges::is_sorted_until(loaded);
    return found != loaded.end() ? fault_at(origin + batch.first + (found - loaded.begin())) : kNoFault;
}

// Throws at the first fault that find(batch) gives for any batch of `count` elements.
template <class Find>
void check_batches(const Host& host, const DataCheck& check, size_t count, const Find& find) {
    std::atomic<FaultCode> first = kNoFault;
    team_for_traffic(host, count, size_of(check.array.type))
        .for_each_piece(count, kItemElements, [&](Span item, uint32_t /*worker*/) {
            FaultCode own = kNoFault;
            for_each_batch(item, [&](Span batch) { own = std::min(own, find(batch)); });
            improve(first, own, std::less());
        });
    if (first != kNoFault) throw check.error(first);
}

void check_order(const Host& host, const DataCheck& check, const par_array& keys, size_t origin) {
    if (keys.size == 0) return;
    check_batches(host, check, keys.size - 1,
                  [&](Span batch) { return find_descent(host, keys, check.order, origin, batch); });
}

}  // namespace

void check_data(const Host& host, const DataCheck& check) {
    const par_array& array = check.array;
    switch (check.kind) {
        case DataCheck::Kind::kIndices:
            return check_batches(host, check, array.size,
                                 [&](Span batch) { return find_bad_index(check, batch); });
        case DataCheck::Kind::kOffsets:
            if (index_at(array, 0) > check.limit) throw check.error(0);
            return check_batches(host, check, array.size - 1,
                                 [&](Span batch) { return find_bad_offset(check, batch); });
        case DataCheck::Kind::kEdges:
            return check_batches(host, check, array.size - 1,
                                 [&](Span batch) { return find_bad_edge(host, array, batch); });
        case DataCheck::Kind::kOrder:
            check_order(host, check, array, 0);
            return check_order(host, check, check.second, array.size);
    }
}

}  // namespace libpar::host

// A sample gives a rank that more than k keys reach, but not many more. Those are picked, and only they are
// sorted.
#include <cmath>

#include "host/move/batches.h"
#include "host/runtime/catalogue.h"
#include "host/runtime/scratch_array.h"
#include "host/select/compaction.h"

namespace libpar::host {
namespace {

uint64_t sample_threshold(const Host& host, const Request& request, size_t k) {
    const par_array& keys = request.inputs[0];
    const KeyKernels& kernels = key_kernels(host.instruction_set, keys.type);
    const ScratchArray sample(host, kTopSamples, PAR_U64);
    auto* const ranks = sample.data<uint64_t>();
    const size_t gap = keys.size / kTopSamples;
    for (size_t j = 0; j < kTopSamples; ++j)
        ranks[j] = kernels.rank(element(keys, sample_position(j, gap)), request.order);
    // With four deviations to spare, too few keys reach it about once in 30,000 inputs.
    const double expected = static_cast<double>(k) / static_cast<double>(gap);
    const size_t position =
        std::min(static_cast<size_t>(expected + 4 * std::sqrt(expected)) + 3, kTopSamples - 1);
    std::nth_element(ranks, ranks + position, ranks + kTopSamples);
    return ranks[position];
}

// Most keys may equal the threshold, so those are taken only from as long a start of the keys as has enough.
// Without `candidates` and `positions` it only counts.
size_t pick_candidates(const Host& host, const Request& request, size_t k, const par_array& candidates,
                       uint64_t* positions) {
    constexpr size_t kGrowth = 8;
    const par_array& keys = request.inputs[0];
    const auto pick = [&](RankRange ranks, size_t searched, size_t first) {
        Request start = request;
        start.size = searched;
        return compact(host, start,
                       {{Criterion::Kind::kWithinRanks, keys, ranks},
                        keys,
                        subarray(candidates, first, keys.size - first),
                        positions != nullptr ? positions + first : nullptr});
    };
    const uint64_t threshold = sample_threshold(host, request, k);
    const size_t better = threshold != 0 ? pick({0, threshold - 1}, keys.size, 0) : 0;
    size_t equal = 0;
    for (size_t searched = 0; better + equal < k && searched < keys.size;) {
        searched = std::min(std::max(searched * kGrowth, k), keys.size);
        equal = pick({threshold, threshold}, searched, better);
    }
    return better + equal;
}

// `positions` are the candidates' in the keys, or null if the candidates are the keys.
void write_first(const Host& host, const Request& request, size_t k, const par_array& candidates,
                 const uint64_t* positions) {
    const ScratchArray order(host, candidates.size, candidates.size <= UINT32_MAX ? PAR_U32 : PAR_U64);
    key_sort(host, {.algorithm = Algorithm::kArgsort,
                    .size = candidates.size,
                    .inputs = {&candidates, 1},
                    .outputs = {&order.array(), 1},
                    .order = request.order});
    const par_array& keys_out = request.outputs[0];
    const par_array& indices_out = request.outputs[1];
    team_for_traffic(host, k, kCacheLineBytes)
        .for_each_piece(k, kBatchElements, [&](Span batch, uint32_t /*worker*/) {
            WordBatch chosen;
            load_indices(subarray(order.array(), batch), chosen.data());
            if (keys_out.type != 0) gather_elements(candidates, chosen.data(), subarray(keys_out, batch));
            if (indices_out.type == 0) return;
            for (size_t j = 0; positions != nullptr && j < batch.count; ++j) chosen[j] = positions[chosen[j]];
            store_indices(chosen.data(), subarray(indices_out, batch));
        });
}

}  // namespace

void top_k(const Host& host, const Request& request) {
    const par_array& keys = request.inputs[0];
    const size_t k = std::max(request.outputs[0].size, request.outputs[1].size);
    if (keys.size >= kTopShare * std::max(k, kTopSamples)) {
        const auto count_candidates = [&] { return pick_candidates(host, request, k, {}, nullptr); };
        const ScratchArray candidates = sparse_scratch(host, keys.size, keys.type, count_candidates);
        const ScratchArray positions = sparse_scratch(host, keys.size, PAR_U64, count_candidates);
        const size_t count =
            pick_candidates(host, request, k, candidates.array(), positions.data<uint64_t>());
        if (count >= k)
            return write_first(host, request, k, candidates.first(count), positions.data<uint64_t>());
    }
    write_first(host, request, k, keys, nullptr);
}

}  // namespace libpar::host

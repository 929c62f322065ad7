// A sample gives a threshold that more than k keys reach, but not many more. Those candidates are compacted,
// and only they are sorted.
#include <cmath>

#include "host/move/batches.h"
#include "host/runtime/scratch_array.h"
#include "host/select/compaction.h"
#include "host/sort/sort.h"

namespace libpar::host {
namespace {

uint64_t sample_threshold(const Host& host, const Sort& sort, size_t k) {
    const par_array& keys = sort.in.array();
    const KeyKernels& kernels = key_kernels(host.instruction_set, keys.type);
    const ScratchArray sample(host, kTopSamples, PAR_U64);
    auto* const ranks = sample.data<uint64_t>();
    const size_t gap = keys.size / kTopSamples;
    for (size_t j = 0; j < kTopSamples; ++j)
        ranks[j] = kernels.rank(element(keys, sample_position(j, gap)), sort.order);
    // With four standard deviations to spare, too few keys reach it about once in 30,000 inputs.
    const double expected = static_cast<double>(k) / static_cast<double>(gap);
    const size_t position =
        std::min(static_cast<size_t>(expected + 4 * std::sqrt(expected)) + 3, kTopSamples - 1);
    std::nth_element(ranks, ranks + position, ranks + kTopSamples);
    return ranks[position];
}

// Most keys may equal the threshold, so those are taken only from a prefix that is just long enough.
// Without `candidates` and `positions` it only counts.
size_t pick_candidates(const Host& host, const Sort& sort, size_t k, const par_array& candidates,
                       uint64_t* positions) {
    constexpr size_t kGrowth = 8;
    const par_array& keys = sort.in.array();
    const auto pick = [&](RankRange ranks, size_t searched, size_t first) {
        const par_array start = subarray(keys, 0, searched);
        const par_array out = subarray(candidates, first, keys.size - first);
        return compact(host, {{Criterion::Kind::kWithinRanks, start, ranks, sort.order},
                              keys,
                              candidates.type != 0 ? out : Sink{},
                              positions != nullptr ? positions + first : nullptr});
    };
    const uint64_t threshold = sample_threshold(host, sort, k);
    const size_t better = threshold != 0 ? pick({0, threshold - 1}, keys.size, 0) : 0;
    size_t equal = 0;
    for (size_t searched = 0; better + equal < k && searched < keys.size;) {
        searched = std::min(std::max(searched * kGrowth, k), keys.size);
        equal = pick({threshold, threshold}, searched, better);
    }
    return better + equal;
}

// `positions` are the candidates' in the keys, or null if the candidates are the keys.
void write_first(const Host& host, const Sort& sort, size_t k, const par_array& candidates,
                 const uint64_t* positions) {
    const ScratchArray order(host, candidates.size, candidates.size <= UINT32_MAX ? PAR_U32 : PAR_U64);
    key_sort(host, {.in = candidates, .indices = order.array(), .order = sort.order});
    team_for_traffic(host, k, kCacheLineBytes)
        .for_each_piece(k, kBatchElements, [&](Span batch, uint32_t /*worker*/) {
            WordBatch chosen;
            load_indices(subarray(order.array(), batch), chosen.data());
            if (sort.keys) gather_elements(candidates, chosen.data(), subarray(sort.keys.array(), batch));
            if (!sort.indices) return;
            for (size_t j = 0; positions != nullptr && j < batch.count; ++j) chosen[j] = positions[chosen[j]];
            store_indices(chosen.data(), subarray(sort.indices.array(), batch));
        });
}

}  // namespace

void top_k(const Host& host, const Sort& sort) {
    const par_array& keys = sort.in.array();
    const size_t k = sort.limit();
    if (keys.size >= kTopShare * std::max(k, kTopSamples)) {
        const auto count_candidates = [&] { return pick_candidates(host, sort, k, {}, nullptr); };
        const ScratchArray candidates = sparse_scratch(host, keys.size, keys.type, count_candidates);
        const ScratchArray positions = sparse_scratch(host, keys.size, PAR_U64, count_candidates);
        const size_t count = pick_candidates(host, sort, k, candidates.array(), positions.data<uint64_t>());
        if (count >= k)
            return write_first(host, sort, k, candidates.first(count), positions.data<uint64_t>());
    }
    write_first(host, sort, k, keys, nullptr);
}

}  // namespace libpar::host

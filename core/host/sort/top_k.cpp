// A threshold is found that at least k keys reach, but not many more. Those candidates are compacted, and
// only they are sorted.
#include <bit>
#include <cmath>

#include "host/move/batches.h"
#include "host/runtime/scratch_array.h"
#include "host/select/compaction.h"
#include "host/simd/quicksort.h"
#include "host/sort/sort.h"

namespace libpar::host {
namespace {

uint64_t sample_threshold(const Host& host, const Sort& sort, size_t k) {
    const par_array& keys = sort.in.array();
    const KeyKernels& kernels = key_kernels(host.instruction_set, keys.type);
    const size_t samples = std::min(kTopSamples, keys.size / kTopShare);
    const ScratchArray sample(host, samples, PAR_U64);
    auto* const ranks = sample.data<uint64_t>();
    const size_t gap = keys.size / samples;
    for (size_t j = 0; j < samples; ++j)
        ranks[j] = kernels.rank(element(keys, sample_position(j, gap)), sort.order);
    // With four standard deviations to spare, too few keys reach it about once in 30,000 inputs.
    const double expected = static_cast<double>(k) / static_cast<double>(gap);
    const size_t position =
        std::min(static_cast<size_t>(expected + 4 * std::sqrt(expected)) + 3, samples - 1);
    std::nth_element(ranks, ranks + position, ranks + samples);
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

// Longer blocks are fewer to choose from, and more to search. It gives 0 if even the shortest would not pay.
size_t block_length_for(size_t size, size_t k) {
    constexpr size_t kCostOfChoosing = 64;  // A block takes as long to rank as this many keys do to search.
    const auto balanced = std::bit_ceil(static_cast<size_t>(std::sqrt(kCostOfChoosing * (size / k))));
    const size_t length = std::min({balanced, kBatchElements, std::bit_floor(size / (kTopShare * k))});
    return k <= kMostTopBlocks && length >= kMarksPerWord ? length : 0;
}

void find_best_of_blocks(const Host& host, const Sort& sort, size_t length, uint64_t* best) {
    const par_array& keys = sort.in.array();
    const KeyKernels& kernels = key_kernels(host.instruction_set, keys.type);
    team_for_traffic(host, keys.size, size_of(keys.type))
        .for_each_piece(keys.size, kItemElements, [&](Span item, uint32_t /*worker*/) {
            for_each_batch(item, [&](Span batch) {
                WordBatch buffer;
                kernels.lowest_of_blocks(
                    {packed_elements(subarray(keys, batch), buffer.data()), batch.count, sort.order}, length,
                    best + batch.first / length);
            });
        });
}

// The first k keys all lie in the k blocks whose best keys come first, and the worst of those is the
// threshold. So one pass does nearly all the work, whatever the order of the keys.
void top_k_by_blocks(const Host& host, const Sort& sort, size_t k, size_t length) {
    const par_array& keys = sort.in.array();
    const ScratchArray best(host, divide_up(keys.size, length), PAR_U64);
    const ScratchArray blocks(host, k, PAR_U64);
    const ScratchArray positions(host, k * length, PAR_U64);
    find_best_of_blocks(host, sort, length, best.data<uint64_t>());
    top_k(host, {.in = best.array(), .indices = blocks.array()});
    const uint64_t threshold = best.data<uint64_t>()[blocks.data<uint64_t>()[k - 1]];
    quicksort(host.instruction_set, blocks.data<uint64_t>(), k);

    const KeyKernels& kernels = key_kernels(host.instruction_set, keys.type);
    uint64_t* end = positions.data<uint64_t>();
    for (const uint64_t index : std::span(blocks.data<uint64_t>(), k)) {
        const Span block = piece(keys.size, length, index);
        WordBatch buffer;
        std::array<int32_t, kBatchElements> flags;
        std::array<uint64_t, kBatchElements / kMarksPerWord> marks{};
        kernels.flag_within({packed_elements(subarray(keys, block), buffer.data()), block.count, sort.order},
                            {0, threshold}, flags.data());
        std::fill(flags.begin() + block.count, flags.begin() + length, 0);
        mask_kernels(host.instruction_set).pack(flags.data(), length / kMarksPerWord, marks.data());
        for_each_marked(marks.data(), block.count, [&](size_t j) { *end++ = block.first + j; });
    }
    const ScratchArray candidates(host, end - positions.data<uint64_t>(), keys.type);
    gather_elements(keys, positions.data<uint64_t>(), candidates.array());
    write_first(host, sort, k, candidates.array(), positions.data<uint64_t>());
}

}  // namespace

void top_k(const Host& host, const Sort& sort) {
    constexpr size_t kFewestSampledKeys = 2048;
    const par_array& keys = sort.in.array();
    const size_t k = sort.limit();
    if (const size_t length = block_length_for(keys.size, k); length != 0)
        return top_k_by_blocks(host, sort, k, length);
    if (keys.size >= std::max(kTopShare * k, kFewestSampledKeys)) {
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

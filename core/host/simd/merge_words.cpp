#include "host/simd/merge_words.h"

#include <algorithm>
#include <array>

#include "host/simd/dispatch.h"
#include "support/arrays.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/merge_words.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A step waits for the count of the step before it, so several chains of steps run side by side.
constexpr size_t kChains = 4;
constexpr size_t kFewestLanes = 4;

// Sorts lanes that rise and then fall.
template <size_t kDistance, class D>
HWY_INLINE hn::Vec<D> sort_bitonic(D d, hn::Vec<D> words) {
    if constexpr (kDistance == 0) {
        return words;
    } else {
        const auto lanes = hn::Iota(d, 0);
        const auto distance = hn::Set(d, kDistance);
        const auto partners = hn::TableLookupLanes(words, hn::IndicesFromVec(d, hn::Xor(lanes, distance)));
        return sort_bitonic<kDistance / 2>(
            d,
            hn::IfThenElse(hn::TestBit(lanes, distance), hn::Max(words, partners), hn::Min(words, partners)));
    }
}

// Gives how many of the merge's first `count` words are a's.
template <class Word>
size_t find_split(const Word* a, size_t a_count, const Word* b, size_t b_count, size_t count) {
    if (count >= a_count + b_count) return a_count;
    size_t low = count - std::min(count, b_count);
    for (size_t length = std::min(count, a_count) - low; length != 0; length /= 2) {
        const size_t middle = low + (length - 1) / 2;
        low += static_cast<size_t>(a[middle] <= b[count - middle - 1]) * ((length + 1) / 2);
    }
    return low;
}

// The lesser of each of a's next words and of b's in reverse are the merge's next, as a bitonic sequence.
template <class Word>
void merge(const WordMerge& job) {
    const hn::ScalableTag<Word> d;
    constexpr size_t kLanes = hn::MaxLanes(d);
    static_assert((kChains + 1) * kLanes <= kMergePadding);
    const auto* const a = reinterpret_cast<const Word*>(job.a);
    const auto* const b = reinterpret_cast<const Word*>(job.b);
    auto* const out = reinterpret_cast<Word*>(job.out);
    const size_t a_count = job.a_count;
    const size_t steps = divide_up(a_count + job.b_count, kChains * kLanes);
    std::array<size_t, kChains> next_a{};
    for (size_t chain = 1; chain < kChains; ++chain)
        next_a[chain] = find_split(a, a_count, b, job.b_count, chain * steps * kLanes);
    const size_t lines_in_step = divide_up(job.wanted_lines.size(), steps);
    for (size_t step = 0; step < steps; ++step) {
        for (size_t line = step * lines_in_step;
             line < std::min((step + 1) * lines_in_step, job.wanted_lines.size()); ++line)
            __builtin_prefetch(job.wanted_lines[line]);
#pragma GCC unroll 4
        for (size_t chain = 0; chain < kChains; ++chain) {
            const size_t place = (chain * steps + step) * kLanes;
            const auto from_a = hn::LoadU(d, a + next_a[chain]);
            const auto from_b = hn::Reverse(d, hn::LoadU(d, b + place - next_a[chain]));
            const auto takes_b = hn::Lt(from_b, from_a);
            // The padding may be taken for a real word of all ones in b.
            next_a[chain] = std::min(next_a[chain] + kLanes - hn::CountTrue(d, takes_b), a_count);
            hn::StoreU(sort_bitonic<kLanes / 2>(d, hn::IfThenElse(takes_b, from_b, from_a)), d, out + place);
        }
    }
}

template <class Word>
constexpr MergeWords merger() {
    if constexpr (hn::MaxLanes(hn::ScalableTag<Word>()) >= kFewestLanes) {
        return &merge<Word>;
    } else {
        return nullptr;
    }
}

constexpr std::array kMergers{merger<uint32_t>(), merger<uint64_t>()};

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

MergeWords word_merger(InstructionSet instruction_set, size_t word_bytes) {
    static constexpr auto kTables = LIBPAR_PER_INSTRUCTION_SET(kMergers);
    return (*kTables[instruction_set])[word_bytes == sizeof(uint64_t) ? 1 : 0];
}

}  // namespace libpar::host
#endif

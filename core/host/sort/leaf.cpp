#include "host/sort/leaf.h"

#include <bit>
#include <limits>

#include "host/runtime/memory_tuning.h"
#include "host/simd/quicksort.h"
#include "host/simd/streaming.h"

namespace libpar::host {
namespace {

unsigned bits_in(uint64_t value) { return static_cast<unsigned>(std::bit_width(value)); }

bool has_wide_words(const SortJob& job) {
    return job.has_values() || job.keys.element_size == sizeof(uint64_t);
}

// The floats that share a rank with other bits, in their first order.
template <class Bits>
class ZerosAndNans {
public:
    ZerosAndNans(Keys keys, std::byte* storage)
        : zeros_(reinterpret_cast<Bits*>(storage)), end_(zeros_ + keys.count) {
        using Float = std::conditional_t<sizeof(Bits) == sizeof(float), float, double>;
        constexpr Bits kInfinity = std::bit_cast<Bits>(std::numeric_limits<Float>::infinity());
        for (const Bits bits : std::span(reinterpret_cast<const Bits*>(keys.data), keys.count)) {
            const Bits magnitude = bits << 1 >> 1;
            if (magnitude == 0) zeros_[zero_count_++] = bits;
            if (magnitude > kInfinity) *(end_ - ++nan_count_) = bits;
        }
    }

    void put_back(Bits* sorted, size_t first_zero) const {
        std::copy_n(zeros_, zero_count_, sorted + first_zero);
        std::reverse_copy(end_ - nan_count_, end_, sorted + (end_ - zeros_) - nan_count_);
    }

private:
    Bits* zeros_;
    Bits* end_;  // the NaNs are kept from here backwards
    size_t zero_count_ = 0;
    size_t nan_count_ = 0;
};

}  // namespace

LeafSorter::LeafSorter(Arena& arena, const SortJob& job)
    : job_(job),
      streams_(job.outgrows_cache() && streaming_pays(job.host)),
      sorter_(arena, std::min(job.size, kLargestLeaf),
              has_wide_words(job) ? sizeof(uint64_t) : sizeof(uint32_t), job.host.instruction_set) {}

void LeafSorter::sort(Side side, Span range, Span next) const {
    if (range.count == 0) return;
    const RankRange ranks = job_.kernels.range(job_.keys_in(side, range));
    if (ranks.low == ranks.high) return job_.move_home(side, range);
    const Upcoming memory = upcoming(side, range, next);
    if (job_.has_values()) return sort_pairs(side, range, ranks, memory);
    if (has_wide_words(job_)) return sort_keys<uint64_t>(side, range, ranks, memory);
    sort_keys<uint32_t>(side, range, ranks, memory);
}

Upcoming LeafSorter::upcoming(Side side, Span range, Span next) const {
    if (!job_.outgrows_cache() || next.count + range.count > kLargestPrefetchedLeaves) return {};
    const auto bytes = [](const Column& column, Side of, Span part) {
        return std::span<const std::byte>(column.at(of, part.first), part.count * column.element_size);
    };
    Upcoming memory{bytes(job_.keys, side, next)};
    if (job_.has_values()) memory[1] = bytes(job_.values, side, range);
    if (streams_ || side != Side::kSpare) return memory;
    if (!job_.is_argsort) memory[2] = bytes(job_.keys, Side::kHome, range);
    if (job_.has_values()) memory[3] = bytes(job_.values, Side::kHome, range);
    return memory;
}

template <class Word>
void LeafSorter::sort_keys(Side side, Span range, RankRange ranks, const Upcoming& upcoming) const {
    const Keys keys = job_.keys_in(side, range);
    auto* words = sorter_.words<Word>();
    const bool lossy = job_.kernels.encode(keys, ranks.low, words);
    sorter_.sort<Word>(range.count, {ranks.high - ranks.low, 0}, upcoming);

    std::byte* home = job_.keys.at(Side::kHome, range.first);
    if (lossy) {
        const ZerosAndNans<Word> kept(keys, sorter_.spare());
        const uint64_t zero =
            std::max(job_.kernels.rank(std::array<std::byte, sizeof(Word)>{}.data(), job_.order), ranks.low);
        job_.kernels.decode(words, range.count, ranks.low, job_.order, home);
        kept.put_back(reinterpret_cast<Word*>(home),
                      std::lower_bound(words, words + range.count, zero - ranks.low) - words);
    } else if (streams_) {
        job_.kernels.decode(words, range.count, ranks.low, job_.order, sorter_.spare());
        stream_bytes(job_.host.instruction_set, home, sorter_.spare(), range.count * job_.keys.element_size);
        finish_streaming();
    } else {
        job_.kernels.decode(words, range.count, ranks.low, job_.order, home);
    }
}

// Sorts words that hold a key's rank above its index, then fetches each column by those indices. So
// one sort serves every type of value, and it is stable however the words are sorted.
void LeafSorter::sort_pairs(Side side, Span range, RankRange ranks, const Upcoming& upcoming) const {
    const Keys keys = job_.keys_in(side, range);
    const unsigned index_bits = bits_in(range.count - 1);
    const unsigned rank_bits = bits_in(ranks.high - ranks.low);
    const unsigned dropped_bits = std::max(rank_bits + index_bits, 64U) - 64;
    const Binning binning{ranks, dropped_bits};
    auto* words = sorter_.words<uint64_t>();
    job_.kernels.tag(keys, binning, index_bits, words);
    sorter_.sort<uint64_t>(range.count, {binning.bin_count() - 1, index_bits}, upcoming);
    if (dropped_bits != 0) settle_ties(keys, binning, index_bits);

    if (!job_.is_argsort) gather_home(job_.keys, side, range, index_bits);
    gather_home(job_.values, side, range, index_bits);
}

// Sorts each run of words that tie on the bits that had room by the bits that had none.
void LeafSorter::settle_ties(Keys keys, Binning binning, unsigned index_bits) const {
    auto* const words = sorter_.words<uint64_t>();
    uint64_t* const end = words + keys.count;
    const uint64_t index_mask = (uint64_t{1} << index_bits) - 1;
    const uint64_t dropped_mask = (uint64_t{1} << binning.shift) - 1;
    const auto tie = [=](uint64_t a, uint64_t b) { return (a ^ b) <= index_mask; };
    for (uint64_t* run = std::adjacent_find(words, end, tie); run != end;) {
        uint64_t* const run_end =
            std::find_if_not(run, end, [&, first = *run](uint64_t word) { return tie(first, word); });
        for (uint64_t* word = run; word != run_end; ++word) {
            const uint64_t index = *word & index_mask;
            const uint64_t rank = job_.kernels.rank(keys.data + index * job_.keys.element_size, keys.order);
            *word = ((rank - binning.range.low) & dropped_mask) << index_bits | index;
        }
        if (!std::is_sorted(run, run_end)) quicksort(job_.host.instruction_set, run, run_end - run);
        run = std::adjacent_find(run_end, end, tie);
    }
}

void LeafSorter::gather_home(const Column& column, Side side, Span range, unsigned index_bits) const {
    const auto* words = sorter_.words<uint64_t>();
    const uint64_t index_mask = (uint64_t{1} << index_bits) - 1;
    std::byte* home = column.at(Side::kHome, range.first);
    if (job_.makes_values(side)) {
        return job_.write_positions(home, range.count,
                                    [=](size_t j) { return range.first + (words[j] & index_mask); });
    }
    const size_t bytes = range.count * column.element_size;
    std::byte* from = column.at(Side::kSpare, range.first);
    if (side != Side::kSpare) std::memcpy(from, home, bytes);

    const bool streams = streams_ && side == Side::kSpare && column.element_size <= sizeof(uint64_t);
    std::byte* to = streams ? sorter_.spare() : home;
    with_element_size(column.element_size, [=](auto size) {
#pragma GCC unroll 4
        for (size_t j = 0; j < range.count; ++j)
            std::memcpy(to + j * size, from + (words[j] & index_mask) * size, size);
    });
    if (!streams) return;
    stream_bytes(job_.host.instruction_set, home, to, bytes);
    finish_streaming();
}

}  // namespace libpar::host

#include "host/sort/leaf_sort.h"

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

constexpr size_t kUnpackedChunk = kChunkBytes / sizeof(uint64_t);

// Saves the zeros and NaNs in input order, since their bits cannot be recovered from their ranks.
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
              has_wide_words(job) ? sizeof(uint64_t) : sizeof(uint32_t), job.host.instruction_set),
      unpacking_memory_(arena.take(job.unpacking != nullptr
                                       ? measure<TransformWorker>(job.host, *job.unpacking, kUnpackedChunk)
                                       : 0)) {}

void LeafSorter::finish(SortBuffer buffer, Span range) const {
    if (job_.unpacking == nullptr) return job_.move_to_output(buffer, range);
    unpack(job_.keys.at(buffer, range.first), range);
}

void LeafSorter::unpack(const std::byte* keys, Span range) const {
    const par_array sorted = packed_array(keys, range.count, job_.key_type);
    Map map = *job_.unpacking;
    map.in.columns = {&sorted, 1};
    map.in.size = range.count;
    Arena arena(unpacking_memory_);
    TransformWorker worker(arena, job_.host, map, kUnpackedChunk);
    for (size_t done = 0; done < range.count; done += kUnpackedChunk)
        worker.transform(done, {range.first + done, std::min(kUnpackedChunk, range.count - done)});
}

void LeafSorter::sort(SortBuffer buffer, Span range, Span next) const {
    if (range.count == 0) return;
    const RankRange ranks = job_.kernels.range(job_.keys_in(buffer, range));
    if (ranks.low == ranks.high) return finish(buffer, range);
    const PrefetchRanges memory = upcoming(buffer, range, next);
    if (job_.has_values()) return sort_pairs(buffer, range, ranks, memory);
    if (has_wide_words(job_)) return sort_keys<uint64_t>(buffer, range, ranks, memory);
    sort_keys<uint32_t>(buffer, range, ranks, memory);
}

PrefetchRanges LeafSorter::upcoming(SortBuffer buffer, Span range, Span next) const {
    if (!job_.outgrows_cache() || next.count + range.count > kLargestPrefetchedLeaves) return {};
    const auto bytes = [](const Column& column, SortBuffer of, Span part) {
        return std::span<const std::byte>(column.at(of, part.first), part.count * column.element_size);
    };
    PrefetchRanges memory{bytes(job_.keys, buffer, next)};
    if (job_.has_values()) memory[1] = bytes(job_.values, buffer, range);
    if (streams_ || buffer != SortBuffer::kScratch || job_.unpacking != nullptr) return memory;
    if (!job_.is_argsort) memory[2] = bytes(job_.keys, SortBuffer::kOutput, range);
    if (job_.has_values()) memory[3] = bytes(job_.values, SortBuffer::kOutput, range);
    return memory;
}

template <class Word>
void LeafSorter::sort_keys(SortBuffer buffer, Span range, RankRange ranks,
                           const PrefetchRanges& upcoming) const {
    const Keys keys = job_.keys_in(buffer, range);
    auto* words = sorter_.words<Word>();
    const bool lossy = job_.kernels.encode(keys, ranks.low, words);
    sorter_.sort<Word>(range.count, {ranks.high - ranks.low, 0}, upcoming);

    std::byte* output = job_.keys.at(SortBuffer::kOutput, range.first);
    if (job_.unpacking != nullptr) {
        job_.kernels.decode(words, range.count, ranks.low, job_.order, sorter_.workspace());
        unpack(sorter_.workspace(), range);
    } else if (lossy) {
        const ZerosAndNans<Word> kept(keys, sorter_.workspace());
        const uint64_t zero =
            std::max(job_.kernels.rank(std::array<std::byte, sizeof(Word)>{}.data(), job_.order), ranks.low);
        job_.kernels.decode(words, range.count, ranks.low, job_.order, output);
        kept.put_back(reinterpret_cast<Word*>(output),
                      std::lower_bound(words, words + range.count, zero - ranks.low) - words);
    } else if (streams_) {
        job_.kernels.decode(words, range.count, ranks.low, job_.order, sorter_.workspace());
        stream_bytes(job_.host.instruction_set, output, sorter_.workspace(),
                     range.count * job_.keys.element_size);
        finish_streaming();
    } else {
        job_.kernels.decode(words, range.count, ranks.low, job_.order, output);
    }
}

// Sorts words that pack a key's rank above its index, and then gathers each column by those indices. So one
// sort serves every type of value, and it is stable however the words are sorted.
void LeafSorter::sort_pairs(SortBuffer buffer, Span range, RankRange ranks,
                            const PrefetchRanges& upcoming) const {
    const Keys keys = job_.keys_in(buffer, range);
    const unsigned index_bits = bits_in(range.count - 1);
    const unsigned rank_bits = bits_in(ranks.high - ranks.low);
    const unsigned dropped_bits = std::max(rank_bits + index_bits, 64U) - 64;
    const Binning binning{ranks, dropped_bits};
    auto* words = sorter_.words<uint64_t>();
    job_.kernels.tag(keys, binning, index_bits, words);
    sorter_.sort<uint64_t>(range.count, {binning.bin_count() - 1, index_bits}, upcoming);
    if (dropped_bits != 0) break_ties(keys, binning, index_bits);

    if (!job_.is_argsort) gather_to_output(job_.keys, buffer, range, index_bits);
    gather_to_output(job_.values, buffer, range, index_bits);
}

// If rank and index did not fit in 64 bits, this sorts each run of ties by the low bits that were dropped.
void LeafSorter::break_ties(Keys keys, Binning binning, unsigned index_bits) const {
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

void LeafSorter::gather_to_output(const Column& column, SortBuffer buffer, Span range,
                                  unsigned index_bits) const {
    const auto* words = sorter_.words<uint64_t>();
    const uint64_t index_mask = (uint64_t{1} << index_bits) - 1;
    std::byte* output = column.at(SortBuffer::kOutput, range.first);
    if (job_.makes_values(buffer)) {
        return job_.write_positions(output, range.count,
                                    [=](size_t j) { return range.first + (words[j] & index_mask); });
    }
    const size_t bytes = range.count * column.element_size;
    std::byte* from = column.at(SortBuffer::kScratch, range.first);
    if (buffer != SortBuffer::kScratch) std::memcpy(from, output, bytes);

    const bool streams =
        streams_ && buffer == SortBuffer::kScratch && column.element_size <= sizeof(uint64_t);
    std::byte* to = streams ? sorter_.workspace() : output;
    with_element_size(column.element_size, [=](auto size) {
#pragma GCC unroll 4
        for (size_t j = 0; j < range.count; ++j)
            std::memcpy(to + j * size, from + (words[j] & index_mask) * size, size);
    });
    if (!streams) return;
    stream_bytes(job_.host.instruction_set, output, to, bytes);
    finish_streaming();
}

}  // namespace libpar::host

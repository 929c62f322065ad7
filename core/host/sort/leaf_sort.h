// The base case of the bucket sort: one thread sorts a range that fits in the cache into the output buffer.
#pragma once

#include "host/eval/transform.h"
#include "host/sort/job.h"
#include "host/sort/word_sort.h"

namespace libpar::host {

class LeafSorter {
public:
    LeafSorter(Arena& arena, const SortJob& job);

    // `next` is the range to prefetch for the following call. It may be empty.
    void sort(SortBuffer buffer, Span range, Span next) const;
    // This is for a range that is sorted already.
    void finish(SortBuffer buffer, Span range) const;

private:
    void unpack(const std::byte* keys, Span range) const;
    PrefetchRanges upcoming(SortBuffer buffer, Span range, Span next) const;
    template <class Word>
    void sort_keys(SortBuffer buffer, Span range, RankRange ranks, const PrefetchRanges& upcoming) const;
    void sort_pairs(SortBuffer buffer, Span range, RankRange ranks, const PrefetchRanges& upcoming) const;
    void break_ties(Keys keys, Binning binning, unsigned index_bits) const;
    void gather_to_output(const Column& column, SortBuffer buffer, Span range, unsigned index_bits) const;

    const SortJob& job_;
    bool streams_;
    WordSorter sorter_;
    std::byte* unpacking_memory_;
};

}  // namespace libpar::host

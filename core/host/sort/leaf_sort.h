#pragma once

#include "host/sort/job.h"
#include "host/sort/word_sort.h"

namespace libpar::host {

// Sorts a range that fits in the cache on one thread, and leaves it at output.
class LeafSorter {
public:
    LeafSorter(Arena& arena, const SortJob& job);

    // `next` is the range that follows, or is empty.
    void sort(Buffer buffer, Span range, Span next) const;

private:
    PrefetchRanges upcoming(Buffer buffer, Span range, Span next) const;
    template <class Word>
    void sort_keys(Buffer buffer, Span range, RankRange ranks, const PrefetchRanges& upcoming) const;
    void sort_pairs(Buffer buffer, Span range, RankRange ranks, const PrefetchRanges& upcoming) const;
    void break_ties(Keys keys, Binning binning, unsigned index_bits) const;
    void gather_to_output(const Column& column, Buffer buffer, Span range, unsigned index_bits) const;

    const SortJob& job_;
    bool streams_;
    WordSorter sorter_;
};

}  // namespace libpar::host

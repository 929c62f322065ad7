#pragma once

#include "host/sort/job.h"
#include "host/sort/words.h"

namespace libpar::host {

// Sorts a range that fits in the cache on one thread, and leaves it at home.
class LeafSorter {
public:
    LeafSorter(Arena& arena, const SortJob& job);

    // `next` is the range that follows, or is empty.
    void sort(Side side, Span range, Span next) const;

private:
    Upcoming upcoming(Side side, Span range, Span next) const;
    template <class Word>
    void sort_keys(Side side, Span range, RankRange ranks, const Upcoming& upcoming) const;
    void sort_pairs(Side side, Span range, RankRange ranks, const Upcoming& upcoming) const;
    void settle_ties(Keys keys, Binning binning, unsigned index_bits) const;
    void gather_home(const Column& column, Side side, Span range, unsigned index_bits) const;

    const SortJob& job_;
    bool streams_;
    WordSorter sorter_;
};

}  // namespace libpar::host

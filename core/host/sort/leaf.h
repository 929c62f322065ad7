#pragma once

#include "host/sort/job.h"
#include "host/sort/words.h"

namespace libpar::host {

// Sorts a range that fits in the cache on one thread, and leaves it at home.
class LeafSorter {
public:
    LeafSorter(Arena& arena, const SortJob& job);

    void sort(Side side, Span range) const;

private:
    template <class Word>
    void sort_keys(Side side, Span range, RankRange ranks) const;
    void sort_pairs(Side side, Span range, RankRange ranks) const;
    void settle_ties(Keys keys, Binning binning, unsigned index_bits) const;
    void gather_home(const Column& column, Side side, Span range, unsigned index_bits) const;

    const SortJob& job_;
    WordSorter sorter_;
};

}  // namespace libpar::host

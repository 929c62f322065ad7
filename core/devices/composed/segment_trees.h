#pragma once

#include "devices/composed/steps.h"

namespace libpar::composed {

// A work-efficient (Blelloch) reduce and scan of all segments at once. Each segment has a binary tree of its
// own, from its own start, and the work is linear however the lengths differ.
//
// A level holds the whole nodes of one width. Each of those has exactly one element whose position is a
// multiple of the width, so slot j of the level is the node with element j * width in it. A slot with
// no whole node holds something that is never used.
class SegmentTrees {
public:
    // `starts` has each element's segment's start, and no segment has more than `longest` elements.
    SegmentTrees(Steps& steps, const Fold& fold, const par_array& starts, size_t longest);

    // `offsets` has the type of `starts`.
    void reduce(const par_array& offsets, const par_array& out);

    // The elements outside the offsets stay as they are. With no offsets, there are none outside.
    void scan(const par_array& offsets, const par_array& out);

private:
    // A tuple is a record, and is moved a column at a time.
    par_array bits(const par_array& array, size_t k) const { return as_bits(layout_.column(array, k)); }
    par_value init_bits(size_t k) const;

    void build_levels(size_t longest);
    // Turns a level's totals into the prefixes that end with them, given the level above as prefixes.
    void to_prefixes(size_t level);
    // Turns the first level into each element's total so far, as a built-in that rounds needs.
    void to_totals_so_far();
    void combine(const par_array& lefts, const par_array& rights, const par_array& out) const;
    par_array lefts(size_t size) const { return subarray(lefts_, 0, size); }
    par_array rights(size_t size) const { return subarray(rights_, 0, size); }

    Steps& steps_;
    const Fold& fold_;
    par_type type_;
    TupleLayout layout_;
    par_array starts_;
    Arrays levels_;  // The first level is the elements.
    par_array lefts_{};
    par_array rights_{};
};

}  // namespace libpar::composed

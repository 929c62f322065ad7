#pragma once

#include <utility>

#include "host/segments/segments.h"
#include "host/select/selector.h"

namespace libpar::host {

// The runs of equal keys of a fold, as a bit mask of their first elements. An item of work is the runs that
// start in one chunk of kItemElements.
class Runs : public SegmentLoad {
public:
    Runs(const Host& host, const Fold& fold);

    size_t count() const { return runs_before_[items()]; }
    Span chunk(size_t item) const { return piece(fold_.size(), kItemElements, item); }
    // Gives the indices of the runs that start in the item.
    Span runs_of(size_t item) const {
        return {runs_before_[item], runs_before_[item + 1] - runs_before_[item]};
    }
    // `element` is a multiple of kMarksPerWord.
    const uint64_t* marks_from(size_t element) const { return marks_ + element / kMarksPerWord; }

    // Gives each run's key to the fold's keys_out.
    void write_keys() const;

    template <class Body>
    void for_each_bounds(size_t item, const Body& body) const {
        const Span elements = chunk(item);
        WordBatch bounds;
        size_t first_run = runs_before_[item];
        size_t found = 0;
        for (size_t first = elements.first; first < elements.end(); first += kListedElements) {
            if (found + kListedElements >= bounds.size()) {
                body(SegmentBatch{first_run, {bounds.data(), found}});
                first_run += found - 1;
                bounds[0] = bounds[std::exchange(found, 1) - 1];
            }
            const size_t words = divide_up(std::min(kListedElements, elements.end() - first), kMarksPerWord);
            found += mask_kernels(host_.instruction_set)
                         .positions(marks_from(first), words, first, &bounds[found]);
        }
        if (found == 0) return;
        bounds[found] = first_start_after(item);
        body(SegmentBatch{first_run, {bounds.data(), found + 1}});
    }

private:
    // The marks of this many elements become bounds at a time, as long as a batch is sure to hold them.
    static constexpr size_t kListedElements = kBatchElements / 2;

    struct Marker;
    struct KeyWriter;

    // Gives the number of elements if no run starts in a later item.
    size_t first_start_after(size_t item) const;

    const Host& host_;
    const Fold& fold_;
    Criterion criterion_;
    ScratchArray room_;
    uint64_t* runs_before_;  // There is one for each item, and then the count.
    uint64_t* marks_;
};

}  // namespace libpar::host

// Scans and reduces of each segment or run.
#pragma once

#include "conformance/check_list.h"
#include "conformance/folds.h"

namespace conformance {

struct PieceFold {
    FoldCall call;
    Combine combine;
    par_type in_type;
    Column init{};  // one element or none
    bool in_place = false;
    bool is_deterministic = false;  // only for float sums

    std::string describe() const;
    Column make_input(size_t size, uint64_t seed) const;

    // Each piece's results, one after another.
    Column expected(const Column& in, const std::vector<size_t>& offsets) const;

    // A trial that has its flags and nothing else.
    Trial blank_trial() const {
        return {.uses_callback = combine.is_callback, .is_deterministic = is_deterministic};
    }
};

// Every one of few_combines(), and two sums that convert their input.
std::vector<PieceFold> exact_piece_folds(FoldCall call);

// Float sums in deterministic mode.
std::vector<PieceFold> tree_ordered_piece_folds(FoldCall call);

// Perhaps with an init, and for a scan perhaps in place.
PieceFold varied(PieceFold fold, Random& random);

}  // namespace conformance

#pragma once

#include "conformance/combines.h"

namespace conformance {

enum class FoldCall : uint8_t { kInclusiveScan, kExclusiveScan, kReduce };

inline std::string name_of(FoldCall call) {
    return std::array{"par_inclusive_scan", "par_exclusive_scan", "par_reduce"}.at(static_cast<size_t>(call));
}

struct FoldShape {
    Layout in = Layout::kPacked;
    Layout out = Layout::kPacked;
    bool in_place = false;  // for a scan whose types have one size
};

// `init` has one element or none.
Trial fold_trial(FoldCall call, const Column& in, const Combine& combine, const Column& init,
                 FoldShape shape);

Column expected_fold(FoldCall call, const Column& in, const Combine& combine, const Column& init);

}  // namespace conformance

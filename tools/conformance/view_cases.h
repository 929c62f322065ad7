// Calls whose operands may be any kind of view.
#pragma once

#include "conformance/checks.h"
#include "conformance/view_trial.h"

namespace conformance {

struct ViewCase {
    std::string description;  // It starts with the call's name.
    std::function<Trial(ViewTrial& trial)> make;
    bool takes_any_kind = true;  // Otherwise its operands are plain arrays and zips of them.
};

using ViewCases = std::vector<ViewCase>;

ViewCases view_map_cases();
ViewCases view_move_cases();
ViewCases tuple_fold_cases();
ViewCases tuple_order_cases();
ViewCases tuple_sort_cases();
ViewCases tuple_search_cases();
ViewCases compaction_cases();
ViewCases group_cases();

// Each column of a float sum has the bits that it would have alone.
std::vector<Check> tuple_order_checks();

}  // namespace conformance

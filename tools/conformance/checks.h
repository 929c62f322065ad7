// The conformance suite: libpar's promises as calls with known results.
#pragma once

#include "conformance/trial.h"

namespace conformance {

// A trial that can be made at any size, so that a failing one can be made smaller.
struct Check {
    std::string description;
    size_t size;
    std::function<Trial(size_t size)> make;
};

struct Family {
    const char* name;
    std::vector<Check> (*checks)();
};

std::vector<Check> known_answer_checks();
std::vector<Check> sort_checks();
std::vector<Check> sort_by_key_checks();
std::vector<Check> argsort_checks();
std::vector<Check> comparison_sort_checks();
std::vector<Check> inclusive_scan_checks();
std::vector<Check> exclusive_scan_checks();
std::vector<Check> reduce_checks();
std::vector<Check> transform_checks();
std::vector<Check> transform_reduce_checks();
std::vector<Check> copy_checks();
std::vector<Check> move_checks();
std::vector<Check> select_checks();
std::vector<Check> by_key_checks();
std::vector<Check> segment_checks();
std::vector<Check> ordered_checks();
std::vector<Check> summary_checks();
std::vector<Check> shape_checks();
std::vector<Check> view_checks();
std::vector<Check> tuple_fold_checks();
std::vector<Check> tuple_key_checks();
std::vector<Check> compaction_checks();
std::vector<Check> group_checks();
std::vector<Check> view_kind_checks();
std::vector<Check> loop_checks();
std::vector<Check> kernel_checks();
std::vector<Check> contract_checks();

inline constexpr auto kFamilies = std::to_array<Family>({{"known_answers", known_answer_checks},
                                                         {"sort", sort_checks},
                                                         {"sort_by_key", sort_by_key_checks},
                                                         {"argsort", argsort_checks},
                                                         {"sort_by_comparison", comparison_sort_checks},
                                                         {"inclusive_scan", inclusive_scan_checks},
                                                         {"exclusive_scan", exclusive_scan_checks},
                                                         {"reduce", reduce_checks},
                                                         {"transform", transform_checks},
                                                         {"transform_reduce", transform_reduce_checks},
                                                         {"copy", copy_checks},
                                                         {"moving", move_checks},
                                                         {"selecting", select_checks},
                                                         {"by_key", by_key_checks},
                                                         {"segments", segment_checks},
                                                         {"ordered", ordered_checks},
                                                         {"summaries", summary_checks},
                                                         {"shapes", shape_checks},
                                                         {"views", view_checks},
                                                         {"tuple_folds", tuple_fold_checks},
                                                         {"tuple_keys", tuple_key_checks},
                                                         {"compacting", compaction_checks},
                                                         {"grouping", group_checks},
                                                         {"view_kinds", view_kind_checks},
                                                         {"loops", loop_checks},
                                                         {"kernels", kernel_checks},
                                                         {"contracts", contract_checks}});

}  // namespace conformance

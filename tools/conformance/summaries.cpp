#include "conformance/summaries.h"

namespace conformance {

std::vector<Check> summary_checks() {
    CheckList list;
    add_extreme_checks(list);
    add_histogram_checks(list);
    return std::move(list.checks);
}

}  // namespace conformance

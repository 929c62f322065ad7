#pragma once

#include "conformance/operators.h"
#include "conformance/patterns.h"
#include "conformance/trial.h"

namespace conformance {

enum class SelectCall : uint8_t { kCopyIf, kPartition };

struct Predicate {
    std::string name;
    Operator op;
    // Arrays for which it is true about where `wanted` is.
    std::function<std::vector<Column>(const std::vector<bool>& wanted, Random& random)> make_tested;
    std::function<bool(const std::vector<Column>& tested, size_t index)> holds;
    bool can_test_in = true;  // whether its first array has the call's size
    bool is_callback = false;
};

// (x, limit) => x < limit, for i32 and a limit of 0
Predicate is_negative();

// Without `in`, the call selects from the first tested array. `spare` is the output's room beyond in's size.
Trial select_trial(SelectCall call, const std::optional<Column>& in, const std::vector<Column>& tested,
                   const Predicate& keep, size_t spare);
Trial unique_trial(const Column& keys, size_t spare);

}  // namespace conformance

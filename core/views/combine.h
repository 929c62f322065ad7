#pragma once

#include "views/table.h"

namespace libpar::views {

// An operator fitted to tuples of accumulators.
struct TupleCombine {
    TupleCombine(const par_op* op, const char* name, const std::vector<par_type>& accumulators);

    // It has one for each column, or none unless the operator is or spells a built-in for each.
    std::vector<int32_t> builtins;
    Operation whole;
};

// The type that a column of results is accumulated in. A bool's sum must not wrap to 0.
constexpr par_type accumulator_for(par_type result) {
    return result == PAR_BOOL ? par_type{PAR_U64} : arithmetic_type(result);
}

}  // namespace libpar::views

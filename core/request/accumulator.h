// Folds whose elements would lose their values in the output's type, and so are accumulated in their own.
#pragma once

#include "request/families.h"
#include "support/arrays.h"

namespace libpar {

// The type in which `builtin` combines numbers of type `in`, for results and an `init` of type `out`.
// docs/algorithms.md has the rule.
par_type accumulator_type(int32_t builtin, par_type in, par_type out, const void* given_init);

// Writes an init of the output's type in that accumulator's.
void convert_init(const void* init, par_type out, void* converted, par_type accumulator);

// The two steps of a fold that converts its results. `totals` has the accumulator's type and the output's
// size.
class ConvertingFold {
public:
    ConvertingFold(const Fold& whole, const par_array& totals);
    ConvertingFold(const ConvertingFold&) = delete;
    ConvertingFold& operator=(const ConvertingFold&) = delete;

    const Fold& into_totals() const { return into_totals_; }
    // This is asked for once that fold has run, and has counted its results.
    Map into_output();

private:
    const Fold& whole_;
    Fold into_totals_;
    AnyNumber init_{};
    std::array<par_array, 3> columns_;
    par_array out_;
    par_value bound_{};
};

}  // namespace libpar

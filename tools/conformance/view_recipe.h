// A view over a trial's arguments, which has addresses only once the trial is run.
#pragma once

#include "conformance/operators.h"
#include "conformance/tables.h"
#include "conformance/trial.h"

namespace conformance {

// It is one argument, or else has the fields of a par_view.
struct ViewRecipe {
    std::optional<size_t> argument{};
    size_t step = 1;
    bool is_zeroed = false;

    std::vector<ViewRecipe> columns{};
    Operator map{};
    Types types{};
    size_t first = 0;
    size_t size = 0;
    uint64_t descending = 0;
    Column constant{};
    std::optional<size_t> indices_argument{};
};

// Holds one call's views. It allocates nothing, since trials also run where allocations fail.
class ViewStorage {
public:
    explicit ViewStorage(const Arrays& arguments) : arguments_(arguments) {}

    par_array build(const ViewRecipe& recipe);

private:
    const Arrays& arguments_;
    std::array<par_view, 24> views_{};
    std::array<par_array, 48> columns_{};
    size_t view_count_ = 0;
    size_t column_count_ = 0;
};

}  // namespace conformance

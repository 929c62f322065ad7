#pragma once

#include <span>
#include <string_view>

#include "operators/operation.h"
#include "par/plugin.h"
#include "par/transform.h"

namespace libpar {

enum class Algorithm : uint8_t {
    // These are as par/plugin.h describes them.
    kSort = PAR_ALGORITHM_SORT,
    kArgsort = PAR_ALGORITHM_ARGSORT,
    kInclusiveScan = PAR_ALGORITHM_INCLUSIVE_SCAN,
    kExclusiveScan = PAR_ALGORITHM_EXCLUSIVE_SCAN,
    kReduce = PAR_ALGORITHM_REDUCE,  // init is not null if size is 0
    kTransform = PAR_ALGORITHM_TRANSFORM,
    // These are the core's own.
    kCopy,              // one input, one output
    kSortByComparison,  // outputs: records
    kParallelFor,       // no arrays
};

// One call whose arguments have been checked. It points into the caller's memory.
struct Request {
    Algorithm algorithm;
    std::string_view call{};  // the C function's name
    size_t size = 0;
    std::span<const par_array> inputs{};
    std::span<const par_array> outputs{};
    par_order order = PAR_ASCENDING;
    Operation map{};  // if absent, the one input as it is
    Operation combine{};
    const void* init = nullptr;

    par_less_fn less = nullptr;
    par_range_fn body = nullptr;
    void* user = nullptr;
    size_t grain = 0;

    bool has_callback() const {
        return less != nullptr || body != nullptr || map.is_callback() || combine.is_callback();
    }
};

}  // namespace libpar

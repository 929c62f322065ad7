#pragma once

#include <span>
#include <string_view>

#include "par/plugin.h"
#include "par/transform.h"
#include "request/operation.h"

namespace libpar {

enum class Algorithm : uint8_t {
    // These are as par/plugin.h describes them.
    kSort = PAR_ALGORITHM_SORT,
    kArgsort = PAR_ALGORITHM_ARGSORT,
    kInclusiveScan = PAR_ALGORITHM_INCLUSIVE_SCAN,
    kExclusiveScan = PAR_ALGORITHM_EXCLUSIVE_SCAN,
    kReduce = PAR_ALGORITHM_REDUCE,  // init is not null if size is 0
    kTransform = PAR_ALGORITHM_TRANSFORM,
    // The catalogue, as inputs -> outputs. One that is not wanted has the type 0.
    kGather = PAR_ALGORITHM_GATHER,    // in, indices -> out
    kScatter = PAR_ALGORITHM_SCATTER,  // the same
    kFill,                             // -> out, with `init`
    kSequence,                         // -> out, by `map`, whose bound values are the start and the step
    kCopyIf,                           // the map's inputs, in -> out
    kPartition,                        // the same
    kUnique,                           // keys -> out
    kReduceByKey,                      // values, keys -> values_out, keys_out
    kRunLengthEncode,                  // keys -> lengths_out, keys_out
    kInclusiveScanByKey,               // values, keys -> out
    kExclusiveScanByKey,               // the same; init is null only if size is 0
    kSegmentedReduce,                  // in, offsets -> out
    kSegmentedInclusiveScan,           // the same
    kSegmentedExclusiveScan,           // the same; init is null only if size is 0
    kSegmentedSort,                    // offsets -> keys, perhaps values
    kLowerBound,                       // sorted, needles -> out
    kUpperBound,                       // the same
    kMerge,                            // a's keys, b's, perhaps a's values, b's -> keys, perhaps values
    kTopK,                             // keys -> keys_out, indices_out
    kArgmin,                           // in -> out
    kArgmax,                           // the same
    kMinmax,                           // the same
    kHistogram,                        // in, and edges unless the bins are even -> counts
    // No plugin is offered these.
    kCopy,              // one input, one output
    kSortByComparison,  // outputs: records
    kParallelFor,       // no arrays
};

constexpr bool is_in_catalogue(Algorithm algorithm) {
    return algorithm >= Algorithm::kGather && algorithm <= Algorithm::kHistogram;
}

constexpr bool is_segmented(Algorithm algorithm) {
    return algorithm >= Algorithm::kSegmentedReduce && algorithm <= Algorithm::kSegmentedSort;
}

constexpr bool is_exclusive_scan(Algorithm algorithm) {
    return algorithm == Algorithm::kExclusiveScan || algorithm == Algorithm::kExclusiveScanByKey ||
           algorithm == Algorithm::kSegmentedExclusiveScan;
}

constexpr bool sorts_in_place(Algorithm algorithm) {
    return algorithm == Algorithm::kSort || algorithm == Algorithm::kSortByComparison ||
           algorithm == Algorithm::kSegmentedSort;
}

// Whether it may leave some of an output as it is, other than past a count.
constexpr bool keeps_some(Algorithm algorithm) {
    return algorithm == Algorithm::kScatter || algorithm == Algorithm::kSegmentedInclusiveScan ||
           algorithm == Algorithm::kSegmentedExclusiveScan;
}

// Whether it has something to write or check even with no elements. A reduce has its init.
constexpr bool runs_when_empty(Algorithm algorithm) {
    return is_segmented(algorithm) || algorithm == Algorithm::kMinmax || algorithm == Algorithm::kHistogram;
}

// One call whose arguments have been checked. It points into the caller's memory.
struct Request {
    Algorithm algorithm;
    std::string_view call{};  // the C function's name
    size_t size = 0;          // elements; of a gather, scatter or search, the indices or needles
    std::span<const par_array> inputs{};
    std::span<const par_array> outputs{};
    par_order order = PAR_ASCENDING;
    Operation map{};  // if absent, the one input as it is
    Operation combine{};
    const void* init = nullptr;
    size_t* count = nullptr;  // of a compacting call; it is 0 until the call has run
    double low = 0;           // of even bins
    double high = 0;

    par_less_fn less = nullptr;
    par_range_fn body = nullptr;
    void* user = nullptr;
    size_t grain = 0;

    bool has_callback() const {
        return less != nullptr || body != nullptr || map.is_callback() || combine.is_callback();
    }
};

}  // namespace libpar

// Bad indices, offsets and edges, in the same words on every backend.
#pragma once

#include "request/request.h"
#include "support/error.h"

namespace libpar {

// The first fault in a request's data, as one number, so that the least of several is the first.
// It is twice the element's position, plus 1 if an offset only ends a segment that must not be empty.
using FaultCode = int64_t;
inline constexpr FaultCode kNoFault = INT64_MAX;

constexpr FaultCode fault_at(size_t position) { return static_cast<FaultCode>(2 * position); }

// A device may take a length from kNoFault, to learn the longest in the same pass.
constexpr bool is_fault(FaultCode code) { return code < kNoFault / 2; }

// What of a request a fault's message needs. It may outlast the request.
struct FaultSite {
    explicit FaultSite(const Request& request);

    Error error(FaultCode code) const;

    Algorithm algorithm;
    size_t limit;  // the elements that indices or offsets point into
};

inline bool allows_empty_segments(const Request& request) {
    return request.algorithm != Algorithm::kSegmentedReduce || request.init != nullptr ||
           request.combine.builtin != 0;
}

}  // namespace libpar

// Indices, offsets and histogram edges are data, so they are checked where they lie. A fault is reported in
// the same words on every backend.
#pragma once

#include <optional>

#include "request/operands.h"
#include "support/error.h"

namespace libpar {

// A fault as one number, so that a min-reduction finds the first. It is twice the element's position,
// plus 1 if an offset is in range but ends a segment that must not be empty.
using FaultCode = int64_t;
inline constexpr FaultCode kNoFault = INT64_MAX;

constexpr FaultCode fault_at(size_t position) { return static_cast<FaultCode>(2 * position); }

// A device subtracts each segment's length from kNoFault, so that the same reduction finds the longest.
constexpr bool is_fault(FaultCode code) { return code < kNoFault / 2; }

// What to check. It may outlast its request, to word the error of a queued call.
struct DataCheck {
    enum class Kind : uint8_t { kIndices, kOffsets, kEdges };

    // These give nothing if the request lacks their first operand.
    static std::optional<DataCheck> of_indices(const Source& indices, const Operand& indexed);
    static std::optional<DataCheck> of_offsets(const Source& offsets, size_t size, bool allows_empty);

    Error error(FaultCode code) const;

    Kind kind;
    par_array array;
    size_t limit = SIZE_MAX;  // The number of elements that the indices or offsets point into.
    const char* indexed_name = "";
    bool allows_empty_segments = true;
};

}  // namespace libpar

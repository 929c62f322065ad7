// Indices, offsets, histogram edges and the order of a merge's keys are data, so they are checked where they
// lie. A fault is reported in the same words on every backend.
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
inline constexpr FaultCode kLeastSoundCode = kNoFault / 2;
constexpr bool is_fault(FaultCode code) { return code < kLeastSoundCode; }

// What to check. It may outlast its request, to word the error of a queued call.
struct DataCheck {
    enum class Kind : uint8_t { kIndices, kOffsets, kEdges, kOrder };

    // These give nothing if the request lacks their first operand.
    static std::optional<DataCheck> of_indices(const Source& indices, const Operand& indexed);
    static std::optional<DataCheck> of_offsets(const Source& offsets, size_t size, bool allows_empty);
    static DataCheck of_order(const Source& a, const Source& b, par_order order);

    size_t size() const { return array.size + second.size; }
    Error error(FaultCode code) const;

    Kind kind;
    par_array array;
    size_t limit = SIZE_MAX;  // The number of elements that the indices or offsets point into.
    const char* name = "";    // Of the indexed array, or of the first sorted one.
    bool allows_empty_segments = true;
    // A merge has a second sorted array, whose positions count on from the first's.
    par_array second{};
    const char* second_name = "";
    par_order order = PAR_ASCENDING;
};

}  // namespace libpar

// A kernel reports an access that is out of range as one negative number. The least is the first element's.
#pragma once

#include <cstddef>
#include <cstdint>

namespace libpar::expr {

struct Fault {
    static constexpr unsigned kSiteBits = 17;
    static constexpr uint64_t kMostElements = uint64_t{1} << (63 - kSiteBits);
    // This stands for an array that views have fused away. No parameter has so high a position.
    static constexpr size_t kUnknownArray = (size_t{1} << (kSiteBits - 1)) - 1;

    static constexpr Fault from(int64_t code) {
        const auto bits = static_cast<uint64_t>(code - INT64_MIN);
        return {bits >> kSiteBits, bits >> 1 & kUnknownArray, (bits & 1) != 0};
    }

    constexpr uint64_t site() const { return 2 * array + (is_write ? 1 : 0); }
    constexpr int64_t code() const { return INT64_MIN + static_cast<int64_t>(element << kSiteBits | site()); }

    uint64_t element;
    size_t array;  // the parameter's position
    bool is_write;
};

}  // namespace libpar::expr

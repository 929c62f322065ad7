// A packed temporary array. Its pages cost nothing until they are written.
#pragma once

#include "host/runtime/host.h"
#include "support/arrays.h"

namespace libpar::host {

class ScratchArray {
public:
    ScratchArray(const Host& host, size_t size, par_type type)
        : scratch_(host.scratch, measure_bytes(size, size_of(type))),
          array_(packed_array(scratch_.data(), size, type)) {}

    const par_array& array() const { return array_; }
    par_array first(size_t size) const { return subarray(array_, 0, size); }

    template <class T = std::byte>
    T* data() const {
        return static_cast<T*>(array_.data);
    }

private:
    static size_t measure_bytes(size_t size, size_t element_size) {
        size_t bytes = 0;
        return __builtin_mul_overflow(size, element_size, &bytes) ? SIZE_MAX : bytes;
    }

    Scratch scratch_;
    par_array array_;
};

// Reserves `most` elements, of which few are likely to be written. The system refuses more address space than
// it has memory, and then `count` makes a pass to find how many are really needed.
template <class Count>
ScratchArray sparse_scratch(const Host& host, size_t most, par_type type, const Count& count) {
    try {
        return {host, most, type};
    } catch (const std::exception& failure) {
        if (!is_out_of_memory(failure)) throw;
    }
    return {host, count(), type};
}

}  // namespace libpar::host

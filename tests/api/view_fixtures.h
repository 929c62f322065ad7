// Arrays and callbacks for the tests of views' arguments.
#pragma once

#include <algorithm>
#include <numeric>

#include "support/contexts.h"
#include "support/views.h"

namespace tests {

inline constexpr par_array kDiscard{};
inline constexpr int32_t kSeven = 7;

inline int32_t never_less(void* /*user*/, const void* /*a*/, const void* /*b*/) { return 0; }

inline int32_t give_zeros(void* /*user*/, const void* const* /*in*/, void* out, size_t /*first*/,
                          size_t count) {
    std::fill_n(static_cast<int32_t*>(out), count, 0);
    return 0;
}

// It takes one i32.
inline conformance::Operator callback(par_map_fn map, par_type result = PAR_I32) {
    const par_type in = PAR_I32;
    par_op* op = nullptr;
    return conformance::own(par_op_map_callback(map, nullptr, &in, 1, result, &op), op);
}

inline par_array as(par_array array, par_type type) { return par_field(array, 0, type); }
inline par_array first(par_array array, size_t size) { return par_slice(array, 0, size); }

// Hands out arrays that overlap nothing, and tells whether any has changed.
class Memory : public Views {
public:
    par_array holding(const std::vector<int32_t>& values) {
        return view(arrays_.emplace_back(values, values).first);
    }

    // It counts from 0, so it will do as indices, offsets or sorted keys.
    par_array counting(size_t size) {
        std::vector<int32_t> values(size);
        std::iota(values.begin(), values.end(), 0);
        return holding(values);
    }

    par_array constant(size_t size) { return of({.size = size, .constant = &kSeven}, {}, {PAR_I32}); }

    bool is_unchanged() const {
        return std::ranges::all_of(arrays_, [](const auto& array) { return array.first == array.second; });
    }

private:
    std::list<std::pair<std::vector<int32_t>, std::vector<int32_t>>> arrays_;
};

}  // namespace tests

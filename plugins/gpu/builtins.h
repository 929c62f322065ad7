// What the device plugins need to know of the built-in operators.
#pragma once

#include <bit>
#include <cstring>
#include <limits>

#include "gpu/arrays.h"

namespace gpu {

// Whether the request is a built-in sum or product of floats, each of whose results is a pairwise total.
inline bool rounds(const par_request& request) {
    return request.combine != nullptr && is_float(request.outputs[0].type) &&
           (request.combine->builtin == PAR_OP_SUM || request.combine->builtin == PAR_OP_PRODUCT);
}

inline bool is_sort(const par_request& request) {
    return request.algorithm == PAR_ALGORITHM_SORT || request.algorithm == PAR_ALGORITHM_ARGSORT;
}

inline const par_array& keys_of(const par_request& sort) {
    return sort.input_count != 0 ? sort.inputs[0] : sort.outputs[0];
}

template <class Float, class Bits>
uint64_t float_identity(int32_t builtin) {
    constexpr Float kInfinity = std::numeric_limits<Float>::infinity();
    if (builtin == PAR_OP_MIN || builtin == PAR_OP_MAX)
        return std::bit_cast<Bits>(builtin == PAR_OP_MIN ? kInfinity : -kInfinity);
    return std::bit_cast<Bits>(builtin == PAR_OP_PRODUCT ? Float{1} : -Float{0});
}

// Returns the bits of the operator's identity element. For a float sum that is -0, which keeps a zero's sign.
inline uint64_t identity(int32_t builtin, par_type type) {
    if (type == PAR_F32) return float_identity<float, uint32_t>(builtin);
    if (type == PAR_F64) return float_identity<double, uint64_t>(builtin);
    const uint64_t lowest = is_signed_integer(type) ? top_bit(type) : 0;
    switch (builtin) {
        case PAR_OP_PRODUCT: return 1;
        case PAR_OP_MIN: return ~lowest;
        case PAR_OP_MAX: return lowest;
        case PAR_OP_BIT_AND: return ~uint64_t{0};
        default: return 0;
    }
}

// Returns the bits of a fold's init, or else of its built-in's identity.
inline uint64_t init_or_identity(const par_request& request) {
    const par_type type = request.outputs[0].type;
    uint64_t bits = identity(request.combine->builtin, type);
    if (request.init != nullptr) std::memcpy(&bits, request.init, size_of(type));
    return bits;
}

}  // namespace gpu

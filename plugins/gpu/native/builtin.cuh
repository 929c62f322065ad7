// Any built-in operator, chosen at run time, so that one kernel for each width serves them all. The
// choice is the same for every thread, and costs less than the wait for memory.
#pragma once

#include <type_traits>

#include "gpu/native/launch.cuh"

namespace gpu::native {

template <class Word>
struct IntegerBuiltin {
    int32_t which;
    Word sign_bit;  // 0 for an unsigned type

    __host__ __device__ Word operator()(Word a, Word b) const {
        const bool a_is_less = (a ^ sign_bit) < (b ^ sign_bit);
        switch (which) {
            case PAR_OP_SUM: return static_cast<Word>(a + b);
            case PAR_OP_PRODUCT: return static_cast<Word>(1U * a * b);
            case PAR_OP_MIN: return a_is_less ? a : b;
            case PAR_OP_MAX: return a_is_less ? b : a;
            case PAR_OP_BIT_AND: return a & b;
            case PAR_OP_BIT_OR: return a | b;
            default: return a ^ b;
        }
    }
};

template <class Float>
struct FloatBuiltin {
    using Bits = std::conditional_t<sizeof(Float) == sizeof(uint32_t), uint32_t, uint64_t>;

    int32_t which;

    __host__ __device__ Float operator()(Float a, Float b) const {
        if (which == PAR_OP_SUM) return a + b;
        if (which == PAR_OP_PRODUCT) return a * b;
        const bool is_min = which == PAR_OP_MIN;
        // Equal numbers differ at most in a zero's sign.
        const Bits a_bits = with_bits_of<Bits>(a);
        const Bits b_bits = with_bits_of<Bits>(b);
        if (a == b) return with_bits_of<Float>(is_min ? a_bits | b_bits : a_bits & b_bits);
        return a != a || (is_min ? a < b : a > b) ? a : b;
    }
};

// What a T is combined as, and by what.
template <class T, bool kIsFloat = std::is_floating_point_v<T>>
struct BuiltinFor {
    using Word = std::make_unsigned_t<T>;
    static IntegerBuiltin<Word> make(int32_t which) {
        return {which, static_cast<Word>(std::is_signed_v<T> ? Word{1} << (8 * sizeof(T) - 1) : 0)};
    }
};

template <class T>
struct BuiltinFor<T, true> {
    using Word = T;
    static FloatBuiltin<T> make(int32_t which) { return {which}; }
};

// Calls visit(a value of the type).
template <class Visit>
Error with_type(par_type type, const Visit& visit) {
    switch (type) {
        case PAR_I8: return visit(int8_t{});
        case PAR_U8: return visit(uint8_t{});
        case PAR_I16: return visit(int16_t{});
        case PAR_U16: return visit(uint16_t{});
        case PAR_I32: return visit(int32_t{});
        case PAR_U32: return visit(uint32_t{});
        case PAR_I64: return visit(int64_t{});
        case PAR_U64: return visit(uint64_t{});
        case PAR_F32: return visit(float{});
        default: return visit(double{});
    }
}

}  // namespace gpu::native

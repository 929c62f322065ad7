// The order of keys, defined by mapping each key to its rank: an unsigned integer, as a radix sort needs.
// Equal keys have equal ranks, so -0 and +0 share one. Every NaN has the highest rank, in either direction.
#pragma once

#include <bit>
#include <limits>

#include "par/sort.h"
#include "support/types.h"

namespace libpar {

constexpr uint64_t nan_rank(par_type type) { return all_ones(type); }

template <class T>
struct Rank {
    using Bits = BitsOf<T>;

    static constexpr bool kFloat = std::is_floating_point_v<T>;
    static constexpr Bits kAllOnes = std::numeric_limits<Bits>::max();
    static constexpr Bits kSign = kAllOnes ^ (kAllOnes >> 1);
    // A magnitude above this is a NaN. No integer has one.
    static constexpr Bits kInfinity =
        kFloat ? std::bit_cast<Bits>(std::numeric_limits<T>::infinity()) : kAllOnes;

    [[gnu::always_inline]] static constexpr Bits flip_for(par_order order) {
        return (std::is_signed_v<T> ? kSign : 0) ^ (order == PAR_DESCENDING ? kAllOnes : 0);
    }

    [[gnu::always_inline]] static constexpr bool is_negative(Bits bits) {
        return static_cast<std::make_signed_t<Bits>>(bits) < 0;
    }

    [[gnu::always_inline]] static constexpr bool is_nan(Bits bits) {
        using Signed = std::make_signed_t<Bits>;
        return kFloat && static_cast<Signed>(bits & ~kSign) > static_cast<Signed>(kInfinity);
    }

    // A float's sign and magnitude become two's complement, and it is then ranked as a signed integer.
    [[gnu::always_inline]] static constexpr Bits rank_of(Bits bits, Bits flip) {
        const Bits as_integer = kFloat && is_negative(bits) ? static_cast<Bits>(kSign - bits) : bits;
        // A conditional here would keep g++ from vectorising a search for the least rank.
        return static_cast<Bits>((as_integer ^ flip) | (0 - static_cast<Bits>(is_nan(bits))));
    }

    // The inverse of rank_of, for every key except -0 and the NaNs.
    [[gnu::always_inline]] static constexpr Bits bits_of_rank(Bits rank, Bits flip) {
        const auto as_integer = static_cast<Bits>(rank ^ flip);
        return kFloat && is_negative(as_integer) ? static_cast<Bits>(kSign - as_integer) : as_integer;
    }
};

}  // namespace libpar

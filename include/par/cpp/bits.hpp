// Functions on a number's bits, for generic lambdas. All but par::literal take plain numbers too.
#pragma once

#include <cstring>

#include "par/cpp/detail/philox.hpp"
#include "par/cpp/math.hpp"

namespace par {
namespace detail {

inline constexpr const char* kBitCasts[] = {
    "bit_cast<i8>(",  "bit_cast<u8>(",  "bit_cast<i16>(", "bit_cast<u16>(", "bit_cast<i32>(",
    "bit_cast<u32>(", "bit_cast<i64>(", "bit_cast<u64>(", "bit_cast<f32>(", "bit_cast<f64>("};

template <class T>
using UnsignedLike = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

}  // namespace detail

// As std::bit_cast, between numbers of one size.
template <class To, class From, detail::IfOperands<From> = 0>
auto bit_cast(const From& value) {
    using Number = number_t<From>;
    static_assert(detail::kIsNumber<To> && !std::is_same_v<To, bool> && sizeof(To) == sizeof(Number),
                  "libpar: par::bit_cast needs two number types of one size");
    if constexpr (detail::kIsTraced<From>) {
        return detail::record<To>(detail::kBitCasts[detail::type_of<To>() - PAR_I8], detail::kCastTo<Number>,
                                  value, "))");
    } else {
        To result;
        std::memcpy(&result, &value, sizeof result);
        return result;
    }
}

// The number is compiled into the kernel, where any other is bound to it. So each new value is compiled anew.
template <class T>
traced<T> literal(T value) {
    static_assert(detail::kIsNumber<T>, "libpar: par::literal takes a plain number");
    using Bits = detail::UnsignedLike<T>;
    const uint64_t bits = par::bit_cast<Bits>(value);
    return traced<T>(detail::Trace::current().add_step(detail::kBitCasts[detail::type_of<T>() - PAR_I8],
                                                       detail::kCastTo<Bits>, bits, "u))"));
}

// Gives 64 random bits, which depend only on the three integers: the first half of a block of Philox4x32-10.
template <class Seed, class Stream, class Draw = uint64_t, detail::IfOperands<Seed, Stream, Draw> = 0>
auto philox(const Seed& seed, const Stream& stream, const Draw& draw = 0) {
    detail::only_integers<Seed, Stream, Draw>();
    if constexpr (detail::kIsTraced<Seed> || detail::kIsTraced<Stream> || detail::kIsTraced<Draw>) {
        return detail::record<uint64_t>("philox(", seed, ",", stream, ",", draw, ")");
    } else {
        return detail::Philox::block(static_cast<uint64_t>(seed), static_cast<uint64_t>(stream),
                                     static_cast<uint64_t>(draw));
    }
}

// Turns the high bits of a uint32_t into a float, or of a uint64_t into a double, from 0 up to but not
// including 1.
template <class Bits, detail::IfOperands<Bits> = 0>
auto uniform(const Bits& bits) {
    using Word = number_t<Bits>;
    static_assert(std::is_unsigned_v<Word> && sizeof(Word) >= 4,
                  "libpar: par::uniform needs a uint32_t or a uint64_t");
    using Float = std::conditional_t<sizeof(Word) == sizeof(float), float, double>;
    if constexpr (detail::kIsTraced<Bits>) {
        return detail::record<Float>("uniform(", bits, ")");
    } else {
        constexpr int kSpareBits = std::numeric_limits<Word>::digits - std::numeric_limits<Float>::digits + 1;
        return par::bit_cast<Float>(bits >> kSpareBits | par::bit_cast<Word>(Float{1})) - 1;
    }
}

}  // namespace par

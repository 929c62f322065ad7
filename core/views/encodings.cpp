#include "views/encodings.h"

#include <bit>
#include <cmath>

#include "par/cpp/half.hpp"

namespace libpar::views {
namespace {

struct KeyFormat {
    KeyFormat(par_type type, par_order order)
        : word(size_of(type) == sizeof(uint64_t) ? PAR_U64 : PAR_U32),
          ones(all_ones(type)),
          sign(ones ^ ones >> 1),
          flip((is_unsigned(storage_type(type)) && !is_half(type) ? 0 : sign) ^
               (order == PAR_DESCENDING ? ones : 0)) {}

    // A literal costs no kernel parameter.
    std::string text(uint64_t number) const { return concat(number, word == PAR_U64 ? "ull" : "u"); }

    par_type word;
    uint64_t ones;
    uint64_t sign;
    uint64_t flip;
};

uint64_t bits_of_infinity(par_type type) {
    if (is_half(type)) return type == PAR_F16 ? 0x7c00 : 0x7f80;
    return type == PAR_F32 ? std::bit_cast<uint32_t>(HUGE_VALF) : std::bit_cast<uint64_t>(HUGE_VAL);
}

}  // namespace

NodeId decode(Graph& graph, NodeId stored, par_type type) {
    if (!is_half(type)) return stored;
    const NodeId bits = graph.convert(stored, PAR_U32);
    if (type == PAR_BF16) return graph.reinterpret(graph.apply("(h) => h << 16", {bits}), PAR_F32);
    // A denormal is its mantissa times 2^-24. Any other number only needs its exponent's bias changed.
    const NodeId denormal =
        graph.reinterpret(graph.apply("(h) => f32(i32(h & 0x3ffu)) / 16777216.0f", {bits}), PAR_U32);
    return graph.reinterpret(
        graph.apply("(h, denormal) => m = h & 0x7fffu; ((h & 0x8000u) << 16) | (m < 0x400u ? denormal : "
                    "(m << 13) + (m < 0x7c00u ? 0x38000000u : 0x70000000u))",
                    {bits, denormal}),
        PAR_F32);
}

// Both half floats round to nearest, and ties to even.
NodeId encode(Graph& graph, NodeId number, par_type type) {
    if (type == PAR_BOOL) return graph.apply("(x) => u8(x != 0)", {number});
    if (!is_half(type)) return graph.convert(number, type);
    const NodeId single = graph.convert(number, PAR_F32);
    const NodeId bits = graph.reinterpret(single, PAR_U32);
    if (type == PAR_BF16) {
        return graph.apply(
            "(b) => u16((b & 0x7fffffffu) > 0x7f800000u ? (b >> 16) | 0x40u : (b + 0x7fffu + ((b >> 16) & "
            "1u)) >> 16)",
            {bits});
    }
    // The last bit of 0.5f is worth the least f16, so adding it rounds a denormal.
    const NodeId denormal = graph.reinterpret(graph.apply("(x) => abs(x) + 0.5f", {single}), PAR_U32);
    return graph.apply(
        "(b, denormal) => m = b & 0x7fffffffu; u16(((b >> 16) & 0x8000u) | (m > 0x7f800000u ? 0x7e00u : "
        "m >= 0x477ff000u ? 0x7c00u : m < 0x38800000u ? denormal - 0x3f000000u : "
        "(m - 0x38000000u + 0xfffu + ((m >> 13) & 1u)) >> 13))",
        {bits, denormal});
}

float decode_half(const void* element, par_type type) {
    return type == PAR_F16 ? float{load<par::float16>(element)} : float{load<par::bfloat16>(element)};
}

NodeId rank_of(Graph& graph, NodeId stored, par_type type, par_order order) {
    const KeyFormat format(type, order);
    const NodeId bits = graph.convert(graph.reinterpret(stored, unsigned_type(size_of(type))), format.word);
    const std::string flip = format.text(format.flip);
    if (!is_float(type) && !is_half(type))
        return format.flip == 0 ? bits : graph.apply("(b) => b ^ " + flip, {bits});
    const std::string ones = format.text(format.ones);
    const std::string sign = format.text(format.sign);
    return graph.apply(
        concat("(b) => (b & ", format.text(format.ones >> 1), ") > ", format.text(bits_of_infinity(type)),
               " ? ", ones, " : ((b >= ", sign, " ? ", sign, " - b : b) ^ ", flip, ") & ", ones),
        {bits});
}

NodeId integer_of_rank(Graph& graph, NodeId rank, par_type type, par_order order) {
    const KeyFormat format(type, order);
    const NodeId word = graph.convert(rank, format.word);
    return graph.convert(
        format.flip == 0 ? word : graph.apply("(b) => b ^ " + format.text(format.flip), {word}),
        storage_type(type));
}

}  // namespace libpar::views

// What any map may have: loops, searches of a table, random numbers and very many bound values.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "conformance/check_list.h"
#include "conformance/operators.h"
#include "conformance/reference.h"

namespace conformance {
namespace {

constexpr auto kLoopSizes = std::to_array<size_t>({1, 70, 3000, 40'001});

Trial transform_trial(const Operator& op, std::vector<Argument> arguments, const Column& expected) {
    arguments.push_back(output("out", Layout::kPacked, expected, same_number));
    return {std::move(arguments), [op](par_context* context, const Arrays& a) {
                return par_transform(context, a.data(), a.size() - 1, a.back(), op.get());
            }};
}

// The two variables swap, so each must get the other's old value.
constexpr const char* kEuclid =
    "(a, b) => for (k = 0; k < 100; ++k) { if (b == 0) break; r = a % b; a = b; b = r; } a";

Trial divisors(size_t size, uint64_t seed) {
    const std::array in{generate(PAR_U32, size, Pattern::kRandomBits, seed),
                        generate(PAR_U32, size, Pattern::kPowersOfTwo, seed + 1)};
    Column expected(PAR_U32, size);
    for (size_t j = 0; j < size; ++j)
        expected.set(j, std::gcd(in[0].get<uint32_t>(j), in[1].get<uint32_t>(j)));
    return transform_trial(parse(kEuclid), {packed_input("a", in[0]), packed_input("b", in[1])}, expected);
}

Trial common_divisor(size_t size, uint64_t seed) {
    Random random(seed);
    std::vector<uint32_t> in(size);
    for (uint32_t& value : in) value = 84 * static_cast<uint32_t>(random.below(1000));
    const uint32_t total = std::accumulate(in.begin(), in.end(), 0U, std::gcd<uint32_t, uint32_t>);
    return {
        {packed_input("in", Column::of(in)), output("out", Layout::kPacked, Column::of<uint32_t>({total}))},
        [op = assumed_associative(parse(kEuclid))](par_context* context, const Arrays& a) {
            return par_reduce(context, a[0], a[1], op.get(), nullptr);
        }};
}

Trial bounds(par_type type, size_t size, uint64_t seed) {
    const Column table = sorted(
        generate(type, seed % 2 == 0 ? size / 3 : size % 5, Pattern::kEdgeValues, seed), PAR_ASCENDING);
    const Column keys = generate(type, size, Pattern::kEdgeValues, seed + 1);
    std::vector<int64_t> expected(size);
    with_type(type, [&]<class T>(T) {
        std::vector<T> values(table.size);
        for (size_t j = 0; j < table.size; ++j) values[j] = table.get<T>(j);
        const auto less = [](T a, T b) { return !std::isnan(a) && (std::isnan(b) || a < b); };
        for (size_t j = 0; j < size; ++j) {
            const auto [low, high] = std::equal_range(values.begin(), values.end(), keys.get<T>(j), less);
            expected[j] = (low - values.begin()) << 32 | (values.end() - high);
        }
    });
    return transform_trial(parse("(t, key) => lower_bound(t, key) << 32 | (size(t) - upper_bound(t, key))"),
                           {packed_input("table", table), packed_input("keys", keys)}, Column::of(expected));
}

// The first two words of each of the three vectors that Random123 gives for Philox4x32-10.
Trial philox_vectors(size_t size, uint64_t /*seed*/) {
    using Vector = std::array<uint64_t, 4>;
    constexpr std::array kVectors{
        Vector{0, 0, 0, 0xe169c58d6627e8d5}, Vector{UINT64_MAX, UINT64_MAX, UINT64_MAX, 0x41c83b0e408f276d},
        Vector{0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e, 0x94fdccebd16cfe09}};
    std::array<Column, 4> columns;
    for (size_t k = 0; k < columns.size(); ++k) {
        columns[k] = Column(PAR_U64, size);
        for (size_t j = 0; j < size; ++j) columns[k].set(j, kVectors[j % kVectors.size()][k]);
    }
    return transform_trial(
        parse("(key, low, high) => philox(key, low, high)"),
        {packed_input("key", columns[0]), packed_input("low", columns[1]), packed_input("high", columns[2])},
        columns[3]);
}

Trial fractions(size_t size, uint64_t seed) {
    const Column bits = generate(PAR_U64, size, Pattern::kEdgeValues, seed);
    Column expected(PAR_F64, size);
    for (size_t j = 0; j < size; ++j) {
        const auto word = bits.get<uint64_t>(j);
        expected.set(j, std::ldexp(word >> 12, -52) - std::ldexp(static_cast<uint32_t>(word) >> 9, -23));
    }
    return transform_trial(parse("(x) => uniform(x) - bit_cast<f32>(bit_cast<i32>(uniform(u32(x))))"),
                           {packed_input("bits", bits)}, expected);
}

// No device's kernels take this many parameters.
Trial many_values(size_t size, uint64_t seed) {
    constexpr size_t kRounds = 250;
    const Column x = generate(PAR_U32, size, Pattern::kRandomBits, seed);
    Column expected = x;
    std::vector<Column> values;
    std::string parameters = "(r";
    std::string rounds;
    for (size_t round = 0; round < kRounds; ++round) {
        const auto factor = static_cast<uint32_t>(seed * (round + 1) | 1);
        const auto term = static_cast<uint8_t>(seed + round);
        values.insert(values.end(), {Column::of<uint32_t>({factor}), Column::of<uint8_t>({term})});
        const std::string number = std::to_string(round);
        parameters.append(", a").append(number).append(", b").append(number);
        rounds.append("r = r * a").append(number).append(" + b").append(number).append("; ");
        for (size_t j = 0; j < size; ++j) expected.set(j, expected.get<uint32_t>(j) * factor + term);
    }
    return transform_trial(parse(parameters + ") => " + rounds + 'r', values), {packed_input("x", x)},
                           expected);
}

}  // namespace

std::vector<Check> loop_checks() {
    CheckList list;
    const auto add = [&](const std::string& what, const CheckList::Make& make) {
        for (const size_t size : kLoopSizes) list.add(what, size, make);
    };
    add("par_transform by Euclid's algorithm", divisors);
    add("par_reduce by Euclid's algorithm", common_divisor);
    for (const par_type type : {PAR_I16, PAR_U64, PAR_F32})
        add("par_transform that searches " + type_name(type), std::bind_front(bounds, type));
    add("par_transform by Philox", philox_vectors);
    add("par_transform of bits to fractions", fractions);
    add("par_transform with 500 bound values", many_values);
    return list.checks;
}

}  // namespace conformance

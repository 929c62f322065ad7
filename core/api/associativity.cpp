#include "api/associativity.h"

#include <cmath>

#include "host/eval/evaluator.h"
#include "host/runtime/arena.h"
#include "process/float_mode.h"

namespace libpar {
namespace {

constexpr size_t kTriples = 32;
// An operator may be associative only for the values that a program has, so any sign of it is enough.
constexpr size_t kMostAgreeingTriples = 3;
// Rounding moves a result of a few operations by much less than this share.
constexpr double kClearDifference = 1e-4;

// These fit every type, and c is well above a, so that even a mean of integers shows its grouping.
constexpr std::array<size_t, 3> triple(size_t j) { return {1 + j * 5 % 13, 2 + j * 7 % 17, 22 + j * 3 % 19}; }

template <class T>
bool is_clearly_not_associative(host::Evaluator& evaluator, par_type type) {
    using Numbers = std::array<T, kTriples>;
    const auto combine = [&](const Numbers& left, const Numbers& right) {
        const std::array inputs{packed_array(left.data(), kTriples, type),
                                packed_array(right.data(), kTriples, type)};
        Numbers results{};
        evaluator.evaluate(inputs, {0, kTriples}, reinterpret_cast<std::byte*>(results.data()));
        return results;
    };
    std::array<Numbers, 3> operands{};
    for (size_t j = 0; j < kTriples; ++j) {
        for (size_t k = 0; k < operands.size(); ++k) operands[k][j] = static_cast<T>(triple(j)[k]);
    }
    const auto& [a, b, c] = operands;
    const Numbers left_first = combine(combine(a, b), c);
    const Numbers right_first = combine(a, combine(b, c));
    size_t agreeing = 0;
    for (size_t j = 0; j < kTriples; ++j) {
        const auto x = static_cast<double>(left_first[j]);
        const auto y = static_cast<double>(right_first[j]);
        const bool differ = std::is_integral_v<T>
                                ? left_first[j] != right_first[j]
                                : std::abs(x - y) > kClearDifference * (std::abs(x) + std::abs(y));
        agreeing += differ ? 0 : 1;
    }
    return agreeing <= kMostAgreeingTriples;
}

// FNV-1a over words, never 0. A collision only skips one probe.
uint64_t fingerprint(std::span<const par_value> values) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const par_value& value : values) hash = (hash ^ value.bits) * 0x100000001b3;
    return hash != 0 ? hash : 1;
}

}  // namespace

void require_associative(const par_op& op, const char* name, const Operation& combine) {
    const auto& expression = std::get<ExpressionOp>(op.kind);
    const uint64_t values = fingerprint(combine.values);
    if (expression.is_assumed_associative ||
        combine.code->last_associative_values.load(std::memory_order_relaxed) == values)
        return;

    static constexpr auto kProbes =
        per_type([]<class T>(T /*zero*/) { return &is_clearly_not_associative<T>; });
    const par_type type = combine.code->tree.result();
    const StandardFloatMode mode;
    host::ScratchPool pool;
    host::run_in_scratch(pool, [&](host::Arena& arena) {
        host::Evaluator evaluator(arena, combine, host::InstructionSet::kBaseline);
        if (arena.measuring() || !kProbes[type](evaluator, type)) return;
        fail(PAR_ERROR_EXPRESSION, name, ' ', in_quotes(expression.formula->expression().text),
             " is not associative for ", type_name(type),
             ", and both of its operands may be partial results. To map the elements first, use "
             "transform_reduce, or "
             "a transform before a scan. If it is associative for your values, say so with "
             "par_op_assume_associative");
    });
    combine.code->last_associative_values.store(values, std::memory_order_relaxed);
}

}  // namespace libpar

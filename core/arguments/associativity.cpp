#include "arguments/associativity.h"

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

struct Probe {
    void (*put)(std::byte* address, size_t number);
    bool (*differ)(const std::byte* a, const std::byte* b);
};

constexpr auto kProbes = per_type([]<class T>(T /*zero*/) {
    return Probe{[](std::byte* address, size_t number) { store(address, static_cast<T>(number)); },
                 [](const std::byte* a, const std::byte* b) {
                     const auto x = static_cast<double>(load<T>(a));
                     const auto y = static_cast<double>(load<T>(b));
                     return std::is_integral_v<T>
                                ? load<T>(a) != load<T>(b)
                                : std::abs(x - y) > kClearDifference * (std::abs(x) + std::abs(y));
                 }};
});

// `room` holds kProbeArrays times kTriples tuples.
constexpr size_t kProbeArrays = 4;

bool is_clearly_not_associative(host::Evaluator& evaluator, const TupleLayout& layout, std::byte* room) {
    const par_array all = packed_array(room, kProbeArrays * kTriples, layout.type());
    const auto tuples = [&](size_t which) { return element(all, which * kTriples); };
    for (size_t k = 0; k < layout.width(); ++k) {
        const par_array column = layout.column(all, k);
        for (size_t j = 0; j < 3 * kTriples; ++j)
            kProbes[column.type].put(element(column, j), triple(j % kTriples + k)[j / kTriples]);
    }
    // (a OP b) OP c goes to the last array, and a OP (b OP c) to the first.
    evaluator.combine(tuples(0), tuples(1), kTriples, tuples(3));
    evaluator.combine(tuples(3), tuples(2), kTriples, tuples(3));
    evaluator.combine(tuples(1), tuples(2), kTriples, tuples(1));
    evaluator.combine(tuples(0), tuples(1), kTriples, tuples(0));
    size_t agreeing = 0;
    for (size_t j = 0; j < kTriples; ++j) {
        bool differ = false;
        for (size_t k = 0; k < layout.width(); ++k) {
            const par_array column = layout.column(all, k);
            differ |= kProbes[column.type].differ(element(column, j), element(column, 3 * kTriples + j));
        }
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

    const TupleLayout& layout = combine.code->layout;
    const StandardFloatMode mode;
    host::ScratchPool pool;
    host::run_in_scratch(pool, [&](host::Arena& arena) {
        host::Evaluator evaluator(arena, combine, host::InstructionSet::kBaseline);
        std::byte* const room = arena.take(kProbeArrays * kTriples * size_of(layout.type()));
        if (arena.measuring() || !is_clearly_not_associative(evaluator, layout, room)) return;
        fail(PAR_ERROR_EXPRESSION, name, ' ', in_quotes(expression.formula->expression().text),
             " is not associative for ", layout.width() == 1 ? type_name(layout.type()) : "these tuples",
             ", and both of its operands may be partial results. To map the elements first, use "
             "transform_reduce, or "
             "a transform before a scan. If it is associative for your values, say so with "
             "par_op_assume_associative");
    });
    combine.code->last_associative_values.store(values, std::memory_order_relaxed);
}

}  // namespace libpar

#include "request/builtins.h"

#include "expr/formula_cache.h"
#include "expr/semantics.h"

namespace libpar {
namespace {

struct Builtin {
    std::string_view name;
    std::string_view text;
    expr::Op op;
};

// This is indexed by PAR_OP_* code, which leaves 0 for the identity function.
constexpr std::array<Builtin, 8> kBuiltins{{{"", "(x) => x", expr::Op::kConvert},
                                            {"PAR_SUM", "(a, b) => a + b", expr::Op::kAdd},
                                            {"PAR_PRODUCT", "(a, b) => a * b", expr::Op::kMultiply},
                                            {"PAR_MIN", "(a, b) => min(a, b)", expr::Op::kMin},
                                            {"PAR_MAX", "(a, b) => max(a, b)", expr::Op::kMax},
                                            {"PAR_BIT_AND", "(a, b) => a & b", expr::Op::kBitAnd},
                                            {"PAR_BIT_OR", "(a, b) => a | b", expr::Op::kBitOr},
                                            {"PAR_BIT_XOR", "(a, b) => a ^ b", expr::Op::kBitXor}}};

// A union never destroys its member, so the operators still serve the program's static destructors.
union Operators {
    constexpr Operators()
        : all{{{BuiltinOp{1}},
               {BuiltinOp{2}},
               {BuiltinOp{3}},
               {BuiltinOp{4}},
               {BuiltinOp{5}},
               {BuiltinOp{6}},
               {BuiltinOp{7}}}} {}
    ~Operators() {}  // NOLINT(modernize-use-equals-default): the default one is deleted

    std::array<par_op, kBuiltins.size() - 1> all;
};
constinit const Operators kOperators;

// This is indexed as kBuiltins is. A sum of nothing is +0, unlike the neutral element.
template <class T>
constexpr std::array<T, kBuiltins.size()> kIdentities{0,
                                                      0,
                                                      expr::neutral<expr::Op::kMultiply, T>(),
                                                      expr::neutral<expr::Op::kMin, T>(),
                                                      expr::neutral<expr::Op::kMax, T>(),
                                                      expr::neutral<expr::Op::kBitAnd, T>()};

// A choice between two integers by their order is their minimum or maximum. Any other node is left as it is.
expr::Node as_extreme(const expr::Node& node, const expr::TypedTree& tree) {
    using enum expr::Op;
    if (node.op != kSelect || !is_integer(node.type)) return node;
    const auto [condition, first, second, unused] = node.operands;
    const expr::Node& test = tree.nodes[condition];
    if ((test.op != kLess && test.op != kLessOrEqual) ||
        std::minmax(test.operands[0], test.operands[1]) != std::minmax(first, second))
        return node;
    return {test.operands[0] == first ? kMin : kMax, 2, node.type, {first, second}};
}

}  // namespace

const par_op* builtin_op(int32_t which) {
    return which >= PAR_OP_SUM && which <= PAR_OP_BIT_XOR ? &kOperators.all[which - 1] : nullptr;
}

std::string_view builtin_name(int32_t which) { return kBuiltins[which].name; }

expr::Op builtin_operation(int32_t which) { return kBuiltins[which].op; }

bool builtin_needs_integers(int32_t which) { return which >= PAR_OP_BIT_AND; }

const Formula& builtin_formula(int32_t which) {
    static constinit std::array<std::atomic<const Formula*>, kBuiltins.size()> formulas{};
    const Formula* formula = formulas[which].load(std::memory_order_acquire);
    if (formula == nullptr) {
        formula = &pinned_formula(kBuiltins[which].text);
        formulas[which].store(formula, std::memory_order_release);
    }
    return *formula;
}

int32_t builtin_spelt_by(const expr::TypedTree& combine, size_t column) {
    // Small integers are promoted and the result is converted back, which changes nothing for a built-in.
    const par_type type = expr::promoted(combine.result(column));
    const auto unconverted = [&](expr::NodeId id) -> const expr::Node& {
        const expr::Node& node = combine.nodes[id];
        return node.op == expr::Op::kConvert ? combine.nodes[node.operands[0]] : node;
    };
    const expr::Node result = as_extreme(unconverted(combine.results[column]), combine);
    const auto builtin = std::ranges::find(kBuiltins, result.op, &Builtin::op);
    if (builtin == kBuiltins.end() || result.operand_count != 2 || result.type != type) return 0;
    const expr::Node& a = unconverted(result.operands[0]);
    const expr::Node& b = unconverted(result.operands[1]);
    const bool takes_both = a.op == expr::Op::kParameter && b.op == expr::Op::kParameter &&
                            std::min(a.value, b.value) == column &&
                            std::max(a.value, b.value) == column + combine.results.size();
    return takes_both ? static_cast<int32_t>(builtin - kBuiltins.begin()) : 0;
}

const Formula& identity_formula() { return builtin_formula(0); }

const void* builtin_identity(int32_t which, par_type type) {
    static constexpr auto kRows =
        per_type([]<class T>(T /*zero*/) -> const void* { return kIdentities<T>.data(); });
    return static_cast<const std::byte*>(kRows[type]) + which * size_of(type);
}

}  // namespace libpar

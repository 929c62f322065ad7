#include "request/builtins.h"

#include "expr/formula_cache.h"
#include "expr/semantics.h"

namespace libpar {
namespace {

struct Builtin {
    std::string_view name;
    std::string_view text;
};

// This is indexed by PAR_OP_* code, which leaves 0 for the identity function.
constexpr std::array<Builtin, 8> kBuiltins{{{"", "(x) => x"},
                                            {"PAR_SUM", "(a, b) => a + b"},
                                            {"PAR_PRODUCT", "(a, b) => a * b"},
                                            {"PAR_MIN", "(a, b) => min(a, b)"},
                                            {"PAR_MAX", "(a, b) => max(a, b)"},
                                            {"PAR_BIT_AND", "(a, b) => a & b"},
                                            {"PAR_BIT_OR", "(a, b) => a | b"},
                                            {"PAR_BIT_XOR", "(a, b) => a ^ b"}}};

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

}  // namespace

const par_op* builtin_op(int32_t which) {
    return which >= PAR_OP_SUM && which <= PAR_OP_BIT_XOR ? &kOperators.all[which - 1] : nullptr;
}

std::string_view builtin_name(int32_t which) { return kBuiltins[which].name; }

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

const Formula& identity_formula() { return builtin_formula(0); }

const void* builtin_identity(int32_t which, par_type type) {
    static constexpr auto kRows =
        per_type([]<class T>(T /*zero*/) -> const void* { return kIdentities<T>.data(); });
    return static_cast<const std::byte*>(kRows[type]) + which * size_of(type);
}

}  // namespace libpar

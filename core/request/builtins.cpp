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

struct Identities {
    template <class T>
    static constexpr std::array<T, kBuiltins.size()> values() {
        std::array<T, kBuiltins.size()> identity{};
        // A sum of nothing is +0, unlike the neutral element.
        identity[PAR_OP_PRODUCT] = expr::neutral<expr::Op::kMultiply, T>();
        identity[PAR_OP_MIN] = expr::neutral<expr::Op::kMin, T>();
        identity[PAR_OP_MAX] = expr::neutral<expr::Op::kMax, T>();
        identity[PAR_OP_BIT_AND] = expr::neutral<expr::Op::kBitAnd, T>();
        return identity;
    }

    template <class T>
    static constexpr std::array<T, kBuiltins.size()> kValues = values<T>();

    template <class T>
    static constexpr const void* entry() {
        return kValues<T>.data();
    }
};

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
    static constexpr auto kIdentities = per_type<Identities>();
    return static_cast<const std::byte*>(kIdentities[type]) + which * size_of(type);
}

}  // namespace libpar

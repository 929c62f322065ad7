#include "expr/print_helpers.h"

#include "expr/print_values.h"
#include "expr/vocabulary.h"
#include "par/cpp/detail/philox.hpp"

namespace libpar::expr {
namespace {

struct AtomicForm {
    std::string_view macro;
    Op combines;
};

// These are in the order of Op, from kAtomicAdd on.
constexpr auto kAtomicForms = std::to_array<AtomicForm>({{"ADD", Op::kAdd},
                                                         {"MIN", Op::kMin},
                                                         {"MAX", Op::kMax},
                                                         {"AND", Op::kBitAnd},
                                                         {"OR", Op::kBitOr},
                                                         {"EXCHANGE", Op::kNext}});

}  // namespace

std::string Helpers::define(std::string_view what, par_type result, std::string_view parameters,
                            std::string_view body) {
    std::string name = concat(prefix_, '_', what);
    if (names_.insert(name).second)
        definitions_ +=
            concat("PAR_FUNCTION ", c_type(result), ' ', name, '(', parameters, ") {\n", body, "}\n");
    return name;
}

// C, OpenCL C and the GPU compilers all allow this use of a union.
std::string Helpers::reinterpreter(par_type from, par_type to) {
    return define(concat(type_name(from), "_as_", type_name(to)), to, concat(c_type(from), " x"),
                  concat("    union { ", c_type(from), " from; ", c_type(to),
                         " to; } both;\n    both.from = x;\n    return both.to;\n"));
}

std::string Helpers::as(par_type to, par_type from, std::string_view value) {
    return concat(from != to ? reinterpreter(from, to) : "", '(', value, ')');
}

std::string Helpers::philox() {
    using Philox = par::detail::Philox;
    return define("philox", PAR_U64, "par_u64 key, par_u64 low, par_u64 high",
                  concat("    par_u32 k0 = (par_u32)key, k1 = (par_u32)(key >> 32);\n"
                         "    par_u32 x0 = (par_u32)low, x1 = (par_u32)(low >> 32);\n"
                         "    par_u32 x2 = (par_u32)high, x3 = (par_u32)(high >> 32);\n"
                         "    for (int turn = 0; turn < ",
                         Philox::kRounds,
                         "; ++turn) {\n"
                         "        const par_u64 a = (par_u64)x0 * ",
                         Philox::kMultipliers[0],
                         "u;\n"
                         "        const par_u64 b = (par_u64)x2 * ",
                         Philox::kMultipliers[1],
                         "u;\n"
                         "        x0 = (par_u32)(b >> 32) ^ x1 ^ k0;\n"
                         "        x2 = (par_u32)(a >> 32) ^ x3 ^ k1;\n"
                         "        x1 = (par_u32)b;\n"
                         "        x3 = (par_u32)a;\n"
                         "        k0 += ",
                         Philox::kKeySteps[0],
                         "u;\n"
                         "        k1 += ",
                         Philox::kKeySteps[1],
                         "u;\n"
                         "    }\n"
                         "    return (par_u64)x1 << 32 | x0;\n"));
}

// A dialect may have an instruction for the operation. Without one, it is a compare-and-swap loop on the
// bits.
std::string Helpers::atomic(Op op, par_type type) {
    const par_type bits = unsigned_type(size_of(type));
    const std::string what = concat(spelling(op), '_', type_name(type));
    const std::string place = concat("PAR_GLOBAL ", c_type(type), "* place, ", c_type(type));
    const std::string word = concat("(PAR_GLOBAL ", c_type(bits), "*)place");
    const std::string swap = concat("PAR_COMPARE_EXCHANGE_", bits_in(type), '(', word, ", ");
    const std::string new_bits = as(bits, type, "x");
    if (op == Op::kCompareExchange) {
        const std::string found = concat(swap, as(bits, type, "expected"), ", ", new_bits, ')');
        return define(what, type, concat(place, " expected, ", c_type(type), " x"),
                      concat("    return ", as(type, bits, found), ";\n"));
    }
    const auto [name, combines] = kAtomicForms[static_cast<size_t>(op) - static_cast<size_t>(Op::kAtomicAdd)];
    const bool is_extreme = combines == Op::kMin || combines == Op::kMax;
    const bool is_float_arithmetic = is_float(type) && op != Op::kExchange;
    const std::string macro = concat("PAR_ATOMIC_", name, is_float_arithmetic ? "_F" : "_", bits_in(type));
    const std::string native = is_extreme || is_float_arithmetic
                                   ? concat(macro, "(place, x)")
                                   : as(type, bits, concat(macro, '(', word, ", ", new_bits, ')'));
    const std::string old = as(type, bits, "seen");
    const std::string wanted = as(bits, type, print_value({combines, 2, type}, {"old", "x"}, type));
    return define(what, type, concat(place, " x"),
                  concat("#ifdef ", macro, "\n    return ", native,
                         ";\n#else\n"
                         "    for (",
                         c_type(bits), " seen = *(volatile PAR_GLOBAL ", c_type(bits),
                         "*)place;;) {\n"
                         "        const ",
                         c_type(type), " old = ", old,
                         ";\n"
                         "        const ",
                         c_type(bits), " wanted = ", wanted, ";\n",
                         is_extreme ? "        if (wanted == seen) return old;\n" : "", "        const ",
                         c_type(bits), " found = ", swap,
                         "seen, wanted);\n"
                         "        if (found == seen) return old;\n"
                         "        seen = found;\n"
                         "    }\n#endif\n"));
}

}  // namespace libpar::expr

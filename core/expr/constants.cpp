#include "expr/constants.h"

#include "expr/errors.h"

namespace libpar::expr {
namespace {

Int128 wrapped(Int128 value, par_type type) {
    const Int128 bits = value & all_ones(type);
    return bits > highest_integer(type) ? bits - all_ones(type) - 1 : bits;
}

// The operands have the operation's type, and a divisor or shift count is in range.
std::optional<Int128> exact_result(Op op, Int128 a, Int128 b, par_type type) {
    switch (op) {
        case Op::kConvert:
        case Op::kPlus: return a;
        case Op::kNegate: return -a;
        case Op::kBitNot: return ~a;
        case Op::kAdd: return a + b;
        case Op::kSubtract: return a - b;
        case Op::kMultiply:
            return is_signed(type) ? a * b
                                   : static_cast<Int128>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
        case Op::kDivide: return a / b;
        case Op::kRemainder: return a % b;
        case Op::kShiftLeft: return a * (Int128{1} << b);
        case Op::kShiftRight: return a >> b;
        case Op::kBitAnd: return a & b;
        case Op::kBitOr: return a | b;
        case Op::kBitXor: return a ^ b;
        default: return std::nullopt;
    }
}

class ConstantFolder {
public:
    ConstantFolder(const Expression& expression, std::span<const par_type> types)
        : source_(expression), types_(types) {}

    void run(std::span<const par_type> results) {
        for (NodeId id = 0; id < source_.nodes.size(); ++id) {
            check_operands(id);
            constants_.push_back(fold(id));
        }
        for (size_t k = 0; k < results.size(); ++k) check_use_as(results[k], source_.results[k]);
    }

private:
    struct Constant {
        std::optional<Int128> value{};
        std::optional<NodeId> lossy_division{};  // The division in it that dropped a fraction.
    };

    void check_use_as(par_type type, NodeId id) const {
        if (const auto division = constants_[id].lossy_division; division && is_float(type))
            fail_at_node(*division,
                         "this division of integers drops its fraction; write a float, as in 1.0 / 2");
    }

    void check_operands(NodeId id) const {
        const Node& node = source_.nodes[id];
        const auto [a, b, c, d] = node.operands;
        const par_type type = is_comparison(node.op) ? common_type(types_[a], types_[b]) : types_[id];
        const bool divides = node.op == Op::kDivide || node.op == Op::kRemainder;
        if (divides && is_integer(type) && constants_[b].value == 0) fail_at_node(id, "this divides by zero");
        if (node.op == Op::kShiftLeft || node.op == Op::kShiftRight) {
            const size_t bits = size_of(type) * 8;
            if (const Int128 count = constants_[b].value.value_or(0); count < 0 || count >= bits)
                fail_at_node(id, "a shift of ", type_name(type), " needs a count from 0 to ", bits - 1);
        }
        const auto is_decimal = [&](NodeId operand) {
            return source_.nodes[operand].op == Op::kLiteral && source_.text[source_.offsets[operand]] != '0';
        };
        if (node.op == Op::kBitXor && is_decimal(a) && is_decimal(b) &&
            (constants_[a].value == 2 || constants_[a].value == 10))
            fail_at_node(id, "^ is an exclusive or; for a power, write pow(10, 6), 1e6 or 1 << 6");
        if (node.op == Op::kIndexedRead || node.op == Op::kShapedRead) return;
        // Sums, products and bit operations wrap to the same bits whatever the sign, and orderings go by
        // value.
        const bool minds_sign = divides || node.op == Op::kSelect || node.op == Op::kValueOr ||
                                node.op == Op::kEqual || node.op == Op::kNotEqual;
        for (const NodeId operand : node.used_operands().subspan(node.op == Op::kSelect ? 1 : 0)) {
            check_use_as(type, operand);
            if (minds_sign && is_unsigned(type) && constants_[operand].value.value_or(0) < 0) {
                fail_at_node(operand, "this negative number would become a huge ", type_name(type),
                             "; write ", type_name(type),
                             "(...) if that is meant, or else cast the other operand to a signed type");
            }
        }
    }

    Constant fold(NodeId id) const {
        const Node& node = source_.nodes[id];
        const par_type type = types_[id];
        if (!is_integer(type)) return {};
        if (node.op == Op::kLiteral) return {node.value};
        std::array<Int128, 4> operands{};
        Constant result;
        for (size_t k = 0; k < node.operand_count; ++k) {
            const Constant& operand = constants_[node.operands[k]];
            if (!operand.value) return {};
            operands[k] = wrapped(*operand.value, type);
            if (operand.lossy_division && node.op != Op::kConvert)
                result.lossy_division = operand.lossy_division;
        }
        const auto [a, b, c, d] = operands;
        const std::optional<Int128> exact = exact_result(node.op, a, b, type);
        if (!exact) return {};
        result.value = wrapped(*exact, type);
        const bool only_sets_sign_bit = node.op == Op::kShiftLeft && *exact >= 0 && *exact <= all_ones(type);
        if (is_signed(type) && result.value != exact && !only_sets_sign_bit)
            fail_at_node(id, "this constant overflows ", type_name(type),
                         "; give an operand a wider type, as in 1ll or 1.0");
        if (node.op == Op::kDivide && *exact * b != a) result.lossy_division = id;
        return result;
    }

    template <class... Parts>
    [[noreturn]] void fail_at_node(NodeId id, const Parts&... parts) const {
        fail_at(source_.text, source_.offsets[id], parts...);
    }

    const Expression& source_;
    std::span<const par_type> types_;
    std::vector<Constant> constants_;
};

}  // namespace

void refuse_faulty_constants(const Expression& expression, std::span<const par_type> types,
                             std::span<const par_type> results) {
    ConstantFolder(expression, types).run(results);
}

}  // namespace libpar::expr

#include "expr/typing.h"

#include <bit>
#include <cmath>

#include "expr/checks.h"
#include "expr/constants.h"
#include "expr/math_floats.h"
#include "expr/tables.h"
#include "expr/vocabulary.h"

namespace libpar::expr {
namespace {

class Typer {
public:
    Typer(const Expression& expression, const Signature& signature)
        : source_(expression), signature_(signature), here_{expression}, tables_(nodes_, signature, here_) {}

    TypedTree run() && {
        if (source_.first_write && !is_kernel())
            fail_at(source_.text, *source_.first_write, "only the body of par_forall can store");
        if (source_.results.size() != signature_.results.size()) {
            fail(PAR_ERROR_EXPRESSION, in_quotes(source_.text), " has ",
                 counted(source_.results.size(), "result"), ", not ", signature_.results.size());
        }
        std::vector<par_type> types;
        for (; here_.node < source_.nodes.size(); ++here_.node) {
            Node node = with_operands_from(source_.nodes[here_.node], typed_);
            widen_non_finite_operands(node);
            typed_.push_back(type_node(node));
            types.push_back(type(typed_.back()));
        }
        refuse_faulty_constants(source_, types, signature_.results);
        TypedTree tree{.parameters = {signature_.parameters.begin(), signature_.parameters.end()}};
        for (size_t k = 0; k < source_.results.size(); ++k) {
            const NodeId value = typed_[source_.results[k]];
            const par_type wanted = signature_.results[k] != 0 ? signature_.results[k] : type(value);
            tree.results.push_back(
                nodes_.convert(signature_.role == Role::kPredicate ? nodes_.truth(value) : value, wanted));
        }
        tree.nodes = nodes_.take();
        for (size_t k = 0; k < signature_.input_count; ++k) tree.input_reads.push_back(reads_of(k));
        if (is_kernel()) place_checks(tree);
        finish(tree);
        return tree;
    }

private:
    bool is_kernel() const { return signature_.role == Role::kKernel; }

    // An array that a kernel does not use may have any size.
    uint8_t reads_of(size_t input) const {
        const Parameter& parameter = source_.parameters[input];
        const bool by_index = parameter.indexed || (is_kernel() && !parameter.read_by_value);
        return (by_index ? PAR_READ_BY_INDEX : 0) |
               (parameter.read_by_value || !by_index ? PAR_READ_BY_VALUE : 0) |
               (tables_.is_output(input) ? PAR_READ_AND_WRITE : 0);
    }

    // The names inf and nan are f32, so as to widen no float. Beside an integer they are f64, so as not to
    // round that.
    void widen_non_finite_operands(Node& node) {
        const Node& written = source_.nodes[here_.node];
        const size_t first = node.op == Op::kSelect ? 1 : 0;
        const auto is_non_finite = [&](NodeId id) -> bool { return is_non_finite_[id]; };
        const bool is_name = node.op == Op::kLiteral && node.type == PAR_F32 &&
                             !std::isfinite(std::bit_cast<float>(static_cast<uint32_t>(node.value)));
        const bool passes_on = node.op == Op::kPlus || node.op == Op::kNegate || node.op == Op::kSelect;
        is_non_finite_.push_back(
            is_name ||
            (passes_on && std::ranges::all_of(written.used_operands().subspan(first), is_non_finite)));
        if (is_pinned(node.op) || node.op == Op::kAssign ||
            std::ranges::none_of(node.used_operands().subspan(first),
                                 [&](NodeId id) { return is_integer(type(id)); }))
            return;
        for (size_t k = first; k < node.operand_count; ++k) {
            if (is_non_finite(written.operands[k]))
                node.operands[k] = nodes_.convert(node.operands[k], PAR_F64);
        }
    }

    // `node` comes from the syntax tree, but its operands already refer to typed nodes.
    NodeId type_node(Node node) {
        const auto [a, b, c, d] = node.operands;
        if (writes(node.op)) return tables_.write(node, read_in_operand(1));
        switch (node.op) {
            case Op::kLiteral: return nodes_.add(node);
            case Op::kIndex: return tables_.element_index();
            case Op::kParameter: return parameter(node);
            case Op::kDimensionIndex: return tables_.coordinate(node.value);
            case Op::kExtent: return tables_.extent(node.value);
            case Op::kSize: return tables_.size(node.value);
            case Op::kIndexedRead:
            case Op::kShapedRead:
                return is_kernel() ? tables_.checked_value(node) : tables_.value_or_zero(node);
            case Op::kCheckedRead: return tables_.checked_value(read_in_operand(0));
            case Op::kValueOr: return tables_.value_or(read_in_operand(0), b);
            case Op::kLowerBound:
            case Op::kUpperBound: return tables_.search(node.op, node.value, a);
            case Op::kLoopBound: return loop_bound(a);
            case Op::kAssign: return assign(a, b, c);
            case Op::kCarried:
            case Op::kNext:
            case Op::kResult: node.type = type(a); return nodes_.add(node);
            case Op::kLoop:
            case Op::kRepeat: node.type = PAR_I32; return nodes_.add(node);
            case Op::kConvert: return nodes_.convert(a, node.type);
            case Op::kReinterpret: return bit_cast(a, node.type);
            case Op::kPlus: return nodes_.convert(a, promoted(type(a)));
            case Op::kNegate:
            case Op::kAbs:
            case Op::kAdd:
            case Op::kSubtract:
            case Op::kMultiply:
            case Op::kDivide: return nodes_.computed_in(nodes_.common_type_of(node), node);
            case Op::kMin:
            case Op::kMax: return nodes_.extreme(node.op, a, b);
            case Op::kBitNot:
            case Op::kRemainder:
            case Op::kBitAnd:
            case Op::kBitOr:
            case Op::kBitXor:
                require_integers(node);
                return nodes_.computed_in(nodes_.common_type_of(node), node);
            case Op::kShiftLeft:
            case Op::kShiftRight: require_integers(node); return nodes_.computed_in(promoted(type(a)), node);
            case Op::kLess:
            case Op::kLessOrEqual:
            case Op::kEqual:
            case Op::kNotEqual: return nodes_.compare(node.op, a, b);
            case Op::kGreater: return nodes_.compare(Op::kLess, b, a);
            case Op::kGreaterOrEqual: return nodes_.compare(Op::kLessOrEqual, b, a);
            case Op::kIsNan: return nodes_.compare(Op::kNotEqual, a, a);
            case Op::kIsInf: return is_infinite(float_operand(node, 0)).id();
            case Op::kRint: return nearest_even(float_operand(node, 0)).id();
            case Op::kCopySign: return with_sign_of(float_operand(node, 0), float_operand(node, 1)).id();
            case Op::kNot: return nodes_.compare(Op::kEqual, a, nodes_.zero(type(a)));
            case Op::kAnd: return nodes_.both(a, b);
            case Op::kOr: return nodes_.either(a, b);
            case Op::kSelect: return nodes_.select(a, b, c);
            case Op::kClamp: return nodes_.clamp(node);
            case Op::kPopcount:
            case Op::kClz: require_integers(node); return nodes_.add({node.op, 1, PAR_I32, {a}});
            case Op::kPhilox: require_integers(node); return nodes_.computed_in(PAR_U64, node);
            case Op::kUniform: return uniform(a);
            default: return nodes_.computed_in(float_type_of(node), node);
        }
    }

    Node read_in_operand(size_t k) const {
        return with_operands_from(source_.nodes[source_.nodes[here_.node].operands[k]], typed_);
    }

    NodeId parameter(Node node) {
        if (tables_.is_output(node.value)) {
            const std::string& name = source_.parameters[node.value].name;
            here_.fail(in_quotes(name), " is an output, so it is read and written with an index, as in ",
                       name, "[i]");
        }
        node.type = signature_.parameters[node.value];
        if (node.value < signature_.input_count) node.variation = Variation::kArbitrary;
        return nodes_.convert(nodes_.add(node),
                              signature_.role == Role::kBuiltin ? signature_.results[0] : node.type);
    }

    NodeId loop_bound(NodeId value) {
        if (!is_integer(type(value)))
            here_.fail("a loop's bounds must be integers, not ", type_name(type(value)));
        if (type(value) == PAR_U64)
            value = nodes_.binary(Op::kMin, PAR_U64, value, nodes_.constant(PAR_U64, INT64_MAX));
        return nodes_.convert(value, PAR_I64);
    }

    // A name has no declared type, so `sum = 0` before a loop must not quietly make it truncate floats.
    NodeId assign(NodeId guard, NodeId value, NodeId old) {
        const par_type kept = type(old);
        if (common_type(kept, type(value)) != promoted(kept)) {
            here_.fail("this name is ", type_name(kept), " outside the block, and cannot hold the ",
                       type_name(type(value)), " that it gets here; convert one of the two, as in ",
                       type_name(type(value)), "(0)");
        }
        value = nodes_.convert(value, kept);
        return nodes_[guard] == literal(PAR_I32, 1) ? value
                                                    : nodes_.convert(nodes_.select(guard, value, old), kept);
    }

    NodeId bit_cast(NodeId value, par_type to) {
        if (size_of(type(value)) != size_of(to))
            here_.fail("bit_cast needs types of one size, not ", type_name(type(value)), " and ",
                       type_name(to));
        return nodes_.reinterpret(value, to);
    }

    // The highest bits become the fraction of a float from 1 up to 2. That takes no conversion from an
    // integer.
    NodeId uniform(NodeId bits) {
        const par_type from = type(bits);
        if (from != PAR_U32 && from != PAR_U64)
            here_.fail("uniform needs a u32 or a u64, not ", type_name(from));
        const bool is_wide = from == PAR_U64;
        const par_type to = is_wide ? PAR_F64 : PAR_F32;
        const uint64_t one = is_wide ? std::bit_cast<uint64_t>(1.0) : std::bit_cast<uint32_t>(1.0F);
        const NodeId fraction =
            nodes_.binary(Op::kShiftRight, from, bits, nodes_.constant(from, is_wide ? 12 : 9));
        const NodeId above_one =
            nodes_.reinterpret(nodes_.binary(Op::kBitOr, from, fraction, nodes_.constant(from, one)), to);
        return nodes_.binary(Op::kSubtract, to, above_one, nodes_.constant(to, one));
    }

    par_type type(NodeId id) const { return nodes_.type(id); }

    // Picks the overload that C++ picks in <cmath>.
    par_type float_type_of(const Node& node) const {
        const auto is_f32 = [&](NodeId id) { return type(id) == PAR_F32; };
        return std::ranges::all_of(node.used_operands(), is_f32) ? PAR_F32 : PAR_F64;
    }

    Term float_operand(const Node& node, size_t k) {
        return Term(nodes_, node.operands[k]).converted(float_type_of(node));
    }

    void require_integers(const Node& node) const {
        const par_type common = nodes_.common_type_of(node);
        if (is_float(common)) here_.fail(spelling(node.op), " needs integers, not ", type_name(common));
    }

    const Expression& source_;
    const Signature& signature_;
    Cursor here_;
    Arithmetic nodes_;
    Tables tables_;
    // These two have an entry for each node of the syntax tree.
    std::vector<NodeId> typed_;
    std::vector<bool> is_non_finite_;  // whether it is just inf or nan
};

}  // namespace

TypedTree assign_types(const Expression& expression, const Signature& signature) {
    return Typer(expression, signature).run();
}

}  // namespace libpar::expr

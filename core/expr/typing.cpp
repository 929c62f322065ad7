#include "expr/typing.h"

#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "expr/constants.h"
#include "expr/errors.h"
#include "expr/vocabulary.h"

namespace libpar::expr {
namespace {

class Typer {
public:
    Typer(const Expression& expression, const Signature& signature)
        : source_(expression), signature_(signature) {}

    TypedTree run() && {
        if (source_.results.size() != signature_.results.size()) {
            fail(PAR_ERROR_EXPRESSION, in_quotes(source_.text), " has ",
                 counted(source_.results.size(), "result"), ", not ", signature_.results.size());
        }
        std::vector<NodeId> typed;
        std::vector<par_type> types;
        for (; current_ < source_.nodes.size(); ++current_) {
            Node node = source_.nodes[current_];
            for (size_t k = 0; k < node.operand_count; ++k) node.operands[k] = typed[node.operands[k]];
            widen_non_finite_operands(node);
            typed.push_back(type_node(node));
            types.push_back(type(typed.back()));
        }
        refuse_faulty_constants(source_, types, signature_.results);
        TypedTree tree{.parameters = {signature_.parameters.begin(), signature_.parameters.end()}};
        for (size_t k = 0; k < source_.results.size(); ++k) {
            const NodeId value = typed[source_.results[k]];
            const par_type wanted = signature_.results[k] != 0 ? signature_.results[k] : type(value);
            tree.results.push_back(
                convert(signature_.role == Role::kPredicate ? truth(value) : value, wanted));
        }
        tree.nodes = std::move(nodes_);
        for (const Parameter& input : std::span(source_.parameters).first(signature_.input_count)) {
            tree.input_reads.push_back((input.indexed ? PAR_READ_BY_INDEX : 0) |
                                       (input.read_by_value || !input.indexed ? PAR_READ_BY_VALUE : 0));
        }
        finish(tree);
        return tree;
    }

private:
    // The names inf and nan are f32, so as to widen no float. Beside an integer they are f64, so as not to
    // round that.
    void widen_non_finite_operands(Node& node) {
        const Node& written = source_.nodes[current_];
        const size_t first = node.op == Op::kSelect ? 1 : 0;
        const auto is_non_finite = [&](NodeId id) -> bool { return is_non_finite_[id]; };
        const bool is_name = node.op == Op::kLiteral && node.type == PAR_F32 &&
                             !std::isfinite(std::bit_cast<float>(static_cast<uint32_t>(node.value)));
        const bool passes_on = node.op == Op::kPlus || node.op == Op::kNegate || node.op == Op::kSelect;
        is_non_finite_.push_back(
            is_name ||
            (passes_on && std::ranges::all_of(written.used_operands().subspan(first), is_non_finite)));
        if (std::ranges::none_of(node.used_operands().subspan(first),
                                 [&](NodeId id) { return is_integer(type(id)); }))
            return;
        for (size_t k = first; k < node.operand_count; ++k) {
            if (is_non_finite(written.operands[k])) node.operands[k] = convert(node.operands[k], PAR_F64);
        }
    }

    // `node` comes from the syntax tree, but its operands already refer to typed nodes.
    NodeId type_node(const Node& node) {
        const auto [a, b, c] = node.operands;
        switch (node.op) {
            case Op::kLiteral: return add(node);
            case Op::kIndex: return element_index();
            case Op::kParameter: return parameter(node);
            case Op::kIndexedRead: return indexed_read(node);
            case Op::kDimensionIndex: return coordinate(dimension_of(node));
            case Op::kExtent: return extent(dimension_of(node));
            case Op::kShapedRead: return shaped_read(node);
            case Op::kConvert: return convert(a, node.type);
            case Op::kPlus: return convert(a, promoted(type(a)));
            case Op::kNegate:
            case Op::kAbs:
            case Op::kAdd:
            case Op::kSubtract:
            case Op::kMultiply:
            case Op::kDivide: return computed_in(common_type_of(node), node);
            case Op::kMin:
            case Op::kMax: return extreme(node.op, a, b);
            case Op::kBitNot:
            case Op::kRemainder:
            case Op::kBitAnd:
            case Op::kBitOr:
            case Op::kBitXor: require_integers(node); return computed_in(common_type_of(node), node);
            case Op::kShiftLeft:
            case Op::kShiftRight: require_integers(node); return computed_in(promoted(type(a)), node);
            case Op::kLess:
            case Op::kLessOrEqual:
            case Op::kEqual:
            case Op::kNotEqual: return compare(node.op, a, b);
            case Op::kGreater: return compare(Op::kLess, b, a);
            case Op::kGreaterOrEqual: return compare(Op::kLessOrEqual, b, a);
            case Op::kIsNan: return compare(Op::kNotEqual, a, a);
            case Op::kNot: return compare(Op::kEqual, a, zero(type(a)));
            // Nothing has side effects or traps, so && and || need not short-circuit.
            case Op::kAnd: return binary(Op::kBitAnd, PAR_I32, truth(a), truth(b));
            case Op::kOr: return binary(Op::kBitOr, PAR_I32, truth(a), truth(b));
            case Op::kSelect: return select(a, b, c);
            case Op::kClamp: return clamp(node);
            case Op::kPopcount:
            case Op::kClz: require_integers(node); return add({node.op, 1, PAR_I32, {a}});
            default: return computed_in(float_type_of(node), node);
        }
    }

    NodeId parameter(Node node) {
        node.type = signature_.parameters[node.value];
        if (node.value < signature_.input_count) node.variation = Variation::kArbitrary;
        return convert(add(node), signature_.role == Role::kBuiltin ? signature_.results[0] : node.type);
    }

    NodeId indexed_read(Node node) {
        if (node.value >= signature_.input_count) {
            fail_here(in_quotes(source_.parameters[node.value].name),
                      " is a bound value, so it cannot be indexed");
        }
        node.operands[0] = as_index(node.operands[0]);
        node.type = signature_.parameters[node.value];
        return add(node);
    }

    NodeId element_index() { return add({.op = Op::kIndex, .type = PAR_I64}); }

    NodeId as_index(NodeId value) {
        if (!is_integer(type(value))) fail_here("an index must be an integer, not ", type_name(type(value)));
        return convert(value, PAR_I64);
    }

    size_t rank() const {
        if (signature_.grid.rank == 0) fail_here("this needs the grid of par_transform_shaped");
        return signature_.grid.rank;
    }

    size_t dimension_of(const Node& node) const {
        if (node.value >= rank()) fail_here("the grid has only ", counted(rank(), "dimension"));
        return node.value;
    }

    NodeId extent(size_t dimension) {
        return add({Op::kParameter, 0, PAR_I64, {}, signature_.parameters.size() - rank() + dimension});
    }

    bool is_faster(size_t dimension, size_t than) const {
        return signature_.grid.layout == PAR_LAYOUT_LEFT ? dimension < than : dimension > than;
    }

    NodeId element_stride(size_t dimension) {
        NodeId product = add(literal(PAR_I64, 1));
        for (size_t other = 0; other < rank(); ++other) {
            if (is_faster(other, dimension)) product = binary(Op::kMultiply, PAR_I64, product, extent(other));
        }
        return product;
    }

    NodeId coordinate(size_t dimension) {
        if (rank() == 1) return element_index();
        const bool is_slowest = !is_faster(dimension, 0) && !is_faster(dimension, rank() - 1);
        return add({Op::kCoordinate,
                    2,
                    PAR_I64,
                    {element_stride(dimension), extent(dimension)},
                    is_slowest ? 1U : 0U});
    }

    // Computes index - from. It simplifies (from + k) - from to k, so that a constant offset stays uniform.
    NodeId distance(NodeId from, NodeId index) {
        const Node node = nodes_[index];
        const auto [a, b, unused] = node.operands;
        if (node.op == Op::kAdd && (a == from || b == from)) return a == from ? b : a;
        if (node.op == Op::kSubtract && a == from) return add({Op::kNegate, 1, PAR_I64, {b}});
        return binary(Op::kSubtract, PAR_I64, index, from);
    }

    // The read is lowered to x[i + offset], so that a stencil's neighbours are contiguous loads, not gathers.
    NodeId shaped_read(const Node& node) {
        if (node.operand_count != rank())
            fail_here("this read has ", node.operand_count, " indices, but the grid has ",
                      counted(rank(), "dimension"));
        NodeId position = element_index();
        std::array<std::optional<NodeId>, kMostDimensions> steps;
        for (size_t dimension = 0; dimension < rank(); ++dimension) {
            const NodeId index = as_index(node.operands[dimension]);
            if (index == coordinate(dimension)) continue;
            steps[dimension] = distance(coordinate(dimension), index);
            position = binary(Op::kAdd, PAR_I64, position,
                              binary(Op::kMultiply, PAR_I64, *steps[dimension], element_stride(dimension)));
        }
        NodeId value = indexed_read({Op::kIndexedRead, 1, 0, {position}, node.value});
        for (size_t dimension = 0; dimension < rank(); ++dimension) {
            if (steps[dimension]) value = zero_outside(value, dimension, *steps[dimension]);
        }
        return value;
    }

    NodeId zero_outside(NodeId value, size_t dimension, NodeId step) {
        const NodeId own = coordinate(dimension);
        const NodeId size = extent(dimension);
        if (!is_uniform(step)) {
            const NodeId is_inside = compare(
                Op::kLess, convert(binary(Op::kAdd, PAR_I64, own, step), PAR_U64), convert(size, PAR_U64));
            return convert(select(is_inside, value, zero(type(value))), type(value));
        }
        // The step is clamped so that its product with the stride cannot overflow back into range.
        const NodeId short_step =
            clamp({Op::kClamp, 3, 0, {step, add({Op::kNegate, 1, PAR_I64, {size}}), size}});
        const NodeId period = binary(Op::kMultiply, PAR_I64, size, element_stride(dimension));
        const NodeId offset = binary(Op::kMultiply, PAR_I64, short_step, element_stride(dimension));
        return add({Op::kZeroOutside, 3, type(value), {value, period, offset}, nodes_[own].value});
    }

    // Whether converting the value to `common` might turn a negative number into a huge one.
    bool may_wrap(NodeId value, par_type common) const { return is_unsigned(common) && !is_natural_[value]; }

    // Whether a node is not negative, or is so only by an overflow, which the conversion to unsigned undoes.
    bool is_natural(const Node& node) const {
        using enum Op;
        const auto natural = [&](NodeId id) -> bool { return is_natural_[id]; };
        const auto is = [&](std::initializer_list<Op> ops) {
            return std::ranges::find(ops, node.op) != ops.end();
        };
        if (!is_signed(node.type)) return is_unsigned(node.type);
        if (node.op == kConvert)
            return natural(node.operands[0]) && size_of(type(node.operands[0])) < size_of(node.type);
        if (is({kBitAnd, kMax})) return std::ranges::any_of(node.used_operands(), natural);
        if (is({kAdd, kMultiply, kDivide, kRemainder, kShiftLeft, kShiftRight, kBitOr, kBitXor, kMin}))
            return std::ranges::all_of(node.used_operands(), natural);
        return is({kLiteral, kIndex, kCoordinate, kAbs, kPopcount, kClz}) || is_comparison(node.op);
    }

    // The type of a result that is one of two values. Unlike C's, it holds both a u32 and a negative number.
    par_type type_for_either(NodeId a, NodeId b) const {
        const par_type common = common_type(type(a), type(b));
        return common == PAR_U32 && (may_wrap(a, common) || may_wrap(b, common)) ? par_type{PAR_I64} : common;
    }

    // Unlike C, it compares a signed and an unsigned integer by their values, as std::cmp_less does.
    NodeId compare(Op op, NodeId a, NodeId b) {
        const par_type common = common_type(type(a), type(b));
        const NodeId converted = add({op, 2, PAR_I32, {convert(a, common), convert(b, common)}});
        if (!may_wrap(a, common) && !may_wrap(b, common)) return converted;
        const NodeId signed_one = may_wrap(a, common) ? a : b;
        const bool holds_if_negative = op == Op::kNotEqual || (op != Op::kEqual && signed_one == a);
        const NodeId is_negative = compare(Op::kLess, signed_one, zero(type(signed_one)));
        return select(is_negative, add(literal(PAR_I32, holds_if_negative ? 1 : 0)), converted);
    }

    // Of a signed integer and a u64, the lesser fits an i64 and the greater a u64.
    NodeId extreme(Op op, NodeId a, NodeId b) {
        const par_type common = type_for_either(a, b);
        if (!may_wrap(a, common) && !may_wrap(b, common)) return binary(op, common, a, b);
        const NodeId is_ordered = compare(Op::kLess, a, b);
        if (op == Op::kMax) return select(is_ordered, b, a);
        return convert(select(is_ordered, a, b), PAR_I64);
    }

    NodeId truth(NodeId value) {
        return is_comparison(nodes_[value].op) ? value : compare(Op::kNotEqual, value, zero(type(value)));
    }

    NodeId select(NodeId condition, NodeId a, NodeId b) {
        const par_type common = type_for_either(a, b);
        if (type(condition) != PAR_I32) condition = truth(condition);
        return add({Op::kSelect, 3, common, {condition, convert(a, common), convert(b, common)}});
    }

    NodeId clamp(const Node& node) {
        const auto [value, low, high] = node.operands;
        const par_type common = common_type_of(node);
        if (std::ranges::any_of(node.used_operands(), [&](NodeId id) { return may_wrap(id, common); }))
            return extreme(Op::kMin, extreme(Op::kMax, value, low), high);
        return binary(Op::kMin, common, binary(Op::kMax, common, value, low), high);
    }

    NodeId binary(Op op, par_type result, NodeId a, NodeId b) {
        return computed_in(result, {op, 2, 0, {a, b}});
    }

    NodeId computed_in(par_type result, Node node) {
        for (size_t k = 0; k < node.operand_count; ++k) node.operands[k] = convert(node.operands[k], result);
        node.type = result;
        return add(node);
    }

    NodeId convert(NodeId value, par_type to) {
        return type(value) == to ? value : add({Op::kConvert, 1, to, {value}});
    }

    NodeId zero(par_type of) { return add(literal(promoted(of), 0)); }

    // Eliminates common subexpressions: a node that equals an earlier one gets that one's id.
    NodeId add(Node node) {
        node.variation = variation_of(node, nodes_);
        const auto [entry, is_new] = ids_.emplace(node, static_cast<NodeId>(nodes_.size()));
        if (is_new) nodes_.push_back(node);
        if (is_new) is_natural_.push_back(is_natural(node));
        return entry->second;
    }

    bool is_uniform(NodeId id) const { return nodes_[id].variation == Variation::kUniform; }
    par_type type(NodeId id) const { return nodes_[id].type; }

    par_type common_type_of(const Node& node) const {
        par_type common = PAR_I32;
        for (const NodeId operand : node.used_operands()) common = common_type(common, type(operand));
        return common;
    }

    // Picks the overload that C++ picks in <cmath>.
    par_type float_type_of(const Node& node) const {
        const auto is_f32 = [&](NodeId id) { return type(id) == PAR_F32; };
        return std::ranges::all_of(node.used_operands(), is_f32) ? PAR_F32 : PAR_F64;
    }

    void require_integers(const Node& node) const {
        const par_type common = common_type_of(node);
        if (is_float(common)) fail_here(spelling(node.op), " needs integers, not ", type_name(common));
    }

    template <class... Parts>
    [[noreturn]] void fail_here(const Parts&... parts) const {
        fail_at(source_.text, source_.offsets[current_], parts...);
    }

    const Expression& source_;
    const Signature& signature_;
    size_t current_ = 0;
    std::vector<bool> is_non_finite_;  // For each node of the syntax tree, whether it is just inf or nan.
    std::vector<Node> nodes_;
    std::vector<bool> is_natural_;  // one for each of those
    std::map<Node, NodeId> ids_;
};

}  // namespace

TypedTree assign_types(const Expression& expression, const Signature& signature) {
    return Typer(expression, signature).run();
}

}  // namespace libpar::expr

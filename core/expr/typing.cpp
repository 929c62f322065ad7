#include "expr/typing.h"

#include <map>
#include <optional>

#include "expr/errors.h"
#include "expr/vocabulary.h"
#include "par/plugin.h"

namespace libpar::expr {
namespace {

par_type promoted(par_type type) { return size_of(type) < 4 ? par_type{PAR_I32} : type; }

// C's usual arithmetic conversions. The codes from i32 to f64 happen to be in C's order of rank.
par_type common_type(par_type a, par_type b) {
    static_assert(PAR_I32 < PAR_U32 && PAR_U32 < PAR_I64 && PAR_I64 < PAR_U64 && PAR_U64 < PAR_F32 &&
                  PAR_F32 < PAR_F64);
    return std::max(promoted(a), promoted(b));
}

std::vector<Node> without_unused(const std::vector<Node>& nodes, NodeId result) {
    std::vector<bool> used(result + 1);
    used[result] = true;
    for (NodeId id = result + 1; id-- > 0;) {
        for (size_t k = 0; used[id] && k < nodes[id].operand_count; ++k) used[nodes[id].operands[k]] = true;
    }
    std::vector<Node> kept;
    std::vector<NodeId> new_ids(result + 1);
    for (NodeId id = 0; id <= result; ++id) {
        if (!used[id]) continue;
        new_ids[id] = static_cast<NodeId>(kept.size());
        Node& node = kept.emplace_back(nodes[id]);
        for (size_t k = 0; k < node.operand_count; ++k) node.operands[k] = new_ids[node.operands[k]];
    }
    return kept;
}

uint64_t uses_of(par_type type) {
    return (type == PAR_F32 ? PAR_USES_F32 : 0) | (type == PAR_F64 ? PAR_USES_F64 : 0);
}

uint64_t uses_of(const TypedTree& tree) {
    uint64_t uses = 0;
    for (const par_type type : tree.parameters) uses |= uses_of(type);
    for (const Node& node : tree.nodes) {
        const bool divides = node.type == PAR_F32 && (node.op == Op::kDivide || node.op == Op::kSqrt);
        uses |= uses_of(node.type) | (divides ? PAR_USES_F32_DIVISION : 0);
    }
    return uses;
}

class Typer {
public:
    Typer(const Expression& expression, const Signature& signature)
        : source_(expression), signature_(signature) {}

    TypedTree run() && {
        std::vector<NodeId> typed;
        for (; current_ < source_.nodes.size(); ++current_) {
            Node node = source_.nodes[current_];
            for (size_t k = 0; k < node.operand_count; ++k) node.operands[k] = typed[node.operands[k]];
            typed.push_back(type_node(node));
        }
        const NodeId value = typed[source_.result];
        const NodeId result =
            convert(signature_.role == Role::kPredicate ? truth(value) : value, signature_.result);
        TypedTree tree{
            without_unused(nodes_, result), {signature_.parameters.begin(), signature_.parameters.end()}, {}};
        for (const Parameter& input : std::span(source_.parameters).first(signature_.input_count)) {
            tree.input_reads.push_back((input.indexed ? PAR_READ_BY_INDEX : 0) |
                                       (input.read_by_value || !input.indexed ? PAR_READ_BY_VALUE : 0));
        }
        tree.uses = uses_of(tree);
        return tree;
    }

private:
    // `node` is as parsed, but its operands are typed.
    NodeId type_node(const Node& node) {
        const auto [a, b, c] = node.operands;
        switch (node.op) {
            case Op::kLiteral: return add(node);
            case Op::kIndex: return add({.op = Op::kIndex, .type = PAR_I64});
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
            case Op::kDivide:
            case Op::kMin:
            case Op::kMax: return computed_in(common_type_of(node), node);
            case Op::kBitNot:
            case Op::kRemainder:
            case Op::kBitAnd:
            case Op::kBitOr:
            case Op::kBitXor: require_integers(node); return computed_in(common_type_of(node), node);
            case Op::kShiftLeft:
            case Op::kShiftRight: return shift(node);
            case Op::kLess:
            case Op::kLessOrEqual:
            case Op::kEqual:
            case Op::kNotEqual: return compare(node.op, a, b);
            case Op::kGreater: return compare(Op::kLess, b, a);
            case Op::kGreaterOrEqual: return compare(Op::kLessOrEqual, b, a);
            case Op::kIsNan: return compare(Op::kNotEqual, a, a);
            case Op::kNot: return compare(Op::kEqual, a, zero(type(a)));
            // Nothing has effects or traps, so both sides may always be computed.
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
        return convert(add(node), signature_.role == Role::kBuiltin ? signature_.result : node.type);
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
        return add({.op = Op::kParameter,
                    .type = PAR_I64,
                    .value = signature_.parameters.size() - rank() + dimension});
    }

    bool is_faster(size_t dimension, size_t than) const {
        return signature_.grid.layout == PAR_LAYOUT_LEFT ? dimension < than : dimension > than;
    }

    // In elements.
    NodeId stride(size_t dimension) {
        NodeId product = add({.op = Op::kLiteral, .type = PAR_I64, .value = 1});
        for (size_t other = 0; other < rank(); ++other) {
            if (is_faster(other, dimension)) product = binary(Op::kMultiply, PAR_I64, product, extent(other));
        }
        return product;
    }

    NodeId coordinate(size_t dimension) {
        if (rank() == 1) return add({.op = Op::kIndex, .type = PAR_I64});
        const bool is_slowest = !is_faster(dimension, 0) && !is_faster(dimension, rank() - 1);
        return add(
            {Op::kCoordinate, 2, PAR_I64, {stride(dimension), extent(dimension)}, is_slowest ? 1U : 0U});
    }

    // index - from, without `from` in it if the index is written as a step from there.
    NodeId distance(NodeId from, NodeId index) {
        const Node node = nodes_[index];
        const auto [a, b, unused] = node.operands;
        if (node.op == Op::kAdd && (a == from || b == from)) return a == from ? b : a;
        if (node.op == Op::kSubtract && a == from) return add({Op::kNegate, 1, PAR_I64, {b}});
        return binary(Op::kSubtract, PAR_I64, index, from);
    }

    // As a step from i, so that a stencil's neighbours are read as shifted arrays, not one by one.
    NodeId shaped_read(const Node& node) {
        if (node.operand_count != rank())
            fail_here("this read has ", node.operand_count, " indices, but the grid has ",
                      counted(rank(), "dimension"));
        NodeId position = add({.op = Op::kIndex, .type = PAR_I64});
        std::array<std::optional<NodeId>, kMostDimensions> steps;
        for (size_t dimension = 0; dimension < rank(); ++dimension) {
            const NodeId index = as_index(node.operands[dimension]);
            if (index == coordinate(dimension)) continue;
            steps[dimension] = distance(coordinate(dimension), index);
            position = binary(Op::kAdd, PAR_I64, position,
                              binary(Op::kMultiply, PAR_I64, *steps[dimension], stride(dimension)));
        }
        NodeId value = indexed_read({Op::kIndexedRead, 1, 0, {position}, node.value});
        for (size_t dimension = 0; dimension < rank(); ++dimension) {
            if (steps[dimension]) value = unless_outside(value, dimension, *steps[dimension]);
        }
        return value;
    }

    NodeId unless_outside(NodeId value, size_t dimension, NodeId step) {
        const NodeId own = coordinate(dimension);
        const NodeId size = extent(dimension);
        if (varies_[step]) {
            const NodeId is_inside = compare(
                Op::kLess, convert(binary(Op::kAdd, PAR_I64, own, step), PAR_U64), convert(size, PAR_U64));
            return convert(select(is_inside, value, zero(type(value))), type(value));
        }
        // Clamped, so that the product cannot wrap round into range.
        const NodeId short_step =
            clamp({Op::kClamp, 3, 0, {step, add({Op::kNegate, 1, PAR_I64, {size}}), size}});
        const auto in_elements = [&](NodeId steps) {
            return binary(Op::kMultiply, PAR_I64, steps, stride(dimension));
        };
        return add({Op::kUnlessOutside,
                    3,
                    type(value),
                    {value, in_elements(size), in_elements(short_step)},
                    nodes_[own].value});
    }

    NodeId shift(const Node& node) {
        require_integers(node);
        const par_type result = promoted(type(node.operands[0]));
        if (const auto count = written_count(nodes_[node.operands[1]]);
            count && *count >= size_of(result) * 8) {
            fail_here("a shift of ", type_name(result), " needs a count from 0 to ", size_of(result) * 8 - 1);
        }
        return computed_in(result, node);
    }

    // A literal's value, with or without a minus; a negative one wraps to a huge one.
    std::optional<uint64_t> written_count(const Node& count) const {
        if (count.op == Op::kLiteral) return count.value;
        const Node& negated = nodes_[count.operands[0]];
        if (count.op == Op::kNegate && negated.op == Op::kLiteral) return 0 - negated.value;
        return std::nullopt;
    }

    NodeId compare(Op op, NodeId a, NodeId b) {
        const par_type common = common_type(type(a), type(b));
        return add({op, 2, PAR_I32, {convert(a, common), convert(b, common)}});
    }

    NodeId truth(NodeId value) {
        const Op op = nodes_[value].op;
        const bool is_comparison =
            op == Op::kLess || op == Op::kLessOrEqual || op == Op::kEqual || op == Op::kNotEqual;
        return is_comparison ? value : compare(Op::kNotEqual, value, zero(type(value)));
    }

    NodeId select(NodeId condition, NodeId a, NodeId b) {
        const par_type common = common_type(type(a), type(b));
        if (type(condition) != PAR_I32) condition = truth(condition);
        return add({Op::kSelect, 3, common, {condition, convert(a, common), convert(b, common)}});
    }

    NodeId clamp(const Node& node) {
        const auto [value, low, high] = node.operands;
        const par_type common = common_type_of(node);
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

    NodeId zero(par_type of) { return add({.op = Op::kLiteral, .type = promoted(of)}); }

    NodeId add(const Node& node) {
        const auto [entry, is_new] = ids_.emplace(node, static_cast<NodeId>(nodes_.size()));
        if (!is_new) return entry->second;
        bool varies = node.op == Op::kIndex || node.op == Op::kIndexedRead || node.op == Op::kCoordinate ||
                      (node.op == Op::kParameter && node.value < signature_.input_count);
        for (size_t k = 0; k < node.operand_count; ++k) varies = varies || varies_[node.operands[k]];
        nodes_.push_back(node);
        varies_.push_back(varies);
        return entry->second;
    }

    par_type type(NodeId id) const { return nodes_[id].type; }

    par_type common_type_of(const Node& node) const {
        par_type common = PAR_I32;
        for (size_t k = 0; k < node.operand_count; ++k) common = common_type(common, type(node.operands[k]));
        return common;
    }

    // The overload that C++ picks in <cmath>.
    par_type float_type_of(const Node& node) const {
        for (size_t k = 0; k < node.operand_count; ++k) {
            if (type(node.operands[k]) != PAR_F32) return PAR_F64;
        }
        return PAR_F32;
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
    std::vector<Node> nodes_;
    std::vector<bool> varies_;  // from one element to the next
    std::map<Node, NodeId> ids_;
};

}  // namespace

TypedTree assign_types(const Expression& expression, const Signature& signature) {
    return Typer(expression, signature).run();
}

}  // namespace libpar::expr

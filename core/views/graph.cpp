#include "views/graph.h"

#include <set>

#include "expr/fault.h"
#include "expr/formula_cache.h"

namespace libpar::views {
namespace {

using expr::Node;
using expr::Op;
using expr::Variation;

// Each indexed read of a computed column repeats its nodes, so nested stencils grow exponentially.
constexpr size_t kMostFusedNodes = size_t{1} << 16;

bool reads_array(const Node& node) {
    return node.op == Op::kIndexedRead ||
           (node.op == Op::kParameter && node.variation != Variation::kUniform);
}

}  // namespace

NodeId Graph::add(const Node& node) {
    const NodeId id = nodes_.add(node);
    if (nodes_.size() > kMostFusedNodes)
        reject("its views have more than ", kMostFusedNodes,
               " operations once they are fused; store one with par_copy");
    return id;
}

bool Graph::is_input(NodeId id) const { return nodes_[id].op == Op::kParameter && reads_array(nodes_[id]); }

NodeId Graph::input(const par_array& numbers) {
    const auto known = std::ranges::find_if(inputs_, [&](const par_array& other) {
        return other.type == numbers.type && other.size == numbers.size && same_elements(other, numbers);
    });
    const auto position = static_cast<uint64_t>(known - inputs_.begin());
    if (known == inputs_.end()) inputs_.push_back(numbers);
    return add(
        {.op = Op::kParameter, .type = numbers.type, .value = position, .variation = Variation::kArbitrary});
}

NodeId Graph::bound(par_value value) {
    values_.push_back(value);
    return add({.op = Op::kParameter, .type = value.type, .value = values_.size() - 1});
}

NodeId Graph::bound(const void* number, par_type type) {
    par_value value{0, type};
    std::memcpy(&value.bits, number, size_of(type));
    return bound(value);
}

NodeId Graph::convert(NodeId value, par_type to) {
    return type(value) == to ? value : add({Op::kConvert, 1, to, {value}});
}

NodeId Graph::reinterpret(NodeId value, par_type to) {
    return is_float(type(value)) == is_float(to) ? convert(value, to)
                                                 : add({Op::kReinterpret, 1, to, {value}});
}

NodeId Graph::select(NodeId condition, NodeId a, NodeId b) {
    return convert(apply("(condition, a, b) => condition ? a : b", {condition, a, b}), type(a));
}

NodeId Graph::read_by_index(const Argument& argument, NodeId position) {
    const NodeId value = at(argument.value, position);
    if (is_input(argument.value)) return value;
    return select(apply("(position, size) => u64(position) < u64(size)", {position, bound(argument.size)}),
                  value, convert(literal(0), type(value)));
}

std::vector<NodeId> Graph::apply(const Operation& map, std::span<const Argument> arguments, size_t first) {
    const expr::TypedTree& tree = map.code->tree;
    std::vector<NodeId> ids;
    for (const Node& original : tree.nodes) {
        Node node = with_operands_from(original, ids);
        if (node.op == Op::kChecked) node.value = expr::Fault::kUnknownArray;
        if (node.op == Op::kSize) {
            const auto [value, size] = arguments[node.value];
            ids.push_back(bound(is_input(value) ? inputs_[nodes_[value].value].size : size));
        } else if (node.op == Op::kIndexedRead) {
            ids.push_back(read_by_index(arguments[node.value], node.operands[0]));
        } else if (node.op == Op::kParameter) {
            ids.push_back(node.value < arguments.size() ? arguments[node.value].value
                                                        : bound(map.values[node.value - arguments.size()]));
        } else if (node.op == Op::kIndex && first != 0) {
            ids.push_back(add({Op::kAdd, 2, PAR_I64, {index(), bound(first)}}));
        } else {
            ids.push_back(add(node));
        }
    }
    std::vector<NodeId> results = tree.results;
    for (NodeId& result : results) result = ids[result];
    return results;
}

NodeId Graph::apply(std::string_view text, std::initializer_list<NodeId> arguments) {
    std::vector<par_type> types;
    std::vector<Argument> values;
    for (const NodeId argument : arguments) {
        types.push_back(type(argument));
        values.push_back({argument});
    }
    const par_type as_given = 0;
    return apply({.code = &pinned_formula(text).specialize({types, types.size(), {&as_given, 1}})},
                 values)[0];
}

std::vector<NodeId> Graph::ancestors(std::span<const NodeId> values) const {
    std::set<NodeId, std::greater<>> found(values.begin(), values.end());
    // An operand comes before its node, so the loop reaches what it inserts.
    for (auto id = found.begin(); id != found.end(); ++id) {  // NOLINT(modernize-loop-convert)
        for (const NodeId operand : nodes_[*id].used_operands()) found.insert(operand);
    }
    return {found.rbegin(), found.rend()};
}

NodeId Graph::at(NodeId value, NodeId position) {
    position = convert(position, PAR_I64);
    std::map<NodeId, NodeId> moved;
    for (const NodeId id : ancestors({&value, 1})) {
        const Node node = with_operands_from(nodes_[id], moved);
        moved[id] = node.op == Op::kIndex ? position
                    : is_input(id)        ? add({Op::kIndexedRead, 1, node.type, {position}, node.value})
                                          : add(node);
    }
    return moved[value];
}

bool Graph::reads_by_index(std::span<const NodeId> values) const {
    return std::ranges::any_of(ancestors(values),
                               [&](NodeId id) { return nodes_[id].op == Op::kIndexedRead; });
}

Source Graph::source(std::span<const NodeId> results, size_t size) {
    Extracted& kept = extracted_.emplace_back();
    if (results.size() == 1 && is_input(results[0]))
        return kept.inputs.emplace_back(inputs_[nodes_[results[0]].value]);

    // The tree's parameters are the arrays that it reads, and then its bound values.
    const std::vector<NodeId> used = ancestors(results);
    expr::TypedTree tree;
    std::map<uint64_t, uint64_t> positions;
    for (const NodeId id : used) {
        const Node& node = nodes_[id];
        if (!reads_array(node)) continue;
        const auto [entry, is_new] = positions.emplace(node.value, kept.inputs.size());
        if (is_new) {
            tree.parameters.push_back(kept.inputs.emplace_back(inputs_[node.value]).type);
            tree.input_reads.push_back(0);
        }
        tree.input_reads[entry->second] |= node.op == Op::kParameter ? PAR_READ_BY_VALUE : PAR_READ_BY_INDEX;
    }
    std::map<NodeId, NodeId> ids;
    for (const NodeId id : used) {
        Node node = with_operands_from(nodes_[id], ids);
        if (reads_array(node)) {
            node.value = positions[node.value];
        } else if (node.op == Op::kParameter) {
            tree.parameters.push_back(kept.values.emplace_back(values_[node.value]).type);
            node.value = tree.parameters.size() - 1;
        }
        ids[id] = static_cast<NodeId>(tree.nodes.size());
        tree.nodes.push_back(node);
    }
    for (const NodeId result : results) tree.results.push_back(ids[result]);
    expr::finish(tree);
    kept.code = code_for(std::move(tree));

    Source source(kept.inputs, size);
    source.map = {.code = kept.code.get(), .values = kept.values};
    return source;
}

}  // namespace libpar::views

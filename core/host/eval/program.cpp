#include "host/eval/program.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "host/runtime/tuning.h"

namespace libpar::host {
namespace {

using expr::Node;
using expr::NodeId;
using expr::Op;
using expr::Variation;

Step step_for(const Node& node, NodeId id, const expr::TypedTree& tree) {
    Step step{node, id};
    if (node.op == Op::kParameter && node.variation == Variation::kUniform) {
        step.value -= tree.input_count();
    } else if (node.op == Op::kIndexedRead) {
        step.is_contiguous = tree.nodes[node.operands[0]].variation == Variation::kConsecutive;
    } else if (node.op == Op::kReinterpret) {
        step.kernel = conversion_kernel(node.type, node.type);
    } else if (node.operand_count != 0 && node.op != Op::kCoordinate && node.op != Op::kZeroOutside) {
        const par_type operand = tree.nodes[node.used_operands().back()].type;
        step.kernel = node.op == Op::kConvert ? conversion_kernel(operand, node.type)
                                              : operation_kernel(node.op, operand);
    }
    return step;
}

// A result that is uniform, or that may be read in place from an input, gets a step that copies it.
void add_result(Program& program, NodeId id, const expr::TypedTree& tree) {
    const size_t first_use = std::ranges::find(tree.results, id) - tree.results.begin();
    if (first_use < program.results.size()) return program.results.push_back(program.results[first_use]);
    const par_type type = tree.nodes[id].type;
    if (tree.nodes[id].variation == Variation::kUniform || !step_for(tree.nodes[id], id, tree).kernel) {
        const Node copy{Op::kConvert, 1, type, {id}, 0, Variation::kArbitrary};
        id = static_cast<NodeId>(program.value_count());
        program.block_steps.emplace_back(step_for(copy, id, tree)).is_copy = true;
    }
    program.results.push_back({id, size_of(type)});
}

size_t cost_of(const Node& node) {
    constexpr size_t kLibraryCall = 128;
    constexpr size_t kLaneAtATime = 32;
    if (node.op >= Op::kExp && node.op <= Op::kAtan2) return kLibraryCall;
    const bool divides_integers =
        (node.op == Op::kDivide || node.op == Op::kRemainder) && !is_float(node.type);
    return divides_integers || node.op == Op::kIndexedRead ? kLaneAtATime : size_of(node.type) / 2;
}

// A contiguous read needs only the first of its indices, so the others are not computed.
void skip_unread_elements(Program& program) {
    std::vector<bool> read_whole(program.value_count());
    for (const Program::Result& result : program.results) read_whole[result.value] = true;
    for (auto step = program.block_steps.rbegin(); step != program.block_steps.rend(); ++step) {
        step->first_element_only = !read_whole[step->result];
        if (step->first_element_only || step->is_contiguous) continue;
        for (const NodeId operand : step->used_operands()) read_whole[operand] = true;
    }
}

// Linear-scan register allocation keeps long expressions in L1. The results stay live to the end.
void assign_buffers(Program& program) {
    std::vector<size_t> reads_left(program.value_count());
    for (const Program::Result& result : program.results) ++reads_left[result.value];
    for (const Step& step : program.block_steps) {
        for (const NodeId operand : step.used_operands()) ++reads_left[operand];
    }
    std::vector<std::optional<uint32_t>> buffer_of(program.value_count());
    std::vector<uint32_t> free_buffers;
    for (Step& step : program.block_steps) {
        // The operands' buffers are freed only afterwards, since a widening step cannot work in place.
        if (free_buffers.empty()) free_buffers.push_back(static_cast<uint32_t>(program.buffer_count++));
        step.buffer = free_buffers.back();
        free_buffers.pop_back();
        buffer_of[step.result] = step.buffer;
        program.widest_element = std::max<size_t>(program.widest_element, step.element_size);
        for (const NodeId operand : step.used_operands()) {
            if (--reads_left[operand] == 0 && buffer_of[operand]) free_buffers.push_back(*buffer_of[operand]);
        }
    }
}

// Counts the bytes of buffer that are written for each element. Packed inputs are read in place.
size_t working_set_bytes(const Program& program) {
    std::vector<size_t> bytes(program.buffer_count);
    for (const Step& step : program.block_steps) {
        if (step.first_element_only || step.op == Op::kParameter || step.is_contiguous) continue;
        bytes[step.buffer] = std::max<size_t>(bytes[step.buffer], step.element_size);
    }
    return std::reduce(bytes.begin(), bytes.end());
}

std::optional<std::array<size_t, 2>> float_factors_of(const expr::TypedTree& tree) {
    const Node& result = tree.nodes.back();
    const auto is_input = [&](NodeId id) {
        return tree.nodes[id].op == Op::kParameter && tree.nodes[id].value < tree.input_count();
    };
    if (tree.results.size() != 1 || result.op != Op::kMultiply || !is_float(result.type) ||
        !std::ranges::all_of(result.used_operands(), is_input))
        return {};
    return {{tree.nodes[result.operands[0]].value, tree.nodes[result.operands[1]].value}};
}

}  // namespace

std::unique_ptr<Program> compile(const expr::TypedTree& tree) {
    auto compiled = std::make_unique<Program>();
    Program& program = *compiled;
    for (NodeId id = 0; id < tree.nodes.size(); ++id) {
        const bool uniform = tree.nodes[id].variation == Variation::kUniform;
        (uniform ? program.uniform_steps : program.block_steps).push_back(step_for(tree.nodes[id], id, tree));
        if (uniform) continue;
        const Node& node = tree.nodes[id];
        program.cost += cost_of(node);
        program.converts_inputs |=
            node.op == Op::kConvert && tree.nodes[node.operands[0]].op == Op::kParameter;
    }
    for (const NodeId result : tree.results) add_result(program, result, tree);
    skip_unread_elements(program);
    program.float_factors = float_factors_of(tree);
    form_chains(program);
    while (program.results[program.last_result].value != program.block_steps.back().result)
        ++program.last_result;
    assign_buffers(program);
    const size_t fitting = kExpressionCacheBytes / working_set_bytes(program);
    program.block = std::clamp(std::bit_floor(fitting), kGroupElements, kLongestExpressionBlock);
    return compiled;
}

}  // namespace libpar::host

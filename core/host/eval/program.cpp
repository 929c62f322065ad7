#include "host/eval/program.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "host/eval/chains.h"
#include "host/runtime/tuning.h"

namespace libpar::host {
namespace {

using expr::Node;
using expr::NodeId;
using expr::Op;

// How a value changes from one element to the next.
enum class Variation : uint8_t { kUniform, kConsecutive, kArbitrary };

std::span<const NodeId> operands_of(const Node& node) { return {node.operands.data(), node.operand_count}; }

Variation variation_of(const Node& node, const std::vector<Variation>& known, size_t input_count) {
    if (node.op == Op::kIndex) return Variation::kConsecutive;
    if (node.op == Op::kIndexedRead || node.op == Op::kCoordinate ||
        (node.op == Op::kParameter && node.value < input_count))
        return Variation::kArbitrary;
    const auto is_uniform = [&](NodeId id) { return known[id] == Variation::kUniform; };
    if (std::ranges::all_of(operands_of(node), is_uniform)) return Variation::kUniform;
    if ((node.op == Op::kAdd || node.op == Op::kSubtract) && is_uniform(node.operands[1]))
        return known[node.operands[0]];
    if (node.op == Op::kAdd && is_uniform(node.operands[0])) return known[node.operands[1]];
    return Variation::kArbitrary;
}

Step step_for(NodeId id, const expr::TypedTree& tree, const std::vector<Variation>& variations) {
    const Node& node = tree.nodes[id];
    Step step{.operand_count = node.operand_count,
              .element_size = static_cast<uint8_t>(size_of(node.type)),
              .result = id,
              .operands = node.operands,
              .value = node.value};
    if (node.op == Op::kLiteral) {
        step.kind = Step::Kind::kConstant;
    } else if (node.op == Op::kIndex) {
        step.kind = Step::Kind::kIndex;
    } else if (node.op == Op::kCoordinate) {
        step.kind = Step::Kind::kCoordinate;
    } else if (node.op == Op::kUnlessOutside) {
        step.kind = Step::Kind::kUnlessOutside;
    } else if (node.op == Op::kParameter) {
        step.kind = node.value < tree.input_count() ? Step::Kind::kInput : Step::Kind::kBoundValue;
        if (step.kind == Step::Kind::kBoundValue) step.value -= tree.input_count();
    } else if (node.op == Op::kIndexedRead) {
        const bool consecutive = variations[node.operands[0]] == Variation::kConsecutive;
        step.kind = consecutive ? Step::Kind::kShiftedInput : Step::Kind::kGather;
    } else {
        const par_type operand = tree.nodes[operands_of(node).back()].type;
        step.kernel = node.op == Op::kConvert ? conversion_kernel(operand, node.type)
                                              : operation_kernel(node.op, operand);
    }
    return step;
}

size_t cost_of(const Node& node) {
    constexpr size_t kLibraryCall = 128;
    constexpr size_t kLaneAtATime = 32;
    if (node.op >= Op::kExp && node.op <= Op::kAtan2) return kLibraryCall;
    const bool divides_integers =
        (node.op == Op::kDivide || node.op == Op::kRemainder) && !is_float(node.type);
    return divides_integers || node.op == Op::kIndexedRead ? kLaneAtATime : size_of(node.type) / 2;
}

// A shifted read needs only the first of its indices.
void skip_unread_elements(Program& program) {
    std::vector<bool> read_whole(program.value_count());
    read_whole[program.block_steps.back().result] = true;
    for (auto step = program.block_steps.rbegin(); step != program.block_steps.rend(); ++step) {
        step->first_element_only = !read_whole[step->result];
        if (step->first_element_only || step->kind == Step::Kind::kShiftedInput) continue;
        for (const NodeId operand : step->read_values()) read_whole[operand] = true;
    }
}

// Reuses a buffer once its value is dead, so that long expressions stay in L1.
void assign_buffers(Program& program) {
    std::vector<size_t> reads_left(program.value_count());
    for (const Step& step : program.block_steps) {
        for (const NodeId operand : step.read_values()) ++reads_left[operand];
    }
    std::vector<std::optional<uint32_t>> buffer_of(program.value_count());
    std::vector<uint32_t> free_buffers;
    for (Step& step : program.block_steps) {
        // Taken before the operands' are freed: a widening step cannot work in place.
        if (free_buffers.empty()) free_buffers.push_back(static_cast<uint32_t>(program.buffer_count++));
        step.buffer = free_buffers.back();
        free_buffers.pop_back();
        buffer_of[step.result] = step.buffer;
        program.widest_element = std::max<size_t>(program.widest_element, step.element_size);
        for (const NodeId operand : step.read_values()) {
            if (--reads_left[operand] == 0 && buffer_of[operand]) free_buffers.push_back(*buffer_of[operand]);
        }
    }
}

// For each element, of the buffers that are written in every block. Packed inputs are read in place.
size_t busy_bytes(const Program& program) {
    std::vector<size_t> bytes(program.buffer_count);
    for (const Step& step : program.block_steps) {
        if (step.first_element_only || step.kind == Step::Kind::kInput ||
            step.kind == Step::Kind::kShiftedInput)
            continue;
        bytes[step.buffer] = std::max<size_t>(bytes[step.buffer], step.element_size);
    }
    return std::reduce(bytes.begin(), bytes.end());
}

std::optional<std::array<size_t, 2>> float_factors_of(const expr::TypedTree& tree) {
    const Node& result = tree.nodes.back();
    const auto is_input = [&](NodeId id) {
        return tree.nodes[id].op == Op::kParameter && tree.nodes[id].value < tree.input_count();
    };
    if (result.op != Op::kMultiply || !is_float(result.type) ||
        !std::ranges::all_of(operands_of(result), is_input))
        return {};
    return {{tree.nodes[result.operands[0]].value, tree.nodes[result.operands[1]].value}};
}

}  // namespace

Program compile(const expr::TypedTree& tree) {
    Program program;
    std::vector<Variation> variations;
    for (NodeId id = 0; id < tree.nodes.size(); ++id) {
        variations.push_back(variation_of(tree.nodes[id], variations, tree.input_count()));
        const bool uniform = variations.back() == Variation::kUniform;
        (uniform ? program.uniform_steps : program.block_steps).push_back(step_for(id, tree, variations));
        if (!uniform) program.cost += cost_of(tree.nodes[id]);
    }
    if (variations.back() == Variation::kUniform || program.block_steps.back().kind != Step::Kind::kKernel) {
        const auto result = static_cast<NodeId>(tree.nodes.size() - 1);
        const par_type type = tree.nodes[result].type;
        program.block_steps.push_back({.operand_count = 1,
                                       .element_size = static_cast<uint8_t>(size_of(type)),
                                       .result = result + 1,
                                       .operands = {result},
                                       .kernel = conversion_kernel(type, type)});
    }
    skip_unread_elements(program);
    program.float_factors = float_factors_of(tree);
    form_chains(program, tree);
    assign_buffers(program);
    const size_t fitting = kExpressionCacheBytes / busy_bytes(program);
    program.block = std::clamp(std::bit_floor(fitting), kGroupElements, kLongestExpressionBlock);
    return program;
}

}  // namespace libpar::host

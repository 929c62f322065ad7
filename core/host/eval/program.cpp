#include "host/eval/program.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "host/runtime/tuning.h"

namespace libpar::host {
namespace {

using expr::Node;
using expr::NodeId;
using expr::Op;
using expr::Variation;

Step step_for(const Node& node, NodeId id, std::span<const Node> nodes) {
    Step step{node, id};
    if (step.has_index()) {
        step.is_contiguous = nodes[node.operands[step.index_operand()]].variation == Variation::kConsecutive;
        if (step.is_contiguous && (node.op == Op::kLoad || node.op == Op::kStore))
            step.copy = conversion_kernel(node.type, node.type);
    } else if (node.op == Op::kReinterpret || node.op == Op::kChecked) {
        step.kernel = conversion_kernel(node.type, node.type);
    } else if (node.op == Op::kConvert || node.op >= Op::kNegate) {
        const par_type operand = nodes[node.used_operands().back()].type;
        step.kernel = node.op == Op::kConvert ? conversion_kernel(operand, node.type)
                                              : operation_kernel(node.op, operand);
    }
    return step;
}

// A result that is uniform, or that may be read in place from an input, gets a step that copies it.
void add_result(Program& program, NodeId id, const Schedule& tree) {
    const size_t first_use = std::ranges::find(tree.results, id) - tree.results.begin();
    if (first_use < program.results.size()) return program.results.push_back(program.results[first_use]);
    const par_type type = tree.nodes[id].type;
    if (tree.nodes[id].variation == Variation::kUniform || !step_for(tree.nodes[id], id, tree.nodes).kernel) {
        const Node copy{Op::kConvert, 1, type, {id}, 0, Variation::kArbitrary};
        id = static_cast<NodeId>(program.value_count());
        program.block_steps.emplace_back(step_for(copy, id, tree.nodes)).is_copy = true;
    }
    program.results.push_back({id, size_of(type)});
}

size_t cost_of(const Node& node) {
    constexpr size_t kAtomic = 128;
    constexpr size_t kLaneAtATime = 32;
    const bool divides_integers =
        (node.op == Op::kDivide || node.op == Op::kRemainder) && !is_float(node.type);
    if (expr::writes(node.op) && node.op != Op::kStore) return kAtomic;
    const bool is_access = node.op == Op::kIndexedRead || node.op == Op::kLoad || node.op == Op::kStore;
    return divides_integers || is_access || node.op == Op::kPhilox ? kLaneAtATime : size_of(node.type) / 2;
}

std::vector<std::optional<NodeId>> rare_conditions_of(Schedule& tree) {
    std::vector<NodeId> kept = tree.results;
    for (Loop& loop : tree.loops)
        loop.for_each_register([&](const Loop::Register& used) { kept.push_back(used.value); });
    return expr::rare_conditions(tree.nodes, kept, tree.order);
}

void add_steps(Program& program, Schedule& tree, size_t input_count) {
    // A loop's iterations are not known beforehand. Guessing too many costs only the waking of a thread.
    constexpr size_t kGuessedIterations = 64;
    std::map<std::pair<uint64_t, NodeId>, NodeId> gathers;
    const std::vector<std::optional<NodeId>> conditions = rare_conditions_of(tree);
    std::vector<bool> is_rare_condition(conditions.size());
    for (const std::optional<NodeId>& condition : conditions) {
        if (condition) is_rare_condition[*condition] = true;
    }
    size_t depth = 0;
    for (const NodeId id : tree.order) {
        const Node& node = tree.nodes[id];
        Step step = step_for(node, id, tree.nodes);
        step.only_if = conditions[id];
        step.is_rare_condition = is_rare_condition[id];
        if (node.variation == Variation::kUniform) {
            if (node.op == Op::kParameter) step.value -= input_count;
            program.uniform_steps.push_back(step);
            continue;
        }
        if (step.has_index() && !step.is_contiguous) {
            const std::pair place(node.value, node.operands[step.index_operand()]);
            const auto known = gathers.find(place);
            if (node.op == Op::kCheck && known != gathers.end()) step.gather = known->second;
            // A uniform index is the same node in every loop, but another loop may not have run.
            if (!expr::has_effect(node.op) && tree.nodes[place.second].variation != Variation::kUniform)
                gathers[place] = id;
        }
        program.block_steps.push_back(step);
        depth += node.op == Op::kLoop ? 1 : 0;
        if (!step.only_if) program.cost += cost_of(node) * (depth != 0 ? kGuessedIterations : 1);
        depth -= node.op == Op::kRepeat ? 1 : 0;
        program.converts_inputs |=
            node.op == Op::kConvert && tree.nodes[node.operands[0]].op == Op::kParameter;
    }
}

// A loop uses its columns at its end, which keeps their buffers for all its iterations.
template <class Body>
void for_each_use(Program& program, const Step& step, const Body& body) {
    for (size_t k = 0; k < step.operand_count; ++k)
        body(step.operands[k], step.is_contiguous && k == step.index_operand());
    if (step.op == Op::kRepeat)
        program.loops[step.value].for_each_register(
            [&](const Loop::Register& used) { body(used.value, false); });
}

// A contiguous access needs only the first of its indices, so the others are not computed.
void skip_unread_elements(Program& program) {
    std::vector<bool> read_whole(program.value_count());
    for (const Program::Result& result : program.results) read_whole[result.value] = true;
    for (auto step = program.block_steps.rbegin(); step != program.block_steps.rend(); ++step) {
        step->first_element_only = !read_whole[step->result] && !expr::is_pinned(step->op);
        if (step->first_element_only) continue;
        for_each_use(program, *step, [&](NodeId used, bool is_first_index) {
            if (!is_first_index) read_whole[used] = true;
        });
    }
}

// Linear-scan register allocation keeps long expressions in L1. The results stay live to the end.
void assign_buffers(Program& program) {
    std::vector<size_t> reads_left(program.value_count());
    for (const Program::Result& result : program.results) ++reads_left[result.value];
    for (const Step& step : program.block_steps)
        for_each_use(program, step, [&](NodeId used, bool /*is_first_index*/) { ++reads_left[used]; });
    std::vector<std::optional<uint32_t>> buffer_of(program.value_count());
    std::vector<uint32_t> free_buffers;
    for (Step& step : program.block_steps) {
        // The operands' buffers are freed only afterwards, since a widening step cannot work in place.
        if (free_buffers.empty()) free_buffers.push_back(static_cast<uint32_t>(program.buffer_count++));
        step.buffer = free_buffers.back();
        if (reads_left[step.result] != 0) free_buffers.pop_back();
        buffer_of[step.result] = step.buffer;
        program.widest_element = std::max<size_t>(program.widest_element, step.element_size);
        for_each_use(program, step, [&](NodeId used, bool /*is_first_index*/) {
            if (--reads_left[used] == 0 && buffer_of[used]) free_buffers.push_back(*buffer_of[used]);
        });
    }
    for (Program::Result& result : program.results) result.buffer = buffer_of[result.value].value_or(0);
    for (Loop& loop : program.loops)
        loop.for_each_register(
            [&](Loop::Register& used) { used.buffer = buffer_of[used.value].value_or(0); });
}

void link_loops(Program& program) {
    for (size_t index = 0; index < program.block_steps.size(); ++index) {
        const Step& step = program.block_steps[index];
        if (step.op == Op::kLoop) program.loops[step.value].first_step = index;
        if (step.op == Op::kRepeat) program.loops[step.value].last_step = index;
    }
}

// Counts the bytes of buffer that are written for each element. Packed inputs are read in place.
size_t working_set_bytes(const Program& program) {
    std::vector<size_t> bytes(program.buffer_count);
    for (const Step& step : program.block_steps) {
        const bool is_in_place =
            step.op == Op::kParameter || (step.is_contiguous && step.op == Op::kIndexedRead);
        if (step.first_element_only || is_in_place || step.only_if) continue;
        bytes[step.buffer] = std::max<size_t>(bytes[step.buffer], step.element_size);
    }
    return std::max<size_t>(std::reduce(bytes.begin(), bytes.end()), 1);
}

std::optional<std::array<size_t, 2>> float_factors_of(const expr::TypedTree& tree) {
    if (tree.is_kernel) return {};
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
    Schedule schedule = isolate_loops(tree);
    add_steps(program, schedule, tree.input_count());
    for (const NodeId result : schedule.results) add_result(program, result, schedule);
    program.loops = std::move(schedule.loops);
    program.loop_depth = schedule.loop_depth;
    program.can_fault = tree.can_fault();
    skip_unread_elements(program);
    program.float_factors = float_factors_of(tree);
    form_chains(program);
    link_loops(program);
    while (!tree.is_kernel && program.results[program.last_result].value != program.block_steps.back().result)
        ++program.last_result;
    assign_buffers(program);
    const size_t fitting = kExpressionCacheBytes / working_set_bytes(program);
    program.block = std::clamp(std::bit_floor(fitting), kGroupElements, kLongestExpressionBlock);
    return compiled;
}

}  // namespace libpar::host

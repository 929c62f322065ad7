#include "host/jit/plan.h"

#include <cmath>
#include <variant>

#include "host/jit/frame.h"

namespace libpar::host::jit {
namespace {

using expr::Node;
using expr::NodeId;
using expr::Op;
using Code = Plan::Code;

constexpr NodeId kNoLoop = UINT32_MAX;

// An extended integer is the same in a wider type, unless that would have to cut off a sign.
bool keeps_bits(par_type from, par_type to) {
    if (!is_integer(from) || !is_integer(to)) return false;
    return size_of(to) == sizeof(uint64_t) ||
           (size_of(from) < size_of(to) && (is_unsigned(from) || is_signed(to)));
}

// These are the operands that its code reads.
std::span<const NodeId> operands_of(const Node& node) {
    if (node.op == Op::kNext || node.op == Op::kRepeat) return node.used_operands().subspan(1, 1);
    const bool has_one = node.op == Op::kCarried || node.op == Op::kChecked || node.op == Op::kResult;
    return has_one ? node.used_operands().first(1) : node.used_operands();
}

class Planner {
public:
    Planner(const expr::TypedTree& tree, RegisterCounts counts)
        : tree_(tree), nodes_(tree.nodes), counts_(counts), facts_(nodes_.size()) {}

    Plan run() && {
        survey();
        for (NodeId id = 0; id < nodes_.size(); ++id) defer_condition_of(id);
        fuse_checks();
        for (NodeId id = 0; id < nodes_.size(); ++id) note_uses_by(id);
        for (const NodeId result : tree_.results)
            note_use(result, static_cast<NodeId>(nodes_.size()), kNoLoop);
        for (NodeId id = 0; id < nodes_.size(); ++id) update_in_place(id);
        for (Plan::Value& value : values_) value.holder = values_[value.holder].holder;
        hand_out(false, allocate(false, counts_.general), counts_.general);
        hand_out(true, allocate(true, counts_.vector), counts_.vector);
        return {std::move(values_), std::move(cached_slots_)};
    }

private:
    struct Facts {
        NodeId loop = kNoLoop;  // the innermost kLoop that it is in; a kLoop is in the one round it
        NodeId loop_end = 0;    // of a kLoop
        size_t depth = 0;
        size_t users = 0;
        NodeId last_use = 0;
        NodeId last_read = 0;
        NodeId last_read_in_loop = 0;  // of a kCarried
        double weight = 0;
    };

    bool is_uniform(NodeId id) const { return nodes_[id].variation == expr::Variation::kUniform; }
    bool is_variable(NodeId id) const { return nodes_[values_[id].holder].op == Op::kCarried; }

    // A variable's next value is a copy only if it is a variable too, which may change first.
    std::optional<NodeId> same_value(const Node& node) const {
        const NodeId first = node.operands[0];
        if (node.op == Op::kChecked || node.op == Op::kResult) return first;
        if (node.op == Op::kConvert && keeps_bits(nodes_[first].type, node.type)) return first;
        if (node.op == Op::kNext && (!is_variable(node.operands[1]) || node.operands[1] == first))
            return node.operands[1];
        return std::nullopt;
    }

    void survey() {
        const std::vector<std::optional<NodeId>> conditions = expr::rare_conditions(nodes_, tree_.results);
        NodeId loop = kNoLoop;
        size_t depth = 0;
        for (NodeId id = 0; id < nodes_.size(); ++id) {
            const Node& node = nodes_[id];
            const std::optional<NodeId> same = same_value(node);
            values_.push_back({same ? Code::kNone : Code::kOwn, same ? values_[*same].holder : id});
            values_[id].only_if = conditions[id];
            if (conditions[id]) ++facts_[*conditions[id]].users;
            facts_[id] = {.loop = loop, .depth = depth, .last_use = id};
            for (const NodeId operand : operands_of(node)) ++facts_[operand].users;
            if (node.op == Op::kLoop) {
                loop = id;
                ++depth;
            } else if (node.op == Op::kRepeat) {
                facts_[loop].loop_end = id;
                loop = facts_[loop].loop;
                --depth;
            }
        }
        for (const NodeId result : tree_.results) ++facts_[result].users;
    }

    void defer_condition_of(NodeId user) {
        const Node& node = nodes_[user];
        if (node.op == Op::kSelect) {
            if (expr::is_comparison(nodes_[node.operands[0]].op)) defer(node.operands[0], user);
        } else if (expr::has_effect(node.op) || node.op == Op::kLoop || node.op == Op::kRepeat) {
            defer(operands_of(node)[0], user);
        }
    }

    // A conjunction of two comparisons becomes a jump for each.
    void defer(NodeId condition, NodeId user) {
        if (!can_defer(condition, user)) return;
        values_[condition].code = Code::kAtUser;
        if (nodes_[condition].op != Op::kBitAnd) return;
        for (const NodeId term : nodes_[condition].used_operands()) defer(term, user);
    }

    // A loop's variables have their next values by the time that it tests its condition.
    bool can_defer(NodeId id, NodeId user) const {
        const Node& node = nodes_[id];
        if (facts_[id].users != 1 || facts_[id].loop != facts_[user].loop || is_uniform(id)) return false;
        if (nodes_[user].op == Op::kRepeat &&
            std::ranges::any_of(node.used_operands(), [&](NodeId operand) { return is_variable(operand); }))
            return false;
        const auto is_truth = [&](NodeId operand) { return expr::is_comparison(nodes_[operand].op); };
        return expr::is_comparison(node.op) ||
               (node.op == Op::kBitAnd && std::ranges::all_of(node.used_operands(), is_truth));
    }

    // A check that nothing guards moves up to its read, if it passes no other effect, so the same fault is
    // first.
    void fuse_checks() {
        std::map<std::pair<uint64_t, NodeId>, NodeId> reads;
        NodeId barrier = 0;
        for (NodeId id = 0; id < nodes_.size(); ++id) {
            const Node& node = nodes_[id];
            if (node.op == Op::kIndexedRead || node.op == Op::kLoad)
                reads[{node.value, node.operands[0]}] = id;
            if (!expr::has_effect(node.op) && node.op != Op::kLoop && node.op != Op::kRepeat) continue;
            const auto read = reads.find({node.value, node.operands[1]});
            const bool fuses = node.op == Op::kCheck && is_always(nodes_[node.operands[0]]) &&
                               read != reads.end() && read->second >= barrier;
            barrier = fuses ? read->second : id;
            if (!fuses) continue;
            values_[read->second].code = Code::kReadOrFault;
            values_[id].code = Code::kNone;
        }
    }

    void note_uses_by(NodeId user) {
        const Node& node = nodes_[user];
        if (values_[user].code == Code::kNone || values_[user].code == Code::kAtUser) return;
        for (const NodeId operand : operands_of(node)) note_use(operand, user, facts_[user].loop);
        if (const auto condition = values_[user].only_if) note_use(*condition, user, facts_[user].loop);
        if (node.op == Op::kIndexedRead || node.op == Op::kLoad || expr::writes(node.op)) {
            for (const Frame::Field field : {Frame::kData, Frame::kSize})
                slot_weights_[Frame::array(node.value, field)] += weight_in(facts_[user].loop);
        }
        if (node.op != Op::kRepeat) return;
        for (NodeId link = node.operands[0]; nodes_[link].op == Op::kNext; link = nodes_[link].operands[2]) {
            note_use(link, user, facts_[user].loop);
            Facts& variable = facts_[nodes_[link].operands[0]];
            variable.last_read_in_loop = variable.last_read;
            note_use(nodes_[link].operands[0], user, facts_[user].loop);
        }
    }

    // In k + 1 or sum + x, the next value can overwrite the variable if nothing reads that afterwards.
    void update_in_place(NodeId id) {
        if (nodes_[id].op != Op::kNext) return;
        const auto [variable, next, c, d] = nodes_[id].operands;
        const Node& update = nodes_[next];
        const bool is_simple =
            update.op == Op::kAdd || update.op == Op::kSubtract || update.op == Op::kMultiply;
        if (!is_simple || update.operands[0] != variable || values_[update.operands[1]].holder == variable ||
            facts_[variable].last_read_in_loop != next || facts_[next].loop != facts_[id].loop)
            return;
        values_[next].holder = variable;
        facts_[variable].weight += facts_[next].weight;
    }

    double weight_in(NodeId loop) const {
        constexpr double kGuessedIterations = 8;
        return std::pow(kGuessedIterations, loop != kNoLoop ? facts_[loop].depth + 1 : 0);
    }

    // A value from outside a loop is needed until the loop ends.
    void note_use(NodeId value, NodeId position, NodeId loop) {
        if (values_[value].code == Code::kAtUser) {
            for (const NodeId operand : nodes_[value].used_operands()) note_use(operand, position, loop);
            return;
        }
        const NodeId holder = values_[value].holder;
        Facts& facts = facts_[holder];
        values_[holder].is_used = true;
        if (position == nodes_.size() || !values_[position].only_if) facts.weight += weight_in(loop);
        facts.last_read = position;
        for (; loop != kNoLoop && loop > holder; loop = facts_[loop].loop) position = facts_[loop].loop_end;
        facts.last_use = std::max(facts.last_use, position);
    }

    // This is linear scan, in which a value that loses its register lives in the frame throughout. A node
    // never gets the register of one of its operands. It returns how many of the first registers it has used.
    size_t allocate(bool floats, size_t count) {
        std::vector<std::optional<NodeId>> owners(count);
        for (NodeId id = 0; id < nodes_.size(); ++id) {
            if (!values_[id].is_used || values_[id].holder != id || is_uniform(id) ||
                nodes_[id].op == Op::kIndex || is_float(nodes_[id].type) != floats)
                continue;
            const auto worth = [&](const std::optional<NodeId>& owner) {
                return owner && facts_[*owner].last_use >= id ? density(*owner) : -1.0;
            };
            const auto cheapest = std::ranges::min_element(owners, {}, worth);
            if (worth(*cheapest) >= density(id)) continue;
            if (worth(*cheapest) >= 0) values_[**cheapest].number.reset();
            *cheapest = id;
            values_[id].number = static_cast<uint8_t>(cheapest - owners.begin());
        }
        return std::ranges::count_if(owners, [](const auto& owner) { return owner.has_value(); });
    }

    // Gives the registers from `first` up to `end` to the uniform values and the slots that are read most.
    void hand_out(bool floats, size_t first, size_t end) {
        std::multimap<double, std::variant<NodeId, size_t>, std::greater<>> wanted;
        for (const auto& [slot, weight] : slot_weights_) {
            if (!floats) wanted.emplace(weight, slot);
        }
        for (NodeId id = 0; id < nodes_.size(); ++id) {
            const bool is_immediate = !floats && nodes_[id].op == Op::kLiteral;
            if (values_[id].is_used && is_uniform(id) && is_float(nodes_[id].type) == floats && !is_immediate)
                wanted.emplace(facts_[id].weight, id);
        }
        for (auto each = wanted.begin(); each != wanted.end() && first != end; ++each) {
            const NodeId* id = std::get_if<NodeId>(&each->second);
            (id != nullptr ? values_[*id].number.emplace() : cached_slots_[std::get<size_t>(each->second)]) =
                static_cast<uint8_t>(first++);
        }
    }

    double density(NodeId id) const { return facts_[id].weight / std::sqrt(facts_[id].last_use - id + 1); }

    const expr::TypedTree& tree_;
    const std::vector<Node>& nodes_;
    RegisterCounts counts_;
    std::vector<Facts> facts_;
    std::vector<Plan::Value> values_;
    std::map<size_t, double> slot_weights_;
    std::map<size_t, uint8_t> cached_slots_;
};

}  // namespace

Plan make_plan(const expr::TypedTree& tree, RegisterCounts counts) { return Planner(tree, counts).run(); }

}  // namespace libpar::host::jit

#include "host/eval/chains.h"

#include <algorithm>
#include <utility>

namespace libpar::host {
namespace {

using Action = Link::Action;
using expr::NodeId;
using expr::Op;

// The reads of a chain all happen before it, so this bounds the buffers that they hold.
constexpr size_t kLongestChain = 48;

// What does an operation when the strip holds its first operand, or its second, and the other is an array.
struct Actions {
    Action on_first;
    Action on_second;
};

constexpr Action for_uniform(Action action) {
    return action >= Action::kShiftLeftUniform ? action
                                               : static_cast<Action>(static_cast<uint8_t>(action) + 1);
}

class ChainMaker {
public:
    ChainMaker(Program& program, const expr::TypedTree& tree)
        : program_(program), tree_(tree), facts_(program.value_count()) {
        for (const Step& step : program.uniform_steps) facts_[step.result].is_uniform = true;
        for (const Step& step : program.block_steps) {
            facts_[step.result].is_unfetched_input = step.kind == Step::Kind::kInput;
            for (const NodeId operand : step.read_values()) ++facts_[operand].reads;
        }
    }

    void run() {
        const std::vector<Step> steps = std::exchange(program_.block_steps, {});
        for (const Step& step : steps) {
            const bool is_simple = actions_for(step).has_value();
            const bool needs_open =
                std::ranges::any_of(step.read_values(), [&](NodeId id) { return facts_[id].is_open; });
            const bool fits = is_simple && (open_.empty() || type_of(step) == type_of(open_.front()));
            if ((needs_open && !fits) || open_.size() == kLongestChain) close();
            if (is_simple && (fits || open_.empty())) {
                open_.push_back(step);
                facts_[step.result].is_open = true;
            } else {
                program_.block_steps.push_back(step);
            }
        }
        close();
    }

private:
    struct Facts {
        size_t reads = 0;
        bool is_uniform = false;
        bool is_unfetched_input = false;
        bool is_open = false;  // the chain that is being made computes it
    };

    par_type type_of(const Step& step) const { return tree_.nodes[step.result].type; }

    std::optional<Actions> actions_for(const Step& step) const {
        if (step.kind != Step::Kind::kKernel || step.operand_count != 2 || step.first_element_only) return {};
        const par_type type = type_of(step);
        const auto either = [](Action action) { return Actions{action, action}; };
        const auto only_if = [](bool can, Actions actions) {
            return can ? std::optional(actions) : std::nullopt;
        };
        const bool by_uniform = facts_[step.operands[1]].is_uniform;
        switch (tree_.nodes[step.result].op) {
            case Op::kAdd: return either(Action::kAdd);
            case Op::kSubtract: return Actions{Action::kSubtract, Action::kSubtractFrom};
            case Op::kMultiply:
                return only_if(is_float(type) || size_of(type) == 4, either(Action::kMultiply));
            case Op::kDivide: return only_if(is_float(type), {Action::kDivide, Action::kDivideInto});
            case Op::kBitAnd: return either(Action::kAnd);
            case Op::kBitOr: return either(Action::kOr);
            case Op::kBitXor: return either(Action::kXor);
            case Op::kShiftLeft: return only_if(by_uniform, either(Action::kShiftLeftUniform));
            case Op::kShiftRight:
                return only_if(by_uniform, either(is_signed(type) ? Action::kShiftRightSignedUniform
                                                                  : Action::kShiftRightUniform));
            default: return {};
        }
    }

    void link(Chain& chain, Action action, NodeId value) {
        if (std::exchange(facts_[value].is_unfetched_input, false))
            chain.links.push_back({Action::kPrefetchAhead, value});
        chain.links.push_back({facts_[value].is_uniform ? for_uniform(action) : action, value});
    }

    void close() {
        if (open_.empty()) return;
        Chain chain{.steps = open_.size(), .kernel = chain_kernel(type_of(open_.front()))};
        // Only the program's result is never read.
        if (const NodeId last = open_.back().result; facts_[last].reads == 0)
            chain.links.push_back({Action::kPrefetch, last});
        std::optional<NodeId> held;
        for (const Step& step : open_) {
            const auto [first, second] = std::pair(step.operands[0], step.operands[1]);
            const bool uses_held = held == first || held == second;
            if (held && facts_[*held].reads > (uses_held ? 1 : 0))
                chain.links.push_back({Action::kStore, *held});
            if (!uses_held) link(chain, Action::kLoad, *(held = facts_[first].is_uniform ? second : first));
            const Actions actions = *actions_for(step);
            link(chain, held == first ? actions.on_first : actions.on_second, held == first ? second : first);
            held = step.result;
            facts_[step.result].is_open = false;
        }
        chain.links.push_back({Action::kStore, *held});
        std::ranges::copy_if(chain.links, std::back_inserter(chain.links_in_cache), [](Link one) {
            return one.action != Action::kPrefetch && one.action != Action::kPrefetchAhead;
        });

        open_.front().chain = static_cast<uint32_t>(program_.chains.size());
        program_.chains.push_back(std::move(chain));
        std::ranges::copy(std::exchange(open_, {}), std::back_inserter(program_.block_steps));
    }

    Program& program_;
    const expr::TypedTree& tree_;
    std::vector<Facts> facts_;
    std::vector<Step> open_;
};

}  // namespace

void form_chains(Program& program, const expr::TypedTree& tree) { ChainMaker(program, tree).run(); }

}  // namespace libpar::host

#include <algorithm>
#include <utility>

#include "host/eval/program.h"

namespace libpar::host {
namespace {

using Action = Link::Action;
using expr::NodeId;
using expr::Op;

// A chain's inputs are all live at its start, so this bounds the number of buffers.
constexpr size_t kLongestChain = 48;

// A chain is an accumulator machine, whose accumulator may hold either operand of an operation.
struct Actions {
    Action on_first;
    Action on_second;
};

constexpr Action for_uniform(Action action) {
    return action >= Action::kShiftLeftUniform ? action
                                               : static_cast<Action>(static_cast<uint8_t>(action) + 1);
}

class ChainBuilder {
public:
    explicit ChainBuilder(Program& program) : program_(program), values_(program.value_count()) {
        for (const Step& step : program.uniform_steps) values_[step.result].is_uniform = true;
        for (const Program::Result& result : program.results) values_[result.value].is_result = true;
        for (Loop& loop : program.loops)
            loop.for_each_register([&](const Loop::Register& used) { values_[used.value].is_result = true; });
        for (const Step& step : program.block_steps) {
            values_[step.result].needs_prefetch = step.op == Op::kParameter;
            for (const NodeId operand : step.used_operands()) ++values_[operand].reads;
        }
    }

    void run() {
        const std::vector<Step> steps = std::exchange(program_.block_steps, {});
        for (const Step& step : steps) {
            const bool is_simple = actions_for(step).has_value();
            const bool needs_open =
                std::ranges::any_of(step.used_operands(), [&](NodeId id) { return values_[id].is_open; });
            const bool fits = is_simple && (open_.empty() || step.type == open_.front().type);
            const bool is_jump = step.op == Op::kLoop || step.op == Op::kRepeat;
            if ((needs_open && !fits) || is_jump || open_.size() == kLongestChain) close();
            if (is_simple && (fits || open_.empty())) {
                open_.push_back(step);
                values_[step.result].is_open = true;
            } else {
                program_.block_steps.push_back(step);
            }
        }
        close();
    }

private:
    struct ValueInfo {
        size_t reads = 0;
        bool is_uniform = false;
        bool is_result = false;
        bool needs_prefetch = false;
        bool is_open = false;  // the chain that is being built computes it
    };

    std::optional<Actions> actions_for(const Step& step) const {
        if (step.operand_count != 2 || step.first_element_only || step.only_if) return {};
        const par_type type = step.type;
        const auto either = [](Action action) { return Actions{action, action}; };
        const auto only_if = [](bool can, Actions actions) {
            return can ? std::optional(actions) : std::nullopt;
        };
        const bool by_uniform = values_[step.operands[1]].is_uniform;
        switch (step.op) {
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
        if (std::exchange(values_[value].needs_prefetch, false))
            chain.links.push_back({Action::kPrefetchAhead, value});
        chain.links.push_back({values_[value].is_uniform ? for_uniform(action) : action, value});
    }

    void close() {
        if (open_.empty()) return;
        Chain chain{.steps = open_.size(), .kernel = chain_kernel(open_.front().type)};
        // A value that no step reads is a result, which may be stored straight to its output.
        if (const NodeId last = open_.back().result; values_[last].reads == 0)
            chain.links.push_back({Action::kPrefetch, last});
        std::optional<NodeId> held;  // by the accumulator
        for (const Step& step : open_) {
            const auto [first, second] = std::pair(step.operands[0], step.operands[1]);
            const bool uses_held = held == first || held == second;
            if (held && (values_[*held].is_result || values_[*held].reads > (uses_held ? 1 : 0)))
                chain.links.push_back({Action::kStore, *held});
            if (!uses_held) link(chain, Action::kLoad, *(held = values_[first].is_uniform ? second : first));
            const Actions actions = *actions_for(step);
            link(chain, held == first ? actions.on_first : actions.on_second, held == first ? second : first);
            held = step.result;
            values_[step.result].is_open = false;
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
    std::vector<ValueInfo> values_;
    std::vector<Step> open_;
};

}  // namespace

void form_chains(Program& program) { ChainBuilder(program).run(); }

}  // namespace libpar::host

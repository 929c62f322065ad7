#include "host/jit/vector_tree.h"

#include <set>

#include "host/jit/vector_rewriter.h"
#include "support/arrays.h"

namespace libpar::host::jit {
namespace {

using expr::Node;
using expr::NodeId;
using expr::Op;
using expr::Term;
using expr::Variation;

// A longer tree's code would not stay in the instruction cache.
constexpr size_t kMostVectorisedNodes = 4096;
// A gather instruction is slower than scalar loads, and pays only beside this many other operations.
constexpr size_t kFewestOperationsPerGather = 10;

bool is_new_result(const expr::TypedTree& tree, size_t k) {
    const Node& node = tree.nodes[tree.results[k]];
    return (node.op != Op::kParameter || node.value >= tree.input_count()) &&
           std::ranges::count(std::span(tree.results).first(k), tree.results[k]) == 0;
}

void lay_out_frame(VectorTree& tree) {
    tree.slot_count = tree.results.size();
    for (NodeId id = 0; id < tree.nodes.size(); ++id) {
        const Op op = tree.nodes[id].op;
        std::vector<NodeId>* const list = tree.nodes[id].variation == Variation::kUniform ? &tree.uniforms
                                          : op == Op::kParameter                          ? &tree.streams
                                          : op == Op::kIndexedRead || op == Op::kStore    ? &tree.accesses
                                          : op == Op::kCoordinate                         ? &tree.tables
                                                                                          : nullptr;
        tree.slots.push_back(static_cast<uint32_t>(tree.slot_count));
        if (list != nullptr) list->push_back(id);
        // A table's last entry is the step of the longest iteration.
        tree.slot_count += op == Op::kCoordinate                 ? kMostStrips + 1
                           : list != nullptr || op == Op::kIndex ? 1
                                                                 : 0;
    }
}

class Vectoriser {
public:
    Vectoriser(const expr::TypedTree& source, bool has_avx512)
        : source_(source), has_avx512_(has_avx512), nodes_(has_avx512), is_supported_(constant(PAR_I32, 1)) {}

    Vectorised run() && {
        if (source_.nodes.size() > kMostVectorisedNodes) return {{}, source_.has(Op::kLoop)};
        for (const Node& node : source_.nodes) {
            affine_.push_back(affine_form(node));
            terms_.push_back(translate(node));
            operations_ += node.variation != Variation::kUniform ? 1 : 0;
        }
        const bool mostly_gathers = operations_ < kFewestOperationsPerGather * gathers_;
        // Scalar code calls a function for Philox, where the interpreter has vectors.
        if (mostly_gathers || needs_elements_ || has_narrow_gather_)
            return {{}, (mostly_gathers || needs_elements_) && !source_.has(Op::kPhilox)};
        return {finished(), false};
    }

private:
    // An index that is i, or a coordinate, plus a uniform offset.
    struct Affine {
        const Node* base;
        Term offset;
    };

    Term constant(par_type type, uint64_t bits) { return nodes_.keep(expr::literal(type, bits)); }
    Term operand(const Node& node, size_t k) const { return terms_[node.operands[k]]; }
    Term size_of_array(uint64_t array) {
        return nodes_.keep({.op = Op::kSize, .type = PAR_I64, .value = array});
    }
    void assume(Term condition) { is_supported_ = is_supported_ & condition; }

    std::optional<Affine> affine_form(const Node& node) {
        if (node.op == Op::kIndex || node.op == Op::kCoordinate) return Affine{&node, constant(PAR_I64, 0)};
        if (node.op != Op::kAdd && node.op != Op::kSubtract) return {};
        for (size_t k = 0; k < (node.op == Op::kAdd ? 2 : 1); ++k) {
            const std::optional<Affine>& known = affine_[node.operands[k]];
            if (known && operand(node, 1 - k).is_uniform())
                return Affine{known->base, combine(node.op, known->offset, operand(node, 1 - k))};
        }
        return {};
    }

    std::optional<Term> offset_from_index(NodeId index) const {
        const std::optional<Affine>& known = affine_[index];
        return known && known->base->op == Op::kIndex ? std::optional(known->offset) : std::nullopt;
    }

    Term translate(const Node& node) {
        if (expr::has_effect(node.op)) return effect(node);
        switch (node.op) {
            case Op::kParameter:
                if (node.variation == Variation::kUniform) break;
                return stream(node, {constant(PAR_I64, 0).id()}, 1);
            case Op::kIndexedRead:
            case Op::kLoad: return read(node);
            case Op::kChecked: return operand(node, 0);
            case Op::kIndex: return count(PAR_I64, constant(PAR_I64, 0));
            case Op::kConvert:
                if (source_.nodes[node.operands[0]].op != Op::kIndex || is_float(node.type) ||
                    size_of(node.type) == 8)
                    break;
                return count(PAR_U32, constant(PAR_I64, 0)).converted(node.type);
            case Op::kCoordinate: return coordinate(operand(node, 0), operand(node, 1));
            case Op::kZeroOutside: return zero_outside(node);
            case Op::kCarried: return nodes_.keep({Op::kCarried, 1, node.type, {operand(node, 0).id()}});
            case Op::kLoop: return begin_loop(operand(node, 0));
            case Op::kNext: return assign(operand(node, 0), operand(node, 1), operand(node, 2));
            case Op::kRepeat: return end_loop(operand(node, 0), operand(node, 1));
            default: break;
        }
        Node own = node;
        for (size_t k = 0; k < node.operand_count; ++k) own.operands[k] = operand(node, k).id();
        return node.op == Op::kResult ? nodes_.keep(own) : Term(nodes_, nodes_.add(own));
    }

    Term stream(const Node& node, std::array<NodeId, 4> operands, uint8_t count) {
        return nodes_.keep({Op::kParameter, count, node.type, operands, node.value, Variation::kArbitrary});
    }

    Term read(const Node& node) {
        // The stores are put off, so a later load would miss them.
        needs_elements_ |= !active_.empty() || stored_arrays_.contains(node.value);
        if (const std::optional<Affine>& known = affine_[node.operands[0]]) {
            const auto& [base, offset] = *known;
            if (base->op == Op::kIndex) return stream(node, {offset.id()}, 1);
            return stream(node, {offset.id(), operand(*base, 0).id(), operand(*base, 1).id()}, 3);
        }
        const Term index = operand(node, 0);
        // A coordinate whose extent is 1 is always 0.
        if (index.is_uniform()) return stream(node, {index.id(), index.like(2).id(), index.like(1).id()}, 3);
        ++gathers_;
        has_narrow_gather_ |= size_of(node.type) < sizeof(uint32_t);
        const Term size = size_of_array(node.value);
        const bool is_wide = size_of(node.type) == sizeof(uint64_t);
        if (!is_wide) assume(size <= INT32_MAX);
        const bool was_narrow = index.node().op == Op::kConvert && index.operand(0).width() <= 32 &&
                                is_integer(index.operand(0).type());
        const par_type tested = was_narrow && !is_wide ? PAR_U32 : PAR_U64;
        const Term is_inside = nodes_.mask_of(index.converted(tested) < size.converted(tested), node.type);
        return nodes_.keep({Op::kIndexedRead,
                            2,
                            node.type,
                            {index.converted(mask_type(node.type)).id(), is_inside.id()},
                            node.value});
    }

    Term effect(const Node& node) {
        const Term guard = operand(node, 0);
        const std::optional<Term> offset = offset_from_index(node.operands[1]);
        needs_elements_ |= !active_.empty();
        if (offset)
            limits_.insert(
                {offset->id(), (node.op == Op::kCheck ? operand(node, 2) : size_of_array(node.value)).id()});
        if (node.op == Op::kCheck) {
            if (offset) return guard;
            const Term faults = differs(guard, 0) & (operand(node, 1).bits() >= operand(node, 2).bits());
            return nodes_.keep({Op::kCheck, 1, PAR_I32, {nodes_.mask_of(faults, PAR_I64).id()}});
        }
        const Term mask = nodes_.mask_of(guard, node.type);
        const bool can_store = size_of(node.type) >= sizeof(uint32_t) || literal_bits(mask).value_or(0) != 0;
        if (node.op != Op::kStore || !offset || !can_store) {
            needs_elements_ = true;
            return operand(node, 2);
        }
        stored_arrays_.insert(node.value);
        return nodes_.keep(
            {Op::kStore, 3, node.type, {mask.id(), offset->id(), operand(node, 2).id()}, node.value});
    }

    Term count(par_type type, Term period) {
        const Term first = nodes_.keep({Op::kIndex, 1, type, {period.id()}});
        return first + nodes_.keep({Op::kCoordinate, 1, PAR_U32, {first.id()}}).converted(type);
    }

    // Gives i % period as a u32. The code does not run if a period that it needs is past 2^31.
    Term phase(Term period) {
        const Term sum = count(PAR_U32, period);
        return combine(Op::kMin, sum, sum - period.converted(PAR_U32));
    }

    Term coordinate(Term stride, Term extent) {
        const Term place = phase(stride * extent);
        return (literal_bits(stride) == 1 ? place : place / stride.converted(PAR_U32))
            .converted(PAR_I32)
            .converted(PAR_I64);
    }

    // In the slowest dimension, a place off the grid is also out of the array, where a stream has zeros.
    Term zero_outside(const Node& node) {
        const Term value = operand(node, 0);
        const Term period = operand(node, 1);
        const Term offset = operand(node, 2);
        const Node* read = &node;
        while (read->op == Op::kZeroOutside) read = &source_.nodes[read->operands[0]];
        if (node.value != 0 && read->op == Op::kIndexedRead && offset_from_index(read->operands[0])) {
            assume(is_equal(size_of_array(read->value), period) & (magnitude(offset) < period));
            return value;
        }
        const Term is_inside = phase(period) + offset.converted(PAR_U32) < period.converted(PAR_U32);
        return nodes_.blend(nodes_.mask_of(is_inside, node.type), value, value.with_bits(0));
    }

    // A lane that has left a loop stays in it, but its variables no longer change.
    Term begin_loop(Term condition) {
        Term enters = nodes_.mask_of(condition, PAR_I32);
        if (!active_.empty()) enters = enters & active_.back();
        active_.push_back(nodes_.keep({Op::kCarried, 1, PAR_I32, {enters.id()}}));
        return nodes_.keep({Op::kLoop, 1, PAR_I32, {active_.back().id()}});
    }

    Term assign(Term variable, Term next, Term previous) {
        if (next.id() != variable.id())
            next = nodes_.blend(active_.back().converted(mask_type(variable.type())), next, variable);
        return nodes_.keep({Op::kNext, 3, variable.type(), {variable.id(), next.id(), previous.id()}});
    }

    Term end_loop(Term previous, Term condition) {
        const Term active = active_.back();
        active_.pop_back();
        const Term stays = active & nodes_.mask_of(condition, PAR_I32);
        const Term last = nodes_.keep({Op::kNext, 3, PAR_I32, {active.id(), stays.id(), previous.id()}});
        return nodes_.keep({Op::kRepeat, 1, PAR_I32, {last.id()}});
    }

    VectorTree finished() {
        expr::TypedTree live;
        for (const NodeId result : source_.results) live.results.push_back(terms_[result].id());
        live.results.push_back(is_supported_.id());
        for (const auto& [offset, size] : limits_) live.results.insert(live.results.end(), {offset, size});
        live.nodes = nodes_.take();
        eliminate_dead_code(live);

        const size_t results = source_.results.size();
        VectorTree tree{has_avx512_, std::move(live.nodes), live.results, {}, live.results[results]};
        tree.frame_slots = frame_slots_for(source_);
        for (size_t k = 0; k < results; ++k) tree.is_new_result.push_back(is_new_result(source_, k));
        tree.results.resize(results);
        for (size_t k = results + 1; k < live.results.size(); k += 2)
            tree.limits.push_back({live.results[k], live.results[k + 1]});
        lay_out_frame(tree);
        return tree;
    }

    const expr::TypedTree& source_;
    bool has_avx512_;
    VectorRewriter nodes_;
    // These two have an entry for each node of the source.
    std::vector<Term> terms_;
    std::vector<std::optional<Affine>> affine_;
    Term is_supported_;
    std::set<std::pair<NodeId, NodeId>> limits_;
    std::set<uint64_t> stored_arrays_;
    std::vector<Term> active_;  // This has the mask of each loop that is open.
    size_t operations_ = 0;
    size_t gathers_ = 0;
    bool needs_elements_ = false;
    bool has_narrow_gather_ = false;
};

}  // namespace

size_t frame_slots_for(const expr::TypedTree& tree) {
    constexpr size_t kSpareSlots = 160;
    return kSpareSlots + 2 * tree.nodes.size() + tree.results.size();
}

Vectorised vectorise(const expr::TypedTree& tree, bool has_avx512) {
    return Vectoriser(tree, has_avx512).run();
}

}  // namespace libpar::host::jit

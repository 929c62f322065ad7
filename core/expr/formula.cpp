#include "expr/formula.h"

#include <algorithm>
#include <utility>

namespace libpar {

Formula::~Formula() {
    for (const Specialization* next = specializations_.load(); next != nullptr;) {
        for (const auto& code : next->compiled) delete code.load();
        delete std::exchange(next, next->next);
    }
}

const Specialization& Formula::specialize(const expr::Signature& signature) const {
    const Specialization* first = specializations_.load(std::memory_order_acquire);
    for (const Specialization* known = first; known != nullptr; known = known->next) {
        const expr::TypedTree& tree = known->tree;
        const auto type_of = [&](expr::NodeId id) { return tree.nodes[id].type; };
        if (std::ranges::equal(tree.results, signature.results, {}, type_of) &&
            tree.input_count() == signature.input_count && known->role == signature.role &&
            known->grid == signature.grid && std::ranges::equal(tree.parameters, signature.parameters)) {
            return *known;
        }
    }
    static constinit std::atomic<uint64_t> last_id = 0;
    auto* made = new Specialization{++last_id, signature.role, signature.grid,
                                    expr::assign_types(expression_, signature), first};
    // Racing threads may each add the same one, which is harmless.
    while (!specializations_.compare_exchange_weak(made->next, made, std::memory_order_acq_rel)) {
    }
    return *made;
}

}  // namespace libpar

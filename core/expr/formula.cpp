#include "expr/formula.h"

#include <algorithm>
#include <utility>

#include "expr/checks.h"
#include "expr/math.h"

namespace libpar {

Formula::Formula(std::string key, expr::TypedTree tree) {
    expression_.text = std::move(key);
    add({}, std::move(tree));
}

Formula::~Formula() {
    for (const Specialization* next = specializations_.load(); next != nullptr;) {
        for (const auto& code : next->compiled) delete code.load();
        delete std::exchange(next, next->next);
    }
}

const Specialization& Formula::specialize(const expr::Signature& signature) const {
    for (const Specialization* known = specializations_.load(std::memory_order_acquire); known != nullptr;
         known = known->next) {
        const expr::TypedTree& tree = known->tree;
        if (std::ranges::equal(known->wanted_results, signature.results) &&
            tree.input_count() == signature.input_count && known->role == signature.role &&
            known->grid == signature.grid && known->output_count == signature.output_count &&
            std::ranges::equal(tree.parameters, signature.parameters)) {
            return *known;
        }
    }
    return add(signature, expr::assign_types(expression_, signature));
}

const Specialization& Formula::add(const expr::Signature& signature, expr::TypedTree tree) const {
    static constinit std::atomic<uint64_t> last_id = 0;
    std::vector<par_type> results(tree.results.size());
    for (size_t k = 0; k < results.size(); ++k) results[k] = tree.result(k);
    std::shared_ptr<const Formula> checks;
    if (tree.has(expr::Op::kChecked)) checks = std::make_shared<const Formula>("", expr::checks_of(tree));
    std::optional<expr::TypedTree> expanded;
    if (std::ranges::any_of(tree.nodes, expr::is_math_function, &expr::Node::op)) {
        expanded = expr::expand_math(tree);
        tree.uses = expanded->uses;
    }
    auto* made = new Specialization{++last_id,
                                    signature.role,
                                    signature.grid,
                                    signature.output_count,
                                    {signature.results.begin(), signature.results.end()},
                                    std::move(tree),
                                    std::move(expanded),
                                    TupleLayout(std::move(results)),
                                    std::move(checks),
                                    specializations_.load()};
    // Racing threads may each add the same one, which is harmless.
    while (!specializations_.compare_exchange_weak(made->next, made, std::memory_order_acq_rel)) {
    }
    return *made;
}

}  // namespace libpar

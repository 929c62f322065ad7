#include "expr/formula.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "expr/parser.h"

namespace libpar {

Formula::Formula(std::string_view text) : expression_(expr::parse(text)) {}

Formula::~Formula() {
    const Specialization* next = specializations_.load();
    while (next != nullptr) delete std::exchange(next, next->next);
}

const Specialization& Formula::specialize(const expr::Signature& signature) const {
    const Specialization* first = specializations_.load(std::memory_order_acquire);
    for (const Specialization* known = first; known != nullptr; known = known->next) {
        if (known->tree.result() == signature.result && known->tree.input_count() == signature.input_count &&
            known->role == signature.role && known->grid == signature.grid &&
            std::ranges::equal(known->tree.parameters, signature.parameters)) {
            return *known;
        }
    }
    auto made = std::make_unique<Specialization>();
    static constinit std::atomic<uint64_t> last_id = 0;
    made->id = ++last_id;
    made->role = signature.role;
    made->grid = signature.grid;
    made->tree = expr::assign_types(expression_, signature);
    made->program = host::compile(made->tree);
    made->next = first;
    // Racing threads may each add the same one, which is harmless.
    while (!specializations_.compare_exchange_weak(made->next, made.get(), std::memory_order_acq_rel)) {
    }
    return *made.release();
}

}  // namespace libpar

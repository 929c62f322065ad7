// A parsed expression, with its typed tree for each signature that it has been called with.
#pragma once

#include <atomic>
#include <memory>

#include "expr/parser.h"
#include "expr/typing.h"
#include "support/tuple_layout.h"

namespace libpar {

// An engine runs typed trees. Each derives its own compiled form from CompiledCode.
enum class Engine : uint8_t { kHostInterpreter, kMachineCode, kCount };

struct CompiledCode {
    virtual ~CompiledCode() = default;
};

class Formula;

// An expression with the types of one call.
struct Specialization {
    uint64_t id;  // unique in the process
    expr::Role role;
    expr::Grid grid;
    size_t output_count;
    std::vector<par_type> wanted_results;
    expr::TypedTree tree;
    std::optional<expr::TypedTree> expanded;  // It is absent if the tree has no mathematical function.
    TupleLayout layout;                       // of the results
    // Engines ignore a map's checked reads. If it has any, this has a kernel that checks them beforehand.
    std::shared_ptr<const Formula> checks;
    const Specialization* next;
    // Each engine fills its slot at first use, with once(). The formula deletes the code.
    mutable std::array<std::atomic<const CompiledCode*>, static_cast<size_t>(Engine::kCount)> compiled{};
    // A fingerprint of the bound values with which it last passed as a fold's operator, or 0.
    mutable std::atomic<uint64_t> last_associative_values = 0;

    const expr::TypedTree& primitives() const { return expanded ? *expanded : tree; }
};

class Formula {
public:
    explicit Formula(std::string_view text) : expression_(expr::parse(text)) {}
    // This one has no syntax, and only the one specialization. Its text is just a key for the cache.
    Formula(std::string key, expr::TypedTree tree);
    ~Formula();

    const expr::Expression& expression() const { return expression_; }

    // Allocates nothing and takes no lock for a signature that it has seen.
    const Specialization& specialize(const expr::Signature& signature) const;
    const Specialization& newest() const { return *specializations_.load(std::memory_order_acquire); }

private:
    const Specialization& add(const expr::Signature& signature, expr::TypedTree tree) const;

    expr::Expression expression_;
    mutable std::atomic<const Specialization*> specializations_ = nullptr;
};

}  // namespace libpar

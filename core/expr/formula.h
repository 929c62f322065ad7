#pragma once

#include <atomic>

#include "expr/typing.h"
#include "host/eval/program.h"

namespace libpar {

// An expression with the types of one call.
struct Specialization {
    uint64_t id;  // no other has it
    expr::Role role;
    expr::Grid grid;
    expr::TypedTree tree;
    host::Program program;
    const Specialization* next;
};

// A parsed expression, and every specialization that calls have needed of it.
class Formula {
public:
    explicit Formula(std::string_view text);
    Formula(const Formula&) = delete;
    Formula& operator=(const Formula&) = delete;
    ~Formula();

    const expr::Expression& expression() const { return expression_; }

    // Allocates nothing and takes no lock for a signature that it has seen.
    const Specialization& specialize(const expr::Signature& signature) const;

private:
    expr::Expression expression_;
    mutable std::atomic<const Specialization*> specializations_ = nullptr;
};

}  // namespace libpar

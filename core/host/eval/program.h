// Compiles a typed tree for the host's interpreter, which runs one vector loop for each step of a block.
#pragma once

#include "expr/formula.h"
#include "host/simd/chain.h"
#include "process/once.h"

namespace libpar::host {

// Computes one node for a block of elements. A bound value's position is counted among the bound values.
struct Step : expr::Node {
    expr::NodeId result = 0;
    uint8_t element_size = static_cast<uint8_t>(size_of(type));
    bool is_contiguous = false;       // its index counts up by one, so it needs no gather or scatter
    bool first_element_only = false;  // only contiguous accesses use the value, as their index
    bool is_copy = false;             // it only puts a result where the caller wants it
    uint32_t buffer = 0;              // the register that holds the value, unless an input is read in place
    std::optional<PerInstructionSet<Kernel>> kernel{};  // absent if the evaluator itself loads the value
    std::optional<PerInstructionSet<Kernel>> copy{};    // of a contiguous load or store
    std::optional<expr::NodeId> gather{};   // of a check: a read with its index, which has made the same test
    std::optional<expr::NodeId> only_if{};  // a condition, without which in some lane it is skipped
    bool is_rare_condition = false;
    std::optional<uint32_t> chain{};  // the chain that starts at this step

    bool has_index() const {
        return op == expr::Op::kIndexedRead || op == expr::Op::kLoad || expr::has_effect(op);
    }
    size_t index_operand() const { return expr::has_effect(op) ? 1 : 0; }
};

// The Node::value of a step for kLoop or kRepeat is the position of its loop.
struct Loop {
    struct Register {
        expr::NodeId value;
        uint32_t buffer = 0;
    };

    // A value that each element keeps from one iteration to the next.
    struct Column {
        size_t size;
        Register own;
        std::optional<Register> next{};    // absent if it never changes
        std::optional<Register> result{};  // absent if nothing uses it after the loop
    };

    template <class Body>
    void for_each_register(const Body& body) {
        for (Column& column : columns) {
            body(column.own);
            if (column.next) body(*column.next);
            if (column.result) body(*column.result);
        }
    }

    std::vector<Column> columns;
    size_t first_step = 0;
    size_t last_step = 0;
};

// A typed tree whose loops read only uniform values and their own. They have no kCarried or kNext: a column
// starts as a copy, and a kResult only takes a buffer.
struct Schedule {
    std::vector<expr::Node> nodes;
    std::vector<expr::NodeId> order;
    std::vector<expr::NodeId> results;
    std::vector<Loop> loops;
    size_t loop_depth = 0;
};

Schedule isolate_loops(const expr::TypedTree& tree);

// Several block steps fused into one loop. It stores only the values that are needed from memory.
struct Chain {
    size_t steps;
    PerInstructionSet<ChainKernel> kernel;
    std::vector<Link> links{};
    std::vector<Link> links_in_cache{};  // the same, without prefetches
};

struct Program : CompiledCode {
    struct Result {
        expr::NodeId value;  // a kernel among the block steps computes it
        size_t element_size;
        uint32_t buffer = 0;
    };

    std::vector<Step> uniform_steps;  // loop invariants, which run once
    std::vector<Step> block_steps;
    std::vector<Chain> chains;
    std::vector<Loop> loops;
    size_t loop_depth = 0;
    bool can_fault = false;
    std::vector<Result> results;
    size_t last_result = 0;  // the position of the result that the last block step computes
    std::optional<std::array<size_t, 2>> float_factors;  // the inputs' positions, if it is only their product
    bool converts_inputs = false;  // a chain prefetches the inputs that it reads, but a conversion does not
    size_t buffer_count = 0;
    size_t widest_element = 1;
    size_t block = 0;  // the elements in a block, which is a whole number of groups
    size_t cost = 0;   // of an element, as the bytes of memory traffic that take as long

    size_t value_count() const { return uniform_steps.size() + block_steps.size(); }
};

std::unique_ptr<Program> compile(const expr::TypedTree& tree);

// Loop fusion: reorders the block steps so that simple operations on one type form chains.
void form_chains(Program& program);

inline const Program& program_of(const Specialization& code) {
    auto& slot = code.compiled[static_cast<size_t>(Engine::kHostInterpreter)];
    return static_cast<const Program&>(once(slot, [&] { return compile(code.primitives()); }));
}

}  // namespace libpar::host

#pragma once

#include "expr/tree.h"
#include "host/simd/chain.h"

namespace libpar::host {

// Computes one value of an expression for a block of elements.
struct Step {
    enum class Kind : uint8_t {
        kConstant,    // `value` is its bits
        kBoundValue,  // `value` is its position among the bound values
        kIndex,
        kCoordinate,
        kUnlessOutside,
        kInput,         // `value` is the input's position, here and below
        kShiftedInput,  // x[operand], where the operand counts up by one
        kGather,        // x[operand]
        kKernel,
    };

    Kind kind = Kind::kKernel;
    uint8_t operand_count = 0;
    uint8_t element_size = 0;
    bool first_element_only = false;  // nothing reads the others
    expr::NodeId result = 0;
    std::array<expr::NodeId, 3> operands{};
    uint32_t buffer = 0;  // where a block step's result is kept, unless it can be read in place
    uint64_t value = 0;
    PerInstructionSet<Kernel> kernel{};
    std::optional<uint32_t> chain{};  // that starts here

    std::span<const expr::NodeId> read_values() const { return {operands.data(), operand_count}; }
};

// Does several block steps in one loop. Only the results that are read from memory reach their buffers.
struct Chain {
    size_t steps;
    PerInstructionSet<ChainKernel> kernel;
    std::vector<Link> links{};
    std::vector<Link> links_in_cache{};  // the same, without prefetches
};

// A typed tree as vector loops.
struct Program {
    std::vector<Step> uniform_steps;  // the same for all elements, so they run once
    std::vector<Step> block_steps;    // the last is a kernel, and gives the result
    std::vector<Chain> chains;
    std::optional<std::array<size_t, 2>> float_factors;  // the inputs' positions, if it is only their product
    size_t buffer_count = 0;
    size_t widest_element = 0;
    size_t block = 0;  // elements, in whole groups
    size_t cost = 0;   // of an element, as the bytes of memory traffic that take as long

    size_t value_count() const { return uniform_steps.size() + block_steps.size(); }
};

Program compile(const expr::TypedTree& tree);

}  // namespace libpar::host

// The element-wise kernels that expressions are evaluated with: one loop for each operation and conversion.
#pragma once

#include <cstddef>

#include "expr/tree.h"
#include "host/runtime/instruction_set.h"

namespace libpar::host {

// An operand's packed elements. A uniform value is broadcast to one group and has `group_bytes` 0, so that
// one loop serves both arrays and scalars.
struct Operand {
    const std::byte* data;
    size_t group_bytes;
};

// Selects a kernel's operands from all of a program's values.
struct Operands {
    const Operand* values;
    const expr::NodeId* positions;

    const Operand& operator[](size_t index) const { return values[positions[index]]; }
};

// Writes `groups` times kGroupElements results. `out` may alias an operand of the same element size.
using Kernel = void (*)(Operands operands, std::byte* out, size_t groups);

// `operand` is the type of the operation's last operand.
PerInstructionSet<Kernel> operation_kernel(expr::Op op, par_type operand);
PerInstructionSet<Kernel> conversion_kernel(par_type from, par_type to);

// Writes first, first + 1, ... as i64.
void fill_with_indices(InstructionSet instruction_set, std::byte* out, uint64_t first, size_t count);

}  // namespace libpar::host

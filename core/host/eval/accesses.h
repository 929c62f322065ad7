// A kernel's reads by index, bounds checks, stores and atomics, for the lanes of one block.
#pragma once

#include "host/eval/lanes.h"

namespace libpar::host {

// Writes 0 for an index that is out of range, and returns whether there was none.
bool gather(const par_array& array, Operand indices, size_t count, std::byte* out);

// An atomic's old values go to `out`.
void run_effect(const Step& step, const Operand* values, std::span<const par_array> arrays, Lanes& lanes,
                InstructionSet instruction_set, std::byte* out);

}  // namespace libpar::host

#pragma once

#include "host/runtime/instruction_set.h"
#include "par/sort.h"

namespace libpar::host {

// For when there is no scratch: on the calling thread, with any stride, and with the stable sort's result.
void sort_in_place(InstructionSet instruction_set, const par_array& keys, par_order order) noexcept;

}  // namespace libpar::host

// Highway's vqsort, a vectorised in-place quicksort. It is fast on few words, or on few distinct ones.
#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"

namespace libpar::host {

// It takes integers only: versions differ on NaNs and infinities, and 1.0.3 duplicates tied pairs' values.
void quicksort(InstructionSet instruction_set, uint32_t* words, size_t count);
void quicksort(InstructionSet instruction_set, uint64_t* words, size_t count);

}  // namespace libpar::host

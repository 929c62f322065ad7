#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"

namespace libpar::host {

// Highway's vqsort: in place, and fast on few words or few distinct ones. It gets plain integers only,
// since its versions differ on NaNs and infinities, and 1.0.3 duplicates values of pairs that tie.
void quicksort(InstructionSet instruction_set, uint32_t* words, size_t count);
void quicksort(InstructionSet instruction_set, uint64_t* words, size_t count);

}  // namespace libpar::host

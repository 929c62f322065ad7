// Run-time SIMD dispatch. Each source file here includes itself once for each instruction set, through
// Highway's foreach_target.h. Its kernel tables are constants, so a lookup runs no code of another set.
#pragma once

#include "host/runtime/instruction_set.h"

// A PerInstructionSet of the address of `name` in each of Highway's target namespaces.
#define LIBPAR_PER_INSTRUCTION_SET(name)                                                                    \
    ::libpar::host::PerInstructionSet<decltype(&HWY_STATIC_DISPATCH(name))> {                               \
        { &HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name) } \
    }

// Non-temporal ("streaming") stores, which bypass the cache and so do not read their destination first.
#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"

namespace libpar::host {

// Copies like memcpy, with non-temporal stores for the whole cache lines of `to`.
void stream_bytes(InstructionSet instruction_set, std::byte* to, const std::byte* from, size_t bytes);

// A store fence. Other threads may not see this thread's streamed bytes until it has called this.
void finish_streaming();

}  // namespace libpar::host

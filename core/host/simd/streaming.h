#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"

namespace libpar::host {

// memcpy, but the whole cache lines of `to` are written past the cache, and so are not read first.
void stream_bytes(InstructionSet instruction_set, std::byte* to, const std::byte* from, size_t bytes);

// Other threads may not see this thread's streamed bytes until it has called this.
void finish_streaming();

}  // namespace libpar::host

// What the machine's memory allows, on the peers' threads.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench {

void copy_through_cache(const void* from, void* to, size_t bytes);
void copy_past_cache(const void* from, void* to, size_t bytes);

// Returns the XOR of the 32-bit words, so that they must be read.
uint32_t read_words(const void* from, size_t bytes);

}  // namespace bench

// Launches the LSD radix sort of radix_sort.cl. Each 8-bit pass is a histogram, a prefix sum and a scatter.
#pragma once

#include "gpu/driver.h"

namespace gpu::opencl {

// Returns the source for keys of this many bytes, to be appended to the prelude.
std::string radix_sort_source(size_t key_bytes);

size_t radix_sort_scratch_bytes(const Driver& driver, const PackedSort& job);
void radix_sort(Driver& driver, const Program& program, Stream stream, const PackedSort& job, void* scratch);

}  // namespace gpu::opencl

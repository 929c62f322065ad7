// The host's side of radix_sort.cl.
#pragma once

#include "gpu/driver.h"

namespace gpu::opencl {

// For keys of this many bytes. It follows the prelude.
std::string radix_sort_source(size_t key_bytes);

size_t radix_sort_scratch_bytes(const Driver& driver, const PackedSort& job);
void radix_sort(Driver& driver, const Program& program, Stream stream, const PackedSort& job, void* scratch);

}  // namespace gpu::opencl

// Launches the LSD radix sort of kernels/radix_sort.cl. Each 8-bit pass is a histogram, a prefix sum and a
// scatter.
#pragma once

#include "gpu/driver.h"
#include "gpu/recipe.h"

namespace gpu {

Recipe lsd_sort_recipe(par_type keys);
size_t lsd_sort_scratch_bytes(const Driver& driver, const PackedSort& job);
void lsd_sort(Driver& driver, const Program& program, Stream stream, const PackedSort& job, void* scratch);

}  // namespace gpu

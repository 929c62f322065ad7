// Copy, gather, scatter and iota on a device, for elements of any size and stride.
#pragma once

#include "gpu/driver.h"

namespace gpu {

void copy_elements(Driver& driver, Stream stream, const par_array& from, const par_array& to);

// Gather sets to[j] = from[indices[j]], and scatter to[indices[j]] = from[j]. Both skip out-of-range indices.
void gather(Driver& driver, Stream stream, const par_array& from, const par_array& indices,
            const par_array& to);
void scatter(Driver& driver, Stream stream, const par_array& from, const par_array& indices,
             const par_array& to);

// Sets indices[j] = j.
void fill_iota(Driver& driver, Stream stream, const par_array& indices);

}  // namespace gpu

// Moves elements of any size and stride about on a device.
#pragma once

#include "gpu/driver.h"

namespace gpu {

void move_elements(Driver& driver, Stream stream, const par_array& from, const par_array& to);

// to[j] = from[indices[j]]. The indices are packed, and of 4 or 8 bytes.
void gather(Driver& driver, Stream stream, const par_array& from, const par_array& indices,
            const par_array& to);

// indices[j] = j
void count_up(Driver& driver, Stream stream, const par_array& indices);

}  // namespace gpu

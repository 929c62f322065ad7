// Moves elements of any size and stride about on a device.
#pragma once

#include "gpu/driver.h"

namespace gpu {

void move_elements(Driver& driver, Stream stream, const par_array& from, const par_array& to);

// to[j] = from[indices[j]], and to[indices[j]] = from[j]. An index that is out of range moves nothing.
void gather(Driver& driver, Stream stream, const par_array& from, const par_array& indices,
            const par_array& to);
void scatter(Driver& driver, Stream stream, const par_array& from, const par_array& indices,
             const par_array& to);

// indices[j] = j
void count_up(Driver& driver, Stream stream, const par_array& indices);

}  // namespace gpu

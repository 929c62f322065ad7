#pragma once

#include "devices/queue.h"

namespace libpar {

// The device memory behind par_alloc.
void* allocate_on(const Queue& queue, size_t bytes);

// False, with nothing done, if `data` is not a live result of allocate_on for this device.
bool deallocate_on(const Queue& queue, void* data);

}  // namespace libpar

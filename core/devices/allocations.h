// The memory behind par_alloc and par_free. Each block is recorded, so a double or wrong free is an error.
#pragma once

#include "devices/queue.h"

namespace libpar {

// Allocates on the queue's device, or with a null queue on the host, aligned to a cache line.
void* allocate_on(const Queue* queue, size_t bytes);

// Returns false, and does nothing, if `data` is not a live result of allocate_on in the same space.
bool deallocate_on(const Queue* queue, void* data);

}  // namespace libpar

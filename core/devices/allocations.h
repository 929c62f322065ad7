// The memory behind par_alloc and par_free. Each block is recorded, so a double or wrong free is an error.
#pragma once

#include "devices/queue.h"
#include "host/runtime/scratch.h"

namespace libpar {

// Allocates on the queue's device, or with a null queue on the host, aligned to a cache line.
void* allocate_on(const Queue* queue, size_t bytes);

// Allocates host memory, which the queue's device pins.
void* allocate_pinned(const Queue& queue, size_t bytes);
void* borrow_scratch(host::ScratchPool& pool, size_t bytes);

// Returns false, and does nothing, if `data` is not a live result of those in the same space.
bool deallocate_on(const Queue* queue, void* data);

// Gives the device that has pinned this result of allocate_pinned, or null.
Device* pinner_of(const void* data);

// Gives the space of the device that has this address, by its plugin's word or from allocate_on, or else 0.
uint32_t space_holding(const void* address);

}  // namespace libpar

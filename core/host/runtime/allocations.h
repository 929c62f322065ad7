#pragma once

#include <cstddef>

namespace libpar::host {

// The host memory behind par_alloc, aligned to a cache line. Throws PAR_ERROR_MEMORY.
void* allocate(size_t bytes);

// False, with nothing done, if `data` is not a live result of allocate.
bool deallocate(void* data);

}  // namespace libpar::host

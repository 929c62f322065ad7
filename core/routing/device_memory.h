// Chooses the device for par_alloc, and allocates there.
#pragma once

#include <optional>

#include "routing/context.h"

namespace libpar {

// Returns nothing if the context has no usable device, and the caller then uses host memory.
std::optional<par_array> allocate_on_device(par_context& context, size_t size, par_type type);

}  // namespace libpar

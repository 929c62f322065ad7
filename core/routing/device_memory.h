#pragma once

#include <optional>

#include "routing/context.h"

namespace libpar {

// Nothing if the context has no device, or has lost it.
std::optional<par_array> allocate_on_device(par_context& context, size_t size, par_type type);

}  // namespace libpar

// Chooses the device for par_alloc, and allocates there.
#pragma once

#include <optional>

#include "routing/context.h"

namespace libpar {

enum class Memory : uint8_t { kDevice, kPinned };

// Returns nothing if the context has no device that gives such memory, and the caller then uses the host's.
std::optional<par_array> allocate_with_device(std::string_view call, par_context& context, Memory kind,
                                              size_t size, par_type type);

}  // namespace libpar

// The rate of transfers between pageable host memory and a device. It is measured on the program's own first
// transfers, and kept in the cache folder for later processes.
#pragma once

#include <optional>

#include "plugin/device.h"

namespace libpar {

// `threads` is the most that the context allows, on which the rate depends. Rates are in bytes a second.
void note_link_rate(const Device& device, uint32_t threads, double rate) noexcept;
std::optional<double> measured_link_rate(const Device& device, uint32_t threads);

}  // namespace libpar

#pragma once

#include <cstddef>
#include <span>

namespace libpar::host {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

// Straight from the system, so that unmapping really gives it back, and on huge pages if it is large
// enough. Empty if there is no memory.
std::span<std::byte> map_pages(size_t bytes) noexcept;
void unmap_pages(std::span<std::byte> pages) noexcept;

}  // namespace libpar::host

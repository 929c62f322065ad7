// Memory straight from mmap, so that freeing it really returns it to the system.
#pragma once

#include <cstddef>
#include <span>

namespace libpar::host {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

// Uses transparent huge pages for a large enough block. Returns an empty span if there is no memory.
std::span<std::byte> map_pages(size_t bytes) noexcept;
void unmap_pages(std::span<std::byte> pages) noexcept;

}  // namespace libpar::host

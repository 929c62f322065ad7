#include "host/runtime/pages.h"

#include <sys/mman.h>

#include "support/arrays.h"

namespace libpar::host {

std::span<std::byte> map_pages(size_t bytes) noexcept {
    const size_t padding = bytes >= kHugePageBytes ? kHugePageBytes : 0;
    if (padding != 0) bytes = round_up(bytes, kHugePageBytes);
    void* mapped = mmap(nullptr, bytes + padding, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return {};  // NOLINT(performance-no-int-to-ptr)
    const std::span all(static_cast<std::byte*>(mapped), bytes + padding);
    if (padding == 0) return all;

    const size_t skipped = (0 - reinterpret_cast<uintptr_t>(mapped)) % kHugePageBytes;
    unmap_pages(all.first(skipped));
    unmap_pages(all.subspan(skipped + bytes));
    madvise(&all[skipped], bytes, MADV_HUGEPAGE);
    return all.subspan(skipped, bytes);
}

void unmap_pages(std::span<std::byte> pages) noexcept {
    if (!pages.empty()) munmap(pages.data(), pages.size());
}

}  // namespace libpar::host

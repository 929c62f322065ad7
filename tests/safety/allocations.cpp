#include "safety/allocations.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>
#include <string_view>

namespace {

std::atomic<const tests::Shortage*> current = nullptr;
std::atomic<size_t> steps = 0;
std::atomic<ptrdiff_t> blocks = 0;
std::atomic<ptrdiff_t> mapped_bytes = 0;
std::atomic<size_t> requested = 0;

std::string_view file_of(const void* address) {
    Dl_info info{};
    return dladdr(address, &info) != 0 ? info.dli_fname : "";
}

bool is_libpars(const void* caller) { return file_of(caller).find("/libpar.so") != std::string_view::npos; }

// The standard library allocates for whoever called it.
bool is_programs(void* caller) {
    std::array<void*, 16> frames{};
    auto* const end = frames.data() + backtrace(frames.data(), frames.size());
    const auto* const owner = std::find_if(std::find(frames.data(), end, caller), end, [](const void* frame) {
        return file_of(frame).find("/libstdc++.") == std::string_view::npos;
    });
    return owner == end || file_of(*owner) == file_of(&steps);
}

bool fails(void* caller) {
    const tests::Shortage* shortage = current;
    if (shortage == nullptr || is_programs(caller)) return false;
    const size_t step = steps++;
    return shortage->is_final ? step >= shortage->step : step == shortage->step;
}

void* allocate(size_t bytes, size_t alignment, void* caller) {
    void* memory = nullptr;
    if (fails(caller) || posix_memalign(&memory, alignment, std::max<size_t>(bytes, 1)) != 0) return nullptr;
    ++blocks;
    requested += bytes;
    return memory;
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

void release(void* memory) {
    if (memory != nullptr) --blocks;
    std::free(memory);
}

template <class Function>
Function* original(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

namespace tests {

bool run_short_of_memory(Shortage shortage, const std::function<void()>& work) {
    struct Ending {
        ~Ending() { current = nullptr; }
    };
    const Ending ending;
    steps = 0;
    current = &shortage;
    work();
    return steps > shortage.step;
}

LiveMemory live_memory() { return {blocks, mapped_bytes}; }

size_t bytes_requested() { return requested; }

}  // namespace tests

[[gnu::noinline]] void* operator new(size_t bytes) {
    return or_throw(allocate(bytes, alignof(max_align_t), __builtin_return_address(0)));
}
[[gnu::noinline]] void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    return allocate(bytes, alignof(max_align_t), __builtin_return_address(0));
}
[[gnu::noinline]] void* operator new(size_t bytes, std::align_val_t alignment) {
    return or_throw(allocate(bytes, static_cast<size_t>(alignment), __builtin_return_address(0)));
}
[[gnu::noinline]] void* operator new(size_t bytes, std::align_val_t alignment,
                                     const std::nothrow_t& /*tag*/) noexcept {
    return allocate(bytes, static_cast<size_t>(alignment), __builtin_return_address(0));
}
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
    release(memory);
}
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/,
                                       std::align_val_t /*alignment*/) noexcept {
    release(memory);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { release(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/) noexcept { release(memory); }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
[[gnu::visibility("default")]] void* mmap(void* address, size_t bytes, int protection, int flags, int file,
                                          off_t offset) noexcept {
    void* caller = __builtin_return_address(0);
    const bool counts = is_libpars(caller);
    if (counts && fails(caller)) {
        errno = ENOMEM;
        return MAP_FAILED;  // NOLINT(performance-no-int-to-ptr)
    }
    if (counts) mapped_bytes += static_cast<ptrdiff_t>(bytes);
    if (counts) requested += bytes;
    return original<decltype(mmap)>("mmap")(address, bytes, protection, flags, file, offset);
}

[[gnu::visibility("default")]] int munmap(void* address, size_t bytes) noexcept {
    if (is_libpars(__builtin_return_address(0))) mapped_bytes -= static_cast<ptrdiff_t>(bytes);
    return original<decltype(munmap)>("munmap")(address, bytes);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

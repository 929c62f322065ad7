// Each allocation starts as garbage and ends at a page that cannot be touched. Freed ones are unmapped.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "machine.h"

namespace emulation {
namespace {

// Less than a GPU's, so that a short overrun reaches the page.
constexpr size_t kAlignment = 16;
constexpr int kGarbage = 0xcd;

enum class Kind { kDevice, kManaged, kPinned, kRegistered };

struct Allocation {
    size_t bytes;
    Kind kind;
    int device;
    void* mapping;
    size_t mapped_bytes;
};

using Allocations = std::map<const char*, Allocation, std::greater<>>;

Allocations& allocations() {
    static Allocations& all = *new Allocations;
    return all;
}

// Null for pageable memory.
const Allocations::value_type* allocation_at(const void* address) {
    const auto* byte = static_cast<const char*>(address);
    const auto found = allocations().lower_bound(byte);
    return found != allocations().end() && byte < found->first + found->second.bytes ? &*found : nullptr;
}

bool overruns(const void* address, size_t bytes) {
    return allocation_at(address) != allocation_at(static_cast<const char*>(address) + bytes - 1);
}

size_t round_up(size_t bytes, size_t step) { return (bytes + step - 1) / step * step; }

hipError_t map_allocation(void** data, size_t bytes, Kind kind) {
    if (allocation_fails() || bytes > control().capacity - control().live_bytes) return hipErrorOutOfMemory;
    const size_t page = sysconf(_SC_PAGESIZE);
    const size_t usable = round_up(bytes, page);
    void* mapping = mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return hipErrorOutOfMemory;
    char* end = static_cast<char*>(std::memset(mapping, kGarbage, usable)) + usable;
    mprotect(end, page, PROT_NONE);
    char* start = end - round_up(bytes, kAlignment);
    allocations()[start] = {bytes, kind, current_device(), mapping, usable + page};
    ++control().allocations;
    control().live_bytes += bytes;
    if (kind == Kind::kPinned) control().pinned_bytes += bytes;
    control().peak_bytes = std::max(control().peak_bytes, control().live_bytes);
    *data = start;
    return hipSuccess;
}

Allocations::iterator unmap_allocation(Allocations::iterator place) {
    if (place->second.kind == Kind::kRegistered) {
        control().registered_bytes -= place->second.bytes;
    } else {
        munmap(place->second.mapping, place->second.mapped_bytes);
        control().live_bytes -= place->second.bytes;
        if (place->second.kind == Kind::kPinned) control().pinned_bytes -= place->second.bytes;
    }
    return allocations().erase(place);
}

hipError_t allocate(void** data, size_t bytes, Kind kind) {
    return device_call([&] {
        return spoils_captures(Unsafe::kUnlessRelaxed) ? hipErrorStreamCaptureUnsupported
                                                       : map_allocation(data, bytes, kind);
    });
}

hipError_t release(void* data, Kind kind) {
    return device_call([&] {
        const auto found = allocations().find(static_cast<char*>(data));
        if (found == allocations().end() ||
            (found->second.kind == Kind::kManaged ? Kind::kDevice : found->second.kind) != kind)
            return hipErrorInvalidValue;
        if (spoils_captures(Unsafe::kWaitsForDevice)) return hipErrorStreamCaptureUnsupported;
        finish_all_work(found->second.device);
        unmap_allocation(found);
        return hipSuccess;
    });
}

hipError_t queue_fill_or_copy(hipStream_t stream, size_t traffic_bytes, std::function<void()> work) {
    const hipError_t error = queue(stream, std::move(work));
    if (error != hipSuccess) return error;
    ++control().fills_and_copies;
    if (control().counts_traffic) control().traffic_bytes += traffic_bytes;
    return hipSuccess;
}

}  // namespace

const char* start_of_device_allocation(const void* address) {
    const auto* found = allocation_at(address);
    return found != nullptr && found->second.kind < Kind::kPinned ? found->first : nullptr;
}

hipError_t allocate_for_graph(void** data, size_t bytes) {
    return map_allocation(data, bytes, Kind::kDevice);
}
void free_for_graph(void* data) { unmap_allocation(allocations().find(static_cast<char*>(data))); }

void free_all_of(int device) {
    for (auto place = allocations().begin(); place != allocations().end();)
        place = place->second.device == device ? unmap_allocation(place) : std::next(place);
}

}  // namespace emulation

using namespace emulation;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): HIP's are in another style
hipError_t hipMalloc(void** data, size_t bytes) { return allocate(data, bytes, Kind::kDevice); }
hipError_t hipMallocManaged(void** data, size_t bytes, unsigned /*flags*/) {
    return allocate(data, bytes, Kind::kManaged);
}
hipError_t hipHostMalloc(void** data, size_t bytes, unsigned /*flags*/) {
    return allocate(data, bytes, Kind::kPinned);
}
hipError_t hipFree(void* data) { return release(data, Kind::kDevice); }
hipError_t hipHostFree(void* data) { return release(data, Kind::kPinned); }
hipError_t hipHostUnregister(void* data) { return release(data, Kind::kRegistered); }

hipError_t hipHostRegister(void* data, size_t bytes, unsigned /*flags*/) {
    return device_call([&] {
        if (spoils_captures(Unsafe::kUnlessRelaxed)) return hipErrorStreamCaptureUnsupported;
        if (allocation_fails()) return hipErrorOutOfMemory;
        allocations()[static_cast<char*>(data)] = {bytes, Kind::kRegistered, current_device()};
        control().registered_bytes += bytes;
        return hipSuccess;
    });
}

hipError_t hipHostGetDevicePointer(void** on_device, void* data, unsigned /*flags*/) {
    *on_device = data;
    return api_call([&] { return allocation_at(data) != nullptr ? hipSuccess : hipErrorInvalidValue; });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* start, size_t* bytes, hipDeviceptr_t data) {
    return api_call([&] {
        const auto* found = allocation_at(data);
        if (found == nullptr) return hipErrorNotFound;
        *start = const_cast<char*>(found->first);
        *bytes = found->second.bytes;
        return hipSuccess;
    });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* data) {
    return api_call([&] {
        const auto* found = allocation_at(data);
        if (found == nullptr) return hipErrorInvalidValue;
        const Allocation& allocation = found->second;
        *attributes = {
            .memoryType = allocation.kind == Kind::kDevice ? hipMemoryTypeDevice : hipMemoryTypeHost,
            .device = allocation.device,
            .isManaged = allocation.kind == Kind::kManaged ? 1 : 0};
        return hipSuccess;
    });
}

// Even pageable memory is not touched until the stream is waited for.
hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind /*kind*/,
                          hipStream_t stream) {
    return device_call([&] {
        if (bytes == 0 || overruns(to, bytes) || overruns(from, bytes)) return hipErrorInvalidValue;
        if (allocation_at(to) == nullptr || allocation_at(from) == nullptr)
            control().pageable_bytes_copied += bytes;
        control().copying_threads.insert(std::this_thread::get_id());
        const auto copy = [=] { std::memcpy(to, from, bytes); };
        const bool stays_on_device =
            start_of_device_allocation(to) != nullptr && start_of_device_allocation(from) != nullptr;
        return stays_on_device ? queue_fill_or_copy(stream, 2 * bytes, copy) : queue(stream, copy);
    });
}

hipError_t hipMemsetAsync(void* data, int value, size_t bytes, hipStream_t stream) {
    return device_call([&] {
        if (bytes == 0 || allocation_at(data) == nullptr || overruns(data, bytes))
            return hipErrorInvalidValue;
        return queue_fill_or_copy(stream, bytes, [=] { std::memset(data, value, bytes); });
    });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

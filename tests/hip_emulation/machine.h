// The state that the emulated API's functions share.
#pragma once

#include <hip/emulated_wavefront.h>

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "control.h"

struct ihipGraph {
    std::vector<std::function<void()>> nodes;
    std::vector<void*> allocations;
    bool is_invalidated = false;
};

// Work runs only when something waits for it, and no stream waits for another unless it is told to.
// So a wait that is missing shows as stale data.
struct ihipStream_t {
    int device;
    std::deque<std::function<void()>> work;
    uint64_t finished = 0;
    bool blocks = true;  // It synchronises with the default stream, as far as captures go.
    std::unique_ptr<ihipGraph> capture;

    uint64_t queued() const { return finished + work.size(); }
    void run_until(uint64_t position);
};

namespace emulation {

using Stream = std::shared_ptr<ihipStream_t>;

std::mutex& machine_mutex();
int& current_device();
hipError_t& last_error();
bool& has_faulted(int device);
unsigned wavefront_size();

// A handle that was made before the last of these is dangling, and any use of it aborts.
unsigned& resets_of(int device);
void destroy_streams_of(int device);
void free_all_of(int device);

// The devices' default streams come first.
std::vector<Stream>& streams();

// What a call does that a capture in the global mode forbids.
enum class Unsafe : uint8_t { kUnlessRelaxed, kWaitsForDevice, kUsesDefaultStream };

// These invalidate the captures that the call is illegal in, and return whether there were any.
bool spoils_captures(Unsafe call);
bool spoils_capture_of(const ihipStream_t& stream);

// These two take no lock.
hipError_t allocate_for_graph(void** data, size_t bytes);
void free_for_graph(void* data);

// Null if it is not a stream of the current device.
Stream find_stream(hipStream_t handle);
// The host waits for all of the device's streams.
void finish_all_work(int device);

// Null unless the address is in device or managed memory.
const char* start_of_device_allocation(const void* address);

// Whether the control's fault strikes a call of this kind now.
bool allocation_fails();
hipError_t queue(hipStream_t handle, std::function<void()> work);
hipError_t queue_kernel(hipStream_t handle, dim3 groups, dim3 threads, std::function<void()> kernel,
                        Instrumentation instrumentation);

// An error is remembered until it is asked for, as in ROCm 7 and CUDA.
template <class Body>
hipError_t api_call(const Body& body) {
    const std::lock_guard lock(machine_mutex());
    const hipError_t error = body();
    if (error != hipSuccess) last_error() = error;
    return error;
}

// The same, but it fails on a device that has had a fault, before the call or in work that it waited for.
template <class Body>
hipError_t device_call(const Body& body) {
    return api_call([&]() -> hipError_t {
        if (has_faulted(current_device())) return hipErrorIllegalAddress;
        const hipError_t error = body();
        return has_faulted(current_device()) ? hipErrorIllegalAddress : error;
    });
}

}  // namespace emulation

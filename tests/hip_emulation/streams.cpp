// Streams, events and launches.
#include <algorithm>
#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "machine.h"
#include "work_groups.h"

struct ihipEvent_t {
    int device;
    unsigned resets;
    emulation::Stream stream;
    uint64_t position = 0;
    hipStream_t handle = nullptr;  // HIP keeps the one that it was given.
};

void ihipStream_t::run_until(uint64_t position) {
    // A GPU knows nothing of the waiting thread's floating-point mode.
    std::fenv_t callers{};
    std::fegetenv(&callers);
    std::fesetenv(FE_DFL_ENV);
    for (; finished < position; ++finished, work.pop_front()) {
        if (!emulation::has_faulted(device)) work.front()();
    }
    std::fesetenv(&callers);
}

namespace emulation {
namespace {

// This is hipStreamLegacy, which ROCm 6 added.
bool is_legacy(hipStream_t handle) { return reinterpret_cast<uintptr_t>(handle) == 1; }

void require_live(hipEvent_t event) {
    if (event->resets != resets_of(event->device)) std::abort();
}

// This is for a call that waits for the stream or gives it an event.
bool is_illegal_on(hipStream_t handle) {
    const Stream stream = find_stream(handle);
    return (handle == nullptr && spoils_captures(Unsafe::kUsesDefaultStream)) ||
           (stream && spoils_capture_of(*stream));
}

// Where HIP reads the stream that an event was recorded on, it does not check that the stream exists.
void read_stream_of(hipEvent_t event) {
    require_live(event);
    if (event->stream && std::ranges::count(streams(), event->stream) == 0) std::abort();
}

bool fault_is_due() { return control().calls_before_fault >= 0 && control().calls_before_fault-- == 0; }

void wait_on_host(ihipStream_t& stream, uint64_t position) {
    if (stream.finished < position) ++control().waits;
    stream.run_until(position);
}

// A real GPU would spin until its watchdog reset it.
void report_hang(int device) {
    std::fputs("HIP emulation: a launch hung, with all of its resident work-groups spinning\n", stderr);
    ++control().hangs;
    has_faulted(device) = true;
}

}  // namespace

std::vector<Stream>& streams() {
    static std::vector<Stream>& all = *[] {
        auto* defaults = new std::vector<Stream>;
        for (int device = 0; device < kDevices; ++device)
            defaults->push_back(std::make_shared<ihipStream_t>(ihipStream_t{device}));
        return defaults;
    }();
    return all;
}

void destroy_streams_of(int device) {
    streams()[device]->work.clear();
    const Stream kept = streams()[device];
    std::erase_if(streams(),
                  [&](const Stream& stream) { return stream->device == device && stream != kept; });
}

Stream find_stream(hipStream_t handle) {
    if (handle == nullptr || is_legacy(handle)) return streams()[current_device()];
    const auto found = std::ranges::find(streams(), handle, &Stream::get);
    return found != streams().end() && handle->device == current_device() ? *found : nullptr;
}

void finish_all_work(int device) {
    bool has_waited = false;
    for (const Stream& stream : streams()) {
        if (stream->device != device || stream->work.empty()) continue;
        has_waited = true;
        stream->run_until(stream->queued());
    }
    if (has_waited) ++control().waits;
}

bool allocation_fails() { return control().fault == Fault::kOutOfMemory && fault_is_due(); }

hipError_t queue(hipStream_t handle, std::function<void()> work) {
    const Stream stream = find_stream(handle);
    if (!stream) return hipErrorInvalidHandle;
    if (handle == nullptr && spoils_captures(Unsafe::kUsesDefaultStream))
        return hipErrorStreamCaptureImplicit;
    if (control().fault != Fault::kOutOfMemory && fault_is_due()) {
        has_faulted(stream->device) = control().fault == Fault::kSticky;
        return has_faulted(stream->device) ? hipErrorIllegalAddress : hipErrorLaunchOutOfResources;
    }
    stream->capture ? stream->capture->nodes.push_back(std::move(work))
                    : stream->work.push_back(std::move(work));
    return hipSuccess;
}

hipError_t queue_kernel(hipStream_t handle, dim3 groups, dim3 threads, std::function<void()> kernel,
                        Instrumentation instrumentation) {
    const bool is_flat = groups.y * groups.z * threads.y * threads.z == 1;
    if (!is_flat || groups.x == 0 || threads.x == 0 || threads.x > kMostThreads) return hipErrorInvalidValue;
    if (allocation_fails()) return hipErrorOutOfMemory;
    Control& state = control();
    ++state.launches;
    if (state.counts_traffic && instrumentation == Instrumentation::kNone) ++state.uncounted_launches;
    Launch launch{.groups = groups.x,
                  .threads = threads.x,
                  .wavefront_size = wavefront_size(),
                  .schedule = {state.resident_groups, state.seed, state.shuffles_groups},
                  .counts_traffic = state.counts_traffic,
                  .kernel = std::move(kernel)};
    return queue(handle, [queued = std::move(launch), device = current_device()] {
        if (!run_kernel(queued)) report_hang(device);
    });
}

void queue_launch(hipStream_t stream, dim3 groups, dim3 threads, std::function<void()> kernel) {
    static_cast<void>(device_call(
        [&] { return queue_kernel(stream, groups, threads, std::move(kernel), Instrumentation::kNone); }));
}

}  // namespace emulation

using namespace emulation;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): HIP's are in another style
hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
    return device_call([&] {
        *stream =
            streams().emplace_back(std::make_shared<ihipStream_t>(ihipStream_t{current_device()})).get();
        (*stream)->blocks = flags != hipStreamNonBlocking;
        return hipSuccess;
    });
}

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, hipStreamDefault); }

hipError_t hipStreamDestroy(hipStream_t stream) {
    return api_call([&] {
        wait_on_host(*stream, stream->queued());
        std::erase_if(streams(), [&](const Stream& known) { return known.get() == stream; });
        return hipSuccess;
    });
}

hipError_t hipStreamQuery(hipStream_t handle) {
    return device_call([&] { return find_stream(handle)->work.empty() ? hipSuccess : hipErrorNotReady; });
}

hipError_t hipStreamSynchronize(hipStream_t handle) {
    return device_call([&] {
        if (is_illegal_on(handle) || spoils_captures(Unsafe::kUnlessRelaxed))
            return hipErrorStreamCaptureUnsupported;
        const Stream stream = find_stream(handle);
        if (stream) wait_on_host(*stream, stream->queued());
        return stream ? hipSuccess : hipErrorInvalidHandle;
    });
}

hipError_t hipDeviceSynchronize() {
    return device_call([] {
        if (spoils_captures(Unsafe::kWaitsForDevice)) return hipErrorStreamCaptureUnsupported;
        finish_all_work(current_device());
        return hipSuccess;
    });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/) {
    return device_call([&] {
        if (allocation_fails()) return hipErrorOutOfMemory;
        *event = new ihipEvent_t{current_device(), resets_of(current_device())};
        return hipSuccess;
    });
}

hipError_t hipEventDestroy(hipEvent_t event) {
    return api_call([&] {
        delete event;
        return hipSuccess;
    });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t handle) {
    return device_call([&] {
        require_live(event);
        if (is_illegal_on(handle)) return hipErrorStreamCaptureUnsupported;
        const hipError_t error =
            event->device == current_device() ? queue(handle, [] {}) : hipErrorInvalidHandle;
        if (error == hipSuccess)
            *event = {event->device, event->resets, find_stream(handle), find_stream(handle)->queued(),
                      handle};
        return error;
    });
}

hipError_t hipEventQuery(hipEvent_t event) {
    return device_call([&] {
        read_stream_of(event);
        if (spoils_captures(Unsafe::kUnlessRelaxed)) return hipErrorStreamCaptureUnsupported;
        return event->stream && event->stream->finished < event->position ? hipErrorNotReady : hipSuccess;
    });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
    return device_call([&] {
        read_stream_of(event);
        if (spoils_captures(Unsafe::kUnlessRelaxed)) return hipErrorStreamCaptureUnsupported;
        if (!event->stream) return hipSuccess;
        wait_on_host(*event->stream, event->position);
        if (!event->stream->work.empty()) ++control().overlapped_waits;
        return hipSuccess;
    });
}

hipError_t hipStreamWaitEvent(hipStream_t handle, hipEvent_t event, unsigned /*flags*/) {
    return device_call([&] {
        require_live(event);
        if (is_illegal_on(handle)) return hipErrorStreamCaptureUnsupported;
        if (is_legacy(event->handle)) std::abort();  // HIP takes it for an address.
        return queue(handle, [recorded = *event] {
            if (recorded.stream) recorded.stream->run_until(recorded.position);
        });
    });
}

hipError_t hipStreamWriteValue32(hipStream_t handle, void* address, uint32_t value, unsigned /*flags*/) {
    return device_call([&] { return queue(handle, [=] { *static_cast<uint32_t*>(address) = value; }); });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

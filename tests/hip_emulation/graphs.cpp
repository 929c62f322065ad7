// Stream capture, by CUDA's rules for the global mode. It is stricter in that no event may touch a capture.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "machine.h"

struct hipGraphExec {
    std::vector<std::function<void()>> nodes;
};

namespace emulation {
namespace {

thread_local hipStreamCaptureMode capture_mode = hipStreamCaptureModeGlobal;

}  // namespace

bool spoils_capture_of(const ihipStream_t& stream) {
    if (stream.capture) stream.capture->is_invalidated = true;
    return stream.capture != nullptr;
}

bool spoils_captures(Unsafe call) {
    if (call == Unsafe::kUnlessRelaxed && capture_mode == hipStreamCaptureModeRelaxed) return false;
    bool has_spoilt = false;
    for (const Stream& stream : streams()) {
        if (call != Unsafe::kUsesDefaultStream || stream->blocks) has_spoilt |= spoils_capture_of(*stream);
    }
    return has_spoilt;
}

}  // namespace emulation

using namespace emulation;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): HIP's are in another style
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
    std::swap(*mode, capture_mode);
    return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode /*mode*/) {
    return device_call([&] {
        find_stream(handle)->capture = std::make_unique<ihipGraph>();
        return hipSuccess;
    });
}

hipError_t hipStreamIsCapturing(hipStream_t handle, hipStreamCaptureStatus* status) {
    return api_call([&] {
        const Stream stream = find_stream(handle);
        // Recent HIP reads the stream without checking that it exists.
        if (!stream && std::ranges::count(streams(), handle, &Stream::get) == 0) std::abort();
        if (!stream) return hipErrorInvalidHandle;
        for (const Stream& other : streams()) {
            if (handle == nullptr && other->capture && other->blocks) return hipErrorStreamCaptureImplicit;
        }
        *status = stream->capture ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
        return hipSuccess;
    });
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* graph) {
    return api_call([&] {
        *graph = find_stream(handle)->capture.release();
        return (*graph)->is_invalidated ? hipErrorStreamCaptureInvalidated : hipSuccess;
    });
}

// The memory holds garbage again at each launch.
hipError_t hipMallocAsync(void** data, size_t bytes, hipStream_t handle) {
    return device_call([&] {
        const Stream stream = find_stream(handle);
        if (!stream || !stream->capture) return hipErrorNotSupported;
        if (const hipError_t error = allocate_for_graph(data, bytes); error != hipSuccess) return error;
        stream->capture->allocations.push_back(*data);
        stream->capture->nodes.emplace_back([start = *data, bytes] { std::memset(start, 0xcd, bytes); });
        return hipSuccess;
    });
}

hipError_t hipFreeAsync(void* /*data*/, hipStream_t handle) {
    return device_call([&] { return find_stream(handle)->capture ? hipSuccess : hipErrorNotSupported; });
}

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t* /*bad_node*/,
                               char* /*log*/, size_t /*log_bytes*/) {
    *executable = new hipGraphExec{graph->nodes};
    return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
    return device_call([&] {
        return queue(stream, [nodes = executable->nodes] {
            for (const auto& node : nodes) node();
        });
    });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
    delete executable;
    return hipSuccess;
}

// Its executables must have gone first.
hipError_t hipGraphDestroy(hipGraph_t graph) {
    return api_call([&] {
        for (void* data : graph->allocations) free_for_graph(data);
        delete graph;
        return hipSuccess;
    });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

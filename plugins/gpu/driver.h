// The interface that HIP, CUDA and OpenCL implement for one device. Errors are thrown as a Failure.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpu/argument.h"
#include "gpu/failure.h"
#include "gpu/segmented_ranks.h"

namespace gpu {

struct Device;

// This is the program's stream, or null for the device's default stream.
using Stream = void*;

// In both runtimes this handle names another stream on each thread.
inline bool is_per_thread(Stream stream) { return reinterpret_cast<uintptr_t>(stream) == 2; }

inline bool is_captured(const par_queue& queue) { return (queue.flags & PAR_QUEUE_CAPTURING) != 0; }

// An event marks a point in a stream, as a cudaEvent_t does.
class Event {
public:
    virtual ~Event() = default;
    virtual void record(Stream stream) = 0;
    // Work that is queued on this stream from now on waits for the event.
    virtual void make_stream_wait(Stream stream) = 0;
    virtual bool is_complete() = 0;
    virtual void wait() = 0;
};

// A module of compiled kernels that is loaded on a device. Destroying it lets its queued launches finish.
class Program {
public:
    virtual ~Program() = default;
    virtual void launch(Stream stream, const char* kernel, size_t groups,
                        std::span<const Argument> arguments) const = 0;
};

// Compiles source in the dialect of kernels/ into a binary image that the device can load.
class Compiler {
public:
    virtual ~Compiler() = default;
    // Returns what the image depends on besides the source (version, target and options), for cache keys.
    virtual std::string identity() const = 0;
    // Returns which compiler it is, for people.
    virtual std::string origin() const { return identity(); }
    // Returns the definitions that kernels/dialect.md lists.
    virtual std::string dialect() const = 0;
    virtual std::string compile(const std::string& source) const = 0;

protected:
    // An error message quotes only the start of the compiler's log, where the first error is.
    static constexpr size_t kLongestQuotedLog = 600;
};

// An in-place sort of packed arrays. Values are aligned words of 4 or 8 bytes, or have the type 0 if absent.
struct PackedSort {
    par_array keys;
    par_array values;
    par_order order;
};

struct DeviceTraits {
    std::string name;
    std::string problem;      // why it cannot be used, or empty
    double bytes_per_second;  // device memory bandwidth
    size_t group_size;        // threads in a work-group: a power of two
    size_t most_groups;       // work-groups per kernel launch
    size_t most_arguments;    // parameters per kernel
    bool is_integrated = false;
    bool shares_host_memory = false;  // Its kernels can use pageable memory, which is as near as its own.
    bool looks_back = false;          // A work-group may wait for one that has started.
};

// What a thread had before libpar made a device current.
struct ThreadState {
    uintptr_t context = 0;
    int capture_mode = 0;
};

class Driver {
public:
    explicit Driver(DeviceTraits device_traits) : traits(std::move(device_traits)) {}
    virtual ~Driver() = default;

    const DeviceTraits traits;

    // These two do not initialise the device. They decline the call if there is no compiler, or if the device
    // lacks what those PAR_USES_* flags name.
    virtual const Compiler& compiler() = 0;
    virtual void require_support(uint64_t /*uses*/) const {}

    // Makes this the thread's current device, and returns the state that `restore_current` needs to undo
    // that. The functions below are called only between the two. It throws if the program has reset the
    // device.
    virtual ThreadState make_current() { return {}; }
    virtual void restore_current(ThreadState /*before*/) noexcept {}

    virtual void* allocate(size_t bytes) = 0;
    // Waits for the device's queued work first.
    virtual void release(void* data) = 0;
    virtual void copy(Stream stream, par_direction direction, void* to, const void* from, size_t bytes) = 0;
    // Queues a fill with zeros, of a multiple of 4 bytes.
    virtual void clear(Stream stream, void* data, size_t bytes) = 0;
    virtual void wait(Stream stream) = 0;
    // Tells the stream from a destroyed one that had its handle, and may still have work.
    virtual uint64_t identity_of(Stream stream) { return reinterpret_cast<uintptr_t>(stream); }
    // Waits for all of the device's streams.
    virtual void wait_for_all() = 0;
    // Frees the driver's own cached buffers.
    virtual void trim() {}
    virtual std::unique_ptr<Event> make_event() = 0;
    virtual std::unique_ptr<Program> load(const std::string& image) = 0;

    // Returns the kernels of kernels/move.cl. They must be precompiled if the run-time compiler is optional.
    virtual const Program& move_kernels() = 0;

    // A driver may have precompiled sorts, scans, reduces and transforms. The others are compiled at run
    // time.
    virtual bool has_precompiled(const par_request& /*request*/) const { return false; }
    virtual void run_precompiled(const par_request& /*request*/, Device& /*device*/) {}

    // The precompiled sort is stable, and in libpar's key order. After any failure but a DataLoss, each value
    // is still paired with its key.
    virtual size_t sort_scratch_bytes(const PackedSort& /*job*/) { return 0; }
    virtual void sort(Stream /*stream*/, const PackedSort& /*job*/, void* /*scratch*/) {}

    // The precompiled segmented sort gives each segment one work-group, and waits for nothing.
    virtual bool has_segmented_sort() const { return false; }
    virtual size_t segmented_sort_scratch_bytes(const SegmentedRanks& /*job*/) { return 0; }
    virtual void segmented_sort(Stream /*stream*/, SegmentedRanks& /*job*/, std::span<char> /*scratch*/) {}
};

// The calls of a runtime that the program uses too, as it does HIP's or CUDA's. All but `owns` need the
// device to be current.
struct SharedRuntime {
    // Gives the device whose memory this is, unless the host can use it too.
    std::optional<uint32_t> (*owns)(const void* address);
    void* (*pin)(void* data, size_t bytes);
    void (*unpin)(void* data);
    uint32_t (*copy_threads)(Stream stream, const void* host);
    bool (*is_capturing)(Stream stream);
    // The stream is being captured, and its graph gets nodes that allocate and free the memory.
    void* (*allocate_in_graph)(Stream stream, size_t bytes);
    void (*release_in_graph)(Stream stream, void* data);
};

// The parts of a vendor's runtime that belong to no single device.
struct Vendor {
    const char* name;
    // Throws if there is no runtime, driver or device.
    std::vector<std::unique_ptr<Driver>> (*open_devices)();
    uint32_t (*current_device)();
    // Returns the device that can access these bytes, or `preferred` if every device can.
    uint32_t (*locate)(const void* data, size_t bytes, uint32_t preferred);
    const SharedRuntime* shared = nullptr;
};

}  // namespace gpu

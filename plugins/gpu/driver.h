// What a vendor's layer supplies for one device. Every function throws a Failure if it fails.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpu/argument.h"
#include "gpu/failure.h"

namespace gpu {

class ScratchPool;

// The program's, or null for the device's default one.
using Stream = void*;

// A point in a stream.
class Event {
public:
    virtual ~Event() = default;
    virtual void record(Stream stream) = 0;
    // Work that is queued on this stream from now on waits for the event.
    virtual void hold_back(Stream stream) = 0;
    virtual bool has_passed() = 0;
    virtual void wait() = 0;
};

// Compiled kernels on a device. Destroying it lets their queued launches finish.
class Program {
public:
    virtual ~Program() = default;
    virtual void launch(Stream stream, const char* kernel, size_t groups,
                        std::span<const Argument> arguments) const = 0;
};

// Turns text in the dialect of kernels/ into what its device loads.
class Compiler {
public:
    virtual ~Compiler() = default;
    // All that the image depends on besides the source: version, target and options.
    virtual std::string identity() const = 0;
    // The definitions that kernels/dialect.md lists.
    virtual std::string dialect() const = 0;
    virtual std::string compile(const std::string& source) const = 0;

protected:
    // Of a compiler's log, in a failure's message. The first error is the one that matters.
    static constexpr size_t kLongestQuotedLog = 600;
};

// A sort in place of packed arrays. The values are of 4 or 8 bytes and aligned, or their type is 0.
struct PackedSort {
    par_array keys;
    par_array values;
    par_order order;
};

struct DeviceTraits {
    std::string name;
    std::string problem;      // why it cannot be used, or empty
    double bytes_per_second;  // of its own memory
    size_t group_size;        // threads in a work-group: a power of two
    size_t most_groups;       // in one launch
    size_t most_arguments;    // of one kernel
};

class Driver {
public:
    explicit Driver(DeviceTraits device_traits) : traits(std::move(device_traits)) {}
    virtual ~Driver() = default;

    const DeviceTraits traits;

    // These two do not start the device. They decline if there is no compiler, or if the device lacks
    // something that the request needs.
    virtual const Compiler& compiler() = 0;
    virtual void vet(const par_request& /*request*/) const {}

    // Makes the device the thread's current one, and returns what `leave` needs to undo that.
    // The functions below are called between the two.
    virtual uintptr_t enter() = 0;
    virtual void leave(uintptr_t before) noexcept = 0;

    virtual void* allocate(size_t bytes) = 0;
    // Waits for the device's queued work first.
    virtual void release(void* data) = 0;
    virtual void copy(Stream stream, par_direction direction, void* to, const void* from, size_t bytes) = 0;
    virtual void wait(Stream stream) = 0;
    // Frees what the driver itself keeps for later calls.
    virtual void trim() {}
    virtual std::unique_ptr<Event> make_event() = 0;
    virtual std::unique_ptr<Program> load(const std::string& image) = 0;

    // The kernels of kernels/move.cl, which must be there without a compiler if the vendor's can be absent.
    virtual const Program& movers() = 0;

    // Sorts as libpar promises. If it throws anything but a Loss, each value is still beside its key.
    virtual size_t sort_scratch_bytes(const PackedSort& job) = 0;
    virtual void sort(Stream stream, const PackedSort& job, void* scratch) = 0;

    // Scans, reduces and transforms that were compiled ahead. The others are compiled at run time.
    virtual bool has_precompiled(const par_request& /*request*/) const { return false; }
    virtual void run_precompiled(const par_request& /*request*/, ScratchPool& /*pool*/) {}
};

// A vendor's runtime as a whole.
struct Vendor {
    const char* name;
    // Throws if there is no runtime, driver or device.
    std::vector<std::unique_ptr<Driver>> (*open_devices)();
    uint32_t (*current_device)();
    // The device that can use these bytes: `preferred`, if any can.
    uint32_t (*locate)(const void* data, size_t bytes, uint32_t preferred);
};

}  // namespace gpu

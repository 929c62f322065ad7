// Implements the tables of par/plugin.h over a vendor's drivers.
#include "gpu/plugin.h"

#include <algorithm>
#include <deque>

#include "gpu/algorithms/algorithm.h"
#include "gpu/builtins.h"
#include "gpu/estimate.h"
#include "gpu/lsd_sort.h"
#include "gpu/moves.h"
#include "gpu/sorts.h"

namespace gpu {
namespace {

const Vendor* vendor = nullptr;
// The devices are never destroyed, since at exit the vendor's runtime may already be gone.
std::deque<Device>* devices = nullptr;

bool is_usable(const Device& device) { return device.driver->traits.problem.empty(); }

void open_devices() {
    auto opened = std::make_unique<std::deque<Device>>();
    std::string problems;
    for (std::unique_ptr<Driver>& driver : vendor->open_devices()) {
        problems += (problems.empty() ? "" : "; ") + driver->traits.name + ": " + driver->traits.problem;
        opened->emplace_back(std::move(driver), vendor->shared, disk_cache());
    }
    if (std::ranges::none_of(*opened, is_usable))
        throw Failure(PAR_ERROR_UNAVAILABLE, opened->empty() ? "it finds no device" : problems);
    devices = opened.release();
}

// A plugin tells the core that a device is lost by failing every call, including `wait`.
void require_usable(const Device& device) {
    if (!is_usable(device)) throw Failure(PAR_ERROR_DEVICE, device.driver->traits.problem);
    if (device.has_lost_data) throw Failure(PAR_ERROR_DEVICE, "a sort was cut short");
}

class CurrentDevice {
public:
    explicit CurrentDevice(Driver& driver) : driver_(driver), before_(driver.make_current()) {}
    CurrentDevice(const CurrentDevice&) = delete;
    CurrentDevice& operator=(const CurrentDevice&) = delete;
    ~CurrentDevice() { driver_.restore_current(before_); }

private:
    Driver& driver_;
    ThreadState before_;
};

template <class Body>
par_status on_device(const par_queue* queue, const Body& body) {
    Device& device = (*devices)[queue->device];
    return status_of([&] {
        require_usable(device);
        const CurrentDevice current(*device.driver);
        device.has_started = true;
        is_captured(*queue) ? device.arrays.note_graph() : device.arrays.note_stream(queue->stream);
        try {
            body(device);
        } catch (const DataLoss&) {
            device.has_lost_data = true;
            throw;
        }
    });
}

par_status allocate(const par_queue* queue, par_purpose purpose, size_t bytes, void** data) {
    return on_device(queue, [&](Device& device) {
        *data = purpose == PAR_FOR_STAGING ? device.pool.acquire(*queue, bytes)
                                           : device.borrowed.acquire(*queue, bytes);
        if (*data == nullptr) *data = device.arrays.reuse(queue->stream, bytes);
        if (*data == nullptr) device.arrays.adopt(*data = device.pool.allocate_unpooled(bytes), bytes);
    });
}

// This bypasses on_device so that a lost device's memory is freed too.
par_status release(const par_queue* queue, par_purpose purpose, void* data) {
    Device& device = (*devices)[queue->device];
    return status_of([&] {
        const CurrentDevice current(*device.driver);
        if (purpose == PAR_FOR_STAGING) return device.pool.release(*queue, data);
        if (device.borrowed.holds(data)) {
            const bool is_alone = device.arrays.is_only_stream(queue->stream);
            return device.borrowed.release(*queue, data, is_alone ? Users::kOwnStream : Users::kAnyStream);
        }
        device.arrays.release(data);
        // No later call could trim it.
        if (device.has_lost_data) device.arrays.trim();
    });
}

par_status copy(const par_queue* queue, par_direction direction, void* to, const void* from, size_t bytes) {
    return on_device(queue,
                     [&](Device& device) { device.driver->copy(queue->stream, direction, to, from, bytes); });
}

par_status wait(const par_queue* queue) {
    // Other streams of a device that has lost data are still running, perhaps on host arrays.
    if (const Device& device = (*devices)[queue->device]; device.has_lost_data) {
        status_of([&] {
            const CurrentDevice current(*device.driver);
            device.driver->wait(queue->stream);
        });
    }
    return on_device(queue, [&](Device& device) { device.driver->wait(queue->stream); });
}

par_status copy_strided(const par_queue* queue, const par_array* to, const par_array* from) {
    return on_device(queue,
                     [&](Device& device) { copy_elements(*device.driver, queue->stream, *from, *to); });
}

par_status locate(const void* data, size_t bytes, uint32_t* device) {
    return status_of([&] { *device = vendor->locate(data, bytes, *device); });
}

par_status trim(const par_queue* queue) {
    return on_device(queue, [&](Device& device) {
        device.borrowed.release_postponed(*queue);
        device.pool.trim();
        device.driver->trim();
    });
}

int32_t owns(const void* address, uint32_t* device) {
    std::optional<uint32_t> owner;
    status_of([&] { owner = vendor->shared->owns(address); });
    *device = owner.value_or(0);
    return owner ? 1 : 0;
}

// This is for calls that queue no work.
template <class Body>
par_status with_current(const par_queue* queue, const Body& body) {
    return status_of([&] {
        Device& device = (*devices)[queue->device];
        if (!is_usable(device)) throw Failure(PAR_ERROR_DEVICE, device.driver->traits.problem);
        const CurrentDevice current(*device.driver);
        body(*vendor->shared);
    });
}

par_status pin(const par_queue* queue, void* data, size_t bytes, void** on_device) {
    return with_current(queue, [&](const SharedRuntime& runtime) { *on_device = runtime.pin(data, bytes); });
}

par_status unpin(const par_queue* queue, void* data) {
    return with_current(queue, [&](const SharedRuntime& runtime) { runtime.unpin(data); });
}

uint32_t copy_threads(const par_queue* queue, const void* host) {
    uint32_t threads = 1;
    with_current(queue,
                 [&](const SharedRuntime& runtime) { threads = runtime.copy_threads(queue->stream, host); });
    return threads;
}

// Asking must not start a device that `auto` is only weighing.
int32_t is_capturing(const par_queue* queue) {
    bool answer = false;
    if (queue->stream != nullptr || (*devices)[queue->device].has_started)
        with_current(queue,
                     [&](const SharedRuntime& runtime) { answer = runtime.is_capturing(queue->stream); });
    return answer ? 1 : 0;
}

// Declines what the device cannot compile, and returns whether the program is loaded.
bool check_recipe(Device& device, const Recipe& recipe) {
    Driver& driver = *device.driver;
    driver.require_support(recipe.uses());
    driver.compiler();
    const Operands operands = recipe.operands(driver.traits.most_arguments);
    if (kMostOwnParameters + operands.arguments.size() + (operands.buffered.empty() ? 0 : 1) >
        driver.traits.most_arguments)
        decline("the expression has more arrays than a kernel has parameters");
    return device.kernels.has(recipe);
}

bool must_compile(Device& device, const par_request& request) {
    device.driver->require_support(0);
    if (request.algorithm >= PAR_ALGORITHM_GATHER || device.driver->has_precompiled(request)) return false;
    if (is_sort(request)) return !check_recipe(device, lsd_sort_recipe(keys_of(request).type));
    const std::unique_ptr<Algorithm> algorithm = algorithm_for(request);
    bool is_loaded = true;
    for (const Recipe& recipe : algorithm->recipes()) is_loaded &= check_recipe(device, recipe);
    return !is_loaded;
}

par_status estimate(const par_request* request, double* seconds) {
    Device& device = (*devices)[request->queue->device];
    return status_of([&] {
        require_usable(device);
        *seconds = estimate_seconds(device, *request, must_compile(device, *request));
    });
}

par_status run(const par_request* request) {
    return on_device(request->queue, [&](Device& device) {
        if (request->algorithm == PAR_ALGORITHM_SORT) return run_sort(device, *request);
        if (request->algorithm == PAR_ALGORITHM_ARGSORT) return run_argsort(device, *request);
        if (device.driver->has_precompiled(*request)) return device.driver->run_precompiled(*request, device);
        algorithm_for(*request)->run(device);
    });
}

template <auto kMove>
par_status move_by_index(const par_request* request) {
    return on_device(request->queue, [&](Device& device) {
        kMove(*device.driver, request->queue->stream, request->inputs[0], request->inputs[1],
              request->outputs[0]);
    });
}

// Device 0 is current until a program chooses another, and is often a processor's own GPU beside a better
// card.
uint32_t best_device() {
    if (const uint32_t chosen = vendor->current_device(); chosen != 0) return chosen;
    const auto rank = [](const Device& device) {
        const DeviceTraits& traits = device.driver->traits;
        return std::tuple(is_usable(device), !traits.is_integrated, traits.bytes_per_second);
    };
    return static_cast<uint32_t>(std::ranges::max_element(*devices, {}, rank) - devices->begin());
}

uint32_t current_device() {
    if (const uint32_t chosen = vendor->current_device(); chosen != 0) return chosen;
    return static_cast<uint32_t>(std::ranges::find_if(*devices, is_usable) - devices->begin());
}

constexpr par_memory kMemory{
    .struct_size = sizeof(par_memory),
    .device_count = device_count,
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .wait = wait,
    .copy_strided = copy_strided,
    .device_name = [](uint32_t device) { return driver_of(device).traits.name.c_str(); },
    .current_device = current_device,
    .locate = locate,
    .trim = trim,
    .best_device = best_device,
    .shares_host_memory = [](uint32_t device) -> int32_t {
        return driver_of(device).traits.shares_host_memory ? 1 : 0;
    }};

constexpr par_memory kMemoryOfSharedRuntime = [] {
    par_memory memory = kMemory;
    memory.flags = kSharedRuntimeFlags;
    memory.owns = owns;
    memory.pin = pin;
    memory.unpin = unpin;
    memory.copy_threads = copy_threads;
    memory.is_capturing = is_capturing;
    return memory;
}();

constexpr par_algorithms kAlgorithms{.struct_size = sizeof(par_algorithms),
                                     .flags = kAlgorithmFlags,
                                     .estimate = estimate,
                                     .sort = run,
                                     .argsort = run,
                                     .inclusive_scan = run,
                                     .exclusive_scan = run,
                                     .reduce = run,
                                     .transform = run,
                                     .gather = move_by_index<gather>,
                                     .scatter = move_by_index<scatter>,
                                     .run = run,
                                     .capabilities = kCapabilities};

}  // namespace

const par_plugin* plugin_for(const Vendor& plugins_vendor, int32_t priority, const par_core* services) {
    core = services;
    vendor = &plugins_vendor;
    static const par_plugin plugin{.struct_size = sizeof(par_plugin),
                                   .abi = PAR_PLUGIN_ABI,
                                   .priority = priority,
                                   .version = LIBPAR_VERSION,
                                   .probe = [] { return status_of(open_devices); },
                                   .memory = vendor->shared != nullptr ? &kMemoryOfSharedRuntime : &kMemory,
                                   .algorithms = &kAlgorithms};
    return &plugin;
}

uint32_t device_count() { return devices != nullptr ? static_cast<uint32_t>(devices->size()) : 0; }

Driver& driver_of(uint32_t device) { return *(*devices)[device].driver; }

const DiskCache& disk_cache() {
    static const DiskCache* const cache = [] {
        const std::filesystem::path folder = core->cache_folder();
        std::error_code ignored;
        // The path is made absolute, since the program may change its working directory.
        return new DiskCache(folder.empty() ? folder
                                            : std::filesystem::absolute(folder / vendor->name, ignored));
    }();
    return *cache;
}

}  // namespace gpu

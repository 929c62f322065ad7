// Two devices whose addresses the host really cannot read: they lie in pages with no access, and the
// elements are kept elsewhere. It aborts if the core breaks the plugin ABI.
// With BARE defined, it has none of the optional functions and takes no strides. With THREADS, it has an
// executor. With CAPABILITIES it has `run`, and with ONLY_RUN none of the eight functions. With ON_HOST it
// has no devices.
#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "device_control.h"
#include "plain_algorithms.h"

namespace {

#ifdef BARE
constexpr bool kBare = true;
#else
constexpr bool kBare = false;
#endif

#ifdef THREADS
constexpr bool kThreads = true;
#else
constexpr bool kThreads = false;
#endif

#ifdef CAPABILITIES
constexpr uint64_t kCapabilities = CAPABILITIES;
#else
constexpr uint64_t kCapabilities = 0;
#endif

#ifdef ONLY_RUN
constexpr bool kOnlyRun = true;
#else
constexpr bool kOnlyRun = false;
#endif

#ifdef ON_HOST
constexpr bool kOnHost = true;
#else
constexpr bool kOnHost = false;
#endif

struct Allocation {
    uint32_t device;
    std::vector<std::byte> contents;
};

struct DeviceState {
    bool lost = false;
    bool queued_failure = false;
};

const par_core* core = nullptr;
DeviceControl control;
std::mutex lock;
std::map<std::byte*, Allocation> allocations;
std::array<DeviceState, 2> devices;

[[noreturn]] void report_broken(const char* promise) {
    std::fprintf(stderr, "test device: the core promised that %s\n", promise);
    std::abort();
}

// A macro, so that a static analyzer sees where the program ends.
#define REQUIRE(promise, what) ((promise) ? void() : report_broken(what))

std::pair<std::byte* const, Allocation>* find(const void* address, size_t bytes) {
    const auto after = allocations.upper_bound(static_cast<std::byte*>(const_cast<void*>(address)));
    if (after == allocations.begin()) return nullptr;
    auto& entry = *std::prev(after);
    return static_cast<const std::byte*>(address) + bytes <= entry.first + entry.second.contents.size()
               ? &entry
               : nullptr;
}

std::byte* reveal(const par_queue* queue, const void* address, size_t bytes) {
    auto* entry = find(address, bytes);
    REQUIRE(entry != nullptr && entry->second.device == queue->device,
            "addresses are in live memory of the queue's device");
    return entry->second.contents.data() + (static_cast<const std::byte*>(address) - entry->first);
}

par_array reveal(const par_queue* queue, par_array array) {
    const size_t size = core->type_size(array.type);
    REQUIRE(array.stride != 0 && (!kBare || array.stride == static_cast<ptrdiff_t>(size)),
            "arrays are packed for a plugin that takes no strides");
    if (array.size == 0) return array;
    reveal(queue, static_cast<std::byte*>(array.data) + static_cast<ptrdiff_t>(array.size - 1) * array.stride,
           size);
    array.data = reveal(queue, array.data, size);
    return array;
}

enum class Step : uint8_t { kImmediate, kQueued };

// Does `work` unless this step is to fail.
template <class Work>
par_status step(const par_queue* queue, Step kind, const Work& work) {
    const std::lock_guard guard(lock);
    DeviceState& device = devices.at(queue->device);
    control.last_stream = queue->stream;
    control.last_device = queue->device;
    const bool fails = control.steps++ == control.failing_step;
    device.lost = device.lost || (fails && control.failure == Failure::kForGood);
    if (device.lost) return core->fail(PAR_ERROR_DEVICE, "it fell off the bus");
    control.has_queued_work = control.has_queued_work || kind == Step::kQueued;
    if (!fails) return work();
    if (control.failure == Failure::kQueued && kind == Step::kQueued) {
        device.queued_failure = true;
        return PAR_OK;
    }
    return core->fail(control.failure == Failure::kOutOfMemory ? PAR_ERROR_MEMORY : PAR_ERROR_DEVICE,
                      "a planted failure");
}

par_status allocate(const par_queue* queue, par_purpose /*purpose*/, size_t bytes, void** data) {
    return step(queue, Step::kImmediate, [&]() -> par_status {
        REQUIRE(bytes != 0, "no size is 0");
        if (control.is_full) return core->fail(PAR_ERROR_MEMORY, "the device is full");
        *data = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        allocations.emplace(static_cast<std::byte*>(*data),
                            Allocation{queue->device, std::vector(bytes, std::byte{0xcd})});
        ++control.live_allocations;
        return PAR_OK;
    });
}

par_status release(const par_queue* queue, par_purpose /*purpose*/, void* data) {
    const par_status status = step(queue, Step::kImmediate, [] { return PAR_OK; });
    const std::lock_guard guard(lock);
    const auto entry = allocations.extract(static_cast<std::byte*>(data));
    REQUIRE(entry && entry.mapped().device == queue->device, "what is released was allocated");
    munmap(data, entry.mapped().contents.size());
    --control.live_allocations;
    return status;
}

par_status take_queued_failure(const par_queue* queue) {
    control.has_queued_work = false;
    return std::exchange(devices.at(queue->device).queued_failure, false)
               ? core->fail(PAR_ERROR_DEVICE, "a planted failure of queued work")
               : PAR_OK;
}

// Work behind a failure in the queue is dropped, as a real device would.
bool is_stuck(const par_queue* queue) { return devices.at(queue->device).queued_failure; }

par_status copy(const par_queue* queue, par_direction direction, void* to, const void* from, size_t bytes) {
    return step(queue, direction == PAR_TO_HOST ? Step::kImmediate : Step::kQueued, [&]() -> par_status {
        REQUIRE(bytes != 0, "no size is 0");
        ++control.copies;
        if (is_stuck(queue))
            return direction == PAR_TO_HOST ? core->fail(PAR_ERROR_DEVICE, "its queue has failed") : PAR_OK;
        std::memcpy(direction == PAR_TO_HOST ? to : reveal(queue, to, bytes),
                    direction == PAR_TO_DEVICE ? from : reveal(queue, from, bytes), bytes);
        return PAR_OK;
    });
}

par_status copy_strided(const par_queue* queue, const par_array* to, const par_array* from) {
    return step(queue, Step::kQueued, [&] {
        ++control.copies;
        const par_array out = reveal(queue, *to);
        const par_array in = reveal(queue, *from);
        const size_t size = core->type_size(in.type);
        for (ptrdiff_t j = 0; !is_stuck(queue) && j < static_cast<ptrdiff_t>(in.size); ++j) {
            std::memcpy(static_cast<std::byte*>(out.data) + j * out.stride,
                        static_cast<std::byte*>(in.data) + j * in.stride, size);
        }
        return PAR_OK;
    });
}

par_status wait(const par_queue* queue) {
    return step(queue, Step::kImmediate, [&] { return take_queued_failure(queue); });
}

par_status locate(const void* data, size_t bytes, uint32_t* device) {
    const std::lock_guard guard(lock);
    const auto* entry = find(data, bytes);
    if (entry == nullptr) return core->fail(PAR_ERROR_ARGUMENT, "no allocation holds it");
    *device = entry->second.device;
    return PAR_OK;
}

par_status trim(const par_queue* /*queue*/) {
    const std::lock_guard guard(lock);
    ++control.trims;
    return PAR_OK;
}

par_status probe() {
    ++control.probes;
    return PAR_OK;
}

par_status estimate(const par_request* request, double* seconds) {
    *seconds = control.estimate;
    return step(request->queue, Step::kImmediate, [] { return PAR_OK; });
}

par_status launch(const par_request* request) {
    if (control.declines) return core->fail(PAR_ERROR_UNSUPPORTED, "it was told to");
    return step(request->queue, Step::kQueued, [&]() -> par_status {
        REQUIRE(request->size != 0, "no request is empty");
        ++control.launches;
        std::vector<par_array> arrays(request->inputs, request->inputs + request->input_count);
        arrays.insert(arrays.end(), request->outputs, request->outputs + request->output_count);
        for (par_array& array : arrays) array = reveal(request->queue, array);
        par_request readable = *request;
        readable.inputs = arrays.data();
        readable.outputs = &arrays[request->input_count];
        return is_stuck(request->queue) ? PAR_OK : plain::run(*core, readable, plain::Fault::kNone);
    });
}

// This is worked out apart from the core. Only the printed source shows which functions an operator calls.
uint64_t needs_of(const par_operation* operation) {
    if (operation == nullptr) return 0;
    uint64_t needs = ((operation->uses & PAR_USES_F32) != 0 ? PAR_CAN_F32 : 0) |
                     ((operation->uses & PAR_USES_F64) != 0 ? PAR_CAN_F64 : 0) |
                     (operation->kind == PAR_OPERATION_EXPRESSION ? PAR_CAN_EXPRESSIONS : 0);
    std::array<char, 8192> text{};
    core->source(operation, "f", text.data(), text.size(), nullptr);
    if (std::strstr(text.data(), "_data + ") != nullptr) needs |= PAR_CAN_INDEXED_READS;
    for (const char* name : {"f_exp", "f_log", "f_pow", "f_sin", "f_cos", "f_tan", "f_atan", "f_asin",
                             "f_acos", "f_erf", "f_hypot", "f_fmod"})
        needs |= std::strstr(text.data(), name) != nullptr ? PAR_CAN_MATH_FUNCTIONS : 0;
    return needs;
}

uint64_t needs_of(const par_request& request) {
    uint64_t needs = request.family | needs_of(request.map) | needs_of(request.combine);
    if (request.family == PAR_CAN_SELECT && request.operands.select->test != nullptr)
        needs |= needs_of(request.operands.select->test->map);
    for (size_t k = 0; k < request.input_count + request.output_count; ++k) {
        const par_type type =
            (k < request.input_count ? request.inputs[k] : request.outputs[k - request.input_count]).type;
        needs |= type == PAR_F32   ? PAR_CAN_F32
                 : type == PAR_F64 ? PAR_CAN_F64
                 : type <= PAR_U64 ? PAR_CAN_INTEGERS
                                   : PAR_CAN_RECORDS;
    }
    return needs;
}

par_status run(const par_request* request) {
    REQUIRE(request->size != 0, "no request is empty");
    REQUIRE(~kCapabilities == 0 || (needs_of(*request) & ~kCapabilities) == 0,
            "`run` gets only what it asked for");
    if (control.declines || control.run_declines) return core->fail(PAR_ERROR_UNSUPPORTED, "it was told to");
    const plain::Reveal readable = [&](const par_array& array) {
        return kOnHost ? array : reveal(request->queue, array);
    };
    if (kOnHost) return plain::run_family(*core, *request, readable);
    return step(request->queue, Step::kQueued, [&]() -> par_status {
        ++control.runs;
        return is_stuck(request->queue) ? PAR_OK : plain::run_family(*core, *request, readable);
    });
}

constexpr par_memory kBareMemory{
    sizeof(par_memory), [] { return uint32_t{devices.size()}; }, allocate, release, copy, wait};
constexpr par_memory kFullMemory{
    sizeof(par_memory),
    kBareMemory.device_count,
    allocate,
    release,
    copy,
    wait,
    copy_strided,
    [](uint32_t device) { return device == 0 ? "First test device" : "Second test device"; },
    [] { return control.current_device; },
    locate,
    trim,
    [](uint32_t /*device*/) { return control.bytes_per_second; }};
constexpr par_algorithm_fn kLaunch = kOnlyRun ? nullptr : launch;
constexpr par_algorithms kAlgorithms{
    .struct_size = sizeof(par_algorithms),
    .flags = (kBare ? 0 : PAR_ALGORITHMS_TAKE_STRIDES) | (kOnlyRun ? PAR_ALGORITHMS_KEEP_FLOAT_ORDER : 0),
    .estimate = kBare ? nullptr : estimate,
    .sort = kLaunch,
    .argsort = kLaunch,
    .inclusive_scan = kLaunch,
    .exclusive_scan = kLaunch,
    .reduce = kLaunch,
    .transform = kLaunch,
    .run = kCapabilities != 0 ? run : nullptr,
    .capabilities = kCapabilities};
constexpr par_executor kExecutor{sizeof(par_executor),
                                 [](uint32_t count, par_task_fn task, void* data) -> par_status {
                                     for (uint32_t index = 0; index < count; ++index) task(data, index);
                                     return PAR_OK;
                                 }};
constexpr par_plugin kPlugin{.struct_size = sizeof(par_plugin),
                             .abi = PAR_PLUGIN_ABI,
                             .priority = kBare || kCapabilities != 0 ? -1 : 70,
                             .probe = probe,
                             .executor = kThreads ? &kExecutor : nullptr,
                             .memory = kOnHost ? nullptr
                                       : kBare ? &kBareMemory
                                               : &kFullMemory,
                             .algorithms = &kAlgorithms};

}  // namespace

DeviceControl* test_device_control() { return &control; }

const par_plugin* par_plugin_entry(const par_core* services) {
    core = services;
    return &kPlugin;
}

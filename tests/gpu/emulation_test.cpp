// The emulation itself: each of its checks must pass a sound kernel and catch a faulty one.

#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <stdexcept>
#include <vector>

#include "hip_emulation/control.h"
#include "support/catch.h"
#include "support/process.h"

using emulation::control;
using tests::in_child;

namespace {

constexpr unsigned kGroups = 40;
constexpr unsigned kThreads = 128;
constexpr size_t kWords = size_t{kGroups} * kThreads;

constexpr const char* kSource = R"(
#define PAR_KERNEL extern "C" __global__
#define ELEMENT (blockIdx.x * blockDim.x + threadIdx.x)
#define LOAD(place) __hip_atomic_load(place, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#define STORE(place, value) __hip_atomic_store(place, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)

// One thread spins while the others wait at the barrier. Every thread of tile t writes t + 1.
static void look_back(unsigned tile, unsigned* totals, unsigned* out, bool sleeps) {
    __shared__ unsigned total;
    if (threadIdx.x == 70) {
        while (tile > 0 && LOAD(totals + tile - 1) == 0) {
            if (sleeps) __builtin_amdgcn_s_sleep(1);
        }
        total = tile > 0 ? totals[tile - 1] + 1 : 1;
        STORE(totals + tile, total);
    }
    __syncthreads();
    out[tile * blockDim.x + threadIdx.x] = total;
}
static unsigned take_ticket(unsigned* counter) {
    __shared__ unsigned ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(counter, 1u);
    __syncthreads();
    return ticket;
}
PAR_KERNEL void by_index(unsigned* state, unsigned* out) { look_back(blockIdx.x, state, out, true); }
PAR_KERNEL void by_index_awake(unsigned* state, unsigned* out) { look_back(blockIdx.x, state, out, false); }
PAR_KERNEL void by_ticket(unsigned* state, unsigned* out) { look_back(take_ticket(state), state + 1, out, true); }
PAR_KERNEL void by_ticket_awake(unsigned* state, unsigned* out) {
    look_back(take_ticket(state), state + 1, out, false);
}

PAR_KERNEL void spin_around_barrier(unsigned* state, unsigned*) {
    while (LOAD(state) == 0) {
        if (threadIdx.x == 0) __builtin_amdgcn_s_sleep(1);
        __syncthreads();
    }
}
PAR_KERNEL void wait_for_slow_group(unsigned* state, unsigned*) {
    if (blockIdx.x == 0) {
        for (int step = 0; step < 3000; ++step) __syncthreads();
        STORE(state, 1u);
    }
    while (threadIdx.x == 0 && LOAD(state) == 0) __builtin_amdgcn_s_sleep(1);
    __syncthreads();
}
PAR_KERNEL void wait_for_other_wavefront(unsigned* state, unsigned* out) {
    if (threadIdx.x == 64) STORE(state + blockIdx.x, 1u);
    while (LOAD(state + blockIdx.x) == 0) __builtin_amdgcn_s_sleep(1);
    out[ELEMENT] = 1;
}

static void pass_index_through(unsigned* cell, unsigned* out) {
    if (threadIdx.x == 0) *cell = blockIdx.x + 1;
    __syncthreads();
    out[ELEMENT] = *cell;
}
PAR_KERNEL void through_shared(unsigned*, unsigned* out) {
    __shared__ unsigned cell;
    pass_index_through(&cell, out);
}
PAR_KERNEL void through_global(unsigned* state, unsigned* out) { pass_index_through(state, out); }

PAR_KERNEL void log_order(unsigned* state, unsigned* out) { out[atomicAdd(state, 1u)] = ELEMENT; }

template <class T>
static void use_atomics(T* words) {
    atomicAdd(words, T{2});
    atomicMax(words + 1, T{ELEMENT});
    atomicOr(words + 2, T{1} << blockIdx.x % 8);
    for (T seen = 0, old; (old = atomicCAS(words + 3, seen, seen + 1)) != seen;) seen = old;
}
PAR_KERNEL void atomics(unsigned*, unsigned* out) {
    use_atomics(out);
    use_atomics((unsigned long long*)(out + 4));
}

struct __attribute__((aligned(16))) Vector { unsigned words[4]; };
struct Record { unsigned words[10]; };
// The loop keeps the optimiser from inlining this of its own accord.
Record scramble(Record record) {
    for (unsigned k = 0; k < 9; ++k) record.words[k] += record.words[k + 1] * blockIdx.x;
    return record;
}
PAR_KERNEL void copy(unsigned* in, unsigned* out) { out[ELEMENT] = in[ELEMENT]; }
PAR_KERNEL void copy_vectors(Vector* in, Vector* out) {
    if (ELEMENT < gridDim.x * blockDim.x / 4) out[ELEMENT] = in[ELEMENT];
}
PAR_KERNEL void copy_through_call(Record* in, Record* out) {
    if (ELEMENT < gridDim.x * blockDim.x / 10) out[ELEMENT] = scramble(in[ELEMENT]);
}
PAR_KERNEL void copy_bytes(Record* in, Record* out) {
    if (ELEMENT < gridDim.x * blockDim.x / 10) memcpy(out + ELEMENT, in + ELEMENT, sizeof(Record));
}
PAR_KERNEL void add_in_place(unsigned*, unsigned* out) { out[ELEMENT] += 1; }
PAR_KERNEL void read_strided(unsigned* in, unsigned* out) {
    out[ELEMENT] = in[threadIdx.x * gridDim.x + blockIdx.x];
}
PAR_KERNEL void read_twice(unsigned* in, unsigned* out) {
    out[ELEMENT] = in[ELEMENT] + in[(ELEMENT + blockDim.x) % (gridDim.x * blockDim.x)];
}
PAR_KERNEL void read_misaligned(unsigned* in, Vector* out) { *out = *(Vector*)(in + 1); }
)";

using Words = std::vector<unsigned>;

void must(hipError_t error) {
    if (error != hipSuccess) throw std::runtime_error(hipGetErrorName(error));
}

hipModule_t compile_module() {
    hiprtcProgram program = nullptr;
    hiprtcCreateProgram(&program, kSource, "kernels", 0, nullptr, nullptr);
    const bool is_compiled = hiprtcCompileProgram(program, 0, nullptr) == HIPRTC_SUCCESS;
    size_t size = 0;
    (is_compiled ? hiprtcGetCodeSize : hiprtcGetProgramLogSize)(program, &size);
    std::string output(size, '\0');
    (is_compiled ? hiprtcGetCode : hiprtcGetProgramLog)(program, output.data());
    hiprtcDestroyProgram(&program);
    if (!is_compiled) throw std::runtime_error(output);
    hipModule_t module = nullptr;
    must(hipModuleLoadData(&module, output.data()));
    return module;
}

// A case starts from the default control, with two arrays of zeros on the device.
struct Device {
    Device() {
        control() = {};
        for (unsigned** array : {&in, &out}) must(hipMalloc(array, kWords * sizeof(unsigned)));
        clear();
    }
    ~Device() {
        for (unsigned* array : {in, out}) static_cast<void>(hipFree(array));
    }

    void clear() const {
        for (unsigned* array : {in, out}) std::fill_n(array, kWords, 0);
    }

    static hipModule_t module() {
        static hipModule_t plain_and_instrumented[2] = {};
        hipModule_t& chosen = plain_and_instrumented[control().counts_traffic ? 1 : 0];
        if (chosen == nullptr) chosen = compile_module();
        return chosen;
    }

    void launch(const char* kernel, hipModule_t from = module()) {
        hipFunction_t function = nullptr;
        must(hipModuleGetFunction(&function, from, kernel));
        void* arguments[] = {&in, &out};
        must(hipModuleLaunchKernel(function, kGroups, 1, 1, kThreads, 1, 1, 0, nullptr, arguments, nullptr));
    }

    Words result() const {
        must(hipDeviceSynchronize());
        return {out, out + kWords};
    }

    Words run(const char* kernel) {
        clear();
        launch(kernel);
        return result();
    }

    // Over the least that a copy of one array to the other moves.
    double passes_of(const char* kernel) {
        control().traffic_bytes = 0;
        run(kernel);
        return static_cast<double>(control().traffic_bytes) / (2 * kWords * sizeof(unsigned));
    }

    // A fault is sticky, so this runs in a child.
    bool hangs(const char* kernel) {
        module();
        clear();
        const std::string outcome = in_child([&] {
            launch(kernel);
            const bool fails = hipStreamSynchronize(nullptr) == hipErrorIllegalAddress;
            const bool fails_again = hipMemsetAsync(out, 0, 1, nullptr) == hipErrorIllegalAddress;
            return std::to_string(control().hangs) + (fails && fails_again ? " hung" : " ended");
        });
        CAPTURE(outcome);
        REQUIRE((outcome == "1 hung" || outcome == "0 ended"));
        return outcome == "1 hung";
    }

    unsigned* in = nullptr;
    unsigned* out = nullptr;
};

Words group_numbers() {
    Words numbers(kWords);
    for (size_t k = 0; k < kWords; ++k) numbers[k] = k / kThreads + 1;
    return numbers;
}

__global__ void precompiled_through_shared(unsigned* out) {
    __shared__ unsigned cell;
    if (threadIdx.x == 0) cell = blockIdx.x + 1;
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = cell;
}

__global__ void precompiled_ballot_after_sleep(unsigned* out) {
    if (threadIdx.x % 3 == 0) __builtin_amdgcn_s_sleep(1);
    out[blockIdx.x * blockDim.x + threadIdx.x] = __popcll(__ballot(1));
}

}  // namespace

TEST_CASE_METHOD(Device, "a look-back by blockIdx hangs only when groups are shuffled") {
    control().resident_groups = GENERATE(1, 4);
    const char* kernel = GENERATE("by_index", "by_index_awake");
    CHECK(run(kernel) == group_numbers());
    CHECK_FALSE(hangs(kernel));
    control().shuffles_groups = true;
    CHECK(hangs(kernel));
}

TEST_CASE_METHOD(Device, "a look-back by ticket waits, and ends under any schedule") {
    control().shuffles_groups = true;
    CHECK(run("by_ticket") == group_numbers());
    CHECK(control().sleeps == 0);
    control().resident_groups = GENERATE(2, 7, 100);
    for (control().seed = 0; control().seed < 10; ++control().seed) {
        CHECK(run("by_ticket") == group_numbers());
        CHECK(run("by_ticket_awake") == group_numbers());
    }
    CHECK(control().sleeps > 0);
    CHECK(control().hangs == 0);
}

TEST_CASE_METHOD(Device, "barriers neither hide a hang nor pass for one") {
    control().resident_groups = 3;
    CHECK(hangs("spin_around_barrier"));
    CHECK_FALSE(hangs("wait_for_slow_group"));
}

TEST_CASE_METHOD(Device, "a sleep lets the group's other wavefronts run") {
    CHECK(run("wait_for_other_wavefront") == Words(kWords, 1));
    CHECK(control().sleeps > 0);
}

TEST_CASE_METHOD(Device, "a ballot waits for the lanes that sleep") {
    control().resident_groups = GENERATE(1, 4);
    hipLaunchKernelGGL(precompiled_ballot_after_sleep, kGroups, kThreads, 0, nullptr, out);
    CHECK(result() == Words(kWords, warpSize));
}

TEST_CASE_METHOD(Device, "shared memory is private to a group, and global memory is not") {
    CHECK(run("through_global") == group_numbers());
    control().resident_groups = 4;
    CHECK(run("through_global") != group_numbers());
    CHECK(run("through_shared") == group_numbers());
    clear();
    hipLaunchKernelGGL(precompiled_through_shared, kGroups, kThreads, 0, nullptr, out);
    CHECK(result() == group_numbers());
}

TEST_CASE_METHOD(Device, "the seed decides the schedule") {
    const Words in_order = run("log_order");
    CHECK(std::ranges::is_sorted(in_order, {}, [](unsigned element) { return element / kThreads; }));
    control().resident_groups = 4;
    control().shuffles_groups = GENERATE(false, true);
    const Words first = run("log_order");
    CHECK(first != in_order);
    CHECK(run("log_order") == first);
    ++control().seed;
    CHECK(run("log_order") != first);
}

TEST_CASE_METHOD(Device, "atomics lose no update") {
    control().resident_groups = 4;
    Words totals = run("atomics");
    totals.resize(12);
    CHECK(totals ==
          Words{2 * kWords, kWords - 1, 255, kWords, 2 * kWords, 0, kWords - 1, 0, 255, 0, kWords, 0});
}

TEST_CASE_METHOD(Device, "a copy makes one pass, and wasteful reads make more") {
    control().resident_groups = GENERATE(1, 4);
    CHECK(passes_of("copy") == 0);
    control().counts_traffic = true;
    for (const char* kernel : {"copy", "copy_vectors", "copy_through_call", "copy_bytes", "add_in_place"}) {
        CAPTURE(kernel);
        CHECK(passes_of(kernel) == 1);
    }
    CHECK(passes_of("through_shared") == 0.5);
    CHECK(passes_of("read_twice") == 1.5);
    CHECK(passes_of("read_strided") == 8.5);
    CHECK(control().uncounted_launches == 0);
}

TEST_CASE_METHOD(Device, "launches whose traffic is unknown are counted") {
    hipModule_t plain = module();
    launch("copy");
    CHECK(control().uncounted_launches == 0);
    control().counts_traffic = true;
    launch("copy", plain);
    hipLaunchKernelGGL(precompiled_through_shared, kGroups, kThreads, 0, nullptr, out);
    must(hipDeviceSynchronize());
    CHECK(control().launches == 3);
    CHECK(control().uncounted_launches == 2);
    CHECK(control().traffic_bytes == 0);
}

TEST_CASE_METHOD(Device, "the compiler's version tells instrumented modules apart") {
    std::pair<int, int> plain;
    std::pair<int, int> instrumented;
    hiprtcVersion(&plain.first, &plain.second);
    control().counts_traffic = true;
    hiprtcVersion(&instrumented.first, &instrumented.second);
    CHECK(plain != instrumented);
}

TEST_CASE_METHOD(Device, "a misaligned vector traps") {
    control().counts_traffic = GENERATE(false, true);
    run("copy_vectors");
    const std::string outcome = in_child([&] {
        // Catch2's handler would report the trap as a failure.
        std::signal(SIGILL, [](int) { _exit(1); });
        run("read_misaligned");
        return "it ran";
    });
    CHECK_CONTAINS(outcome, "the child died");
}

TEST_CASE_METHOD(Device, "fills and device copies are counted, and copies to the host are not") {
    unsigned on_host = 0;
    must(hipMemsetAsync(in, 0, 1000, nullptr));
    control().counts_traffic = true;
    must(hipMemsetAsync(in, 0, 100, nullptr));
    must(hipMemcpyAsync(out, in, 10, hipMemcpyDefault, nullptr));
    must(hipMemcpyAsync(&on_host, out, sizeof on_host, hipMemcpyDefault, nullptr));
    must(hipDeviceSynchronize());
    CHECK(control().fills_and_copies == 3);
    CHECK(control().traffic_bytes == 120);
    CHECK(control().launches == 0);
}

TEST_CASE_METHOD(Device, "a wait counts only if it finds unfinished work") {
    hipEvent_t event = nullptr;
    must(hipEventCreateWithFlags(&event, 0));
    const std::function<hipError_t()> waits[] = {[] { return hipStreamSynchronize(nullptr); },
                                                 hipDeviceSynchronize,
                                                 [&] { return hipEventSynchronize(event); },
                                                 [] {
                                                     void* scratch = nullptr;
                                                     must(hipMalloc(&scratch, 1));
                                                     return hipFree(scratch);
                                                 }};
    for (const auto& wait : waits) {
        control().waits = 0;
        launch("copy");
        must(hipEventRecord(event, nullptr));
        CHECK(control().waits == 0);
        must(wait());
        CHECK(control().waits == 1);
        must(wait());
        CHECK(control().waits == 1);
    }
    must(hipEventDestroy(event));
}

TEST_CASE_METHOD(Device, "the peak outlasts an allocation") {
    const size_t before = control().peak_bytes = control().live_bytes;
    for (const size_t bytes : {1000, 10}) {
        void* scratch = nullptr;
        must(hipMalloc(&scratch, bytes));
        must(hipFree(scratch));
    }
    CHECK(control().live_bytes == before);
    CHECK(control().peak_bytes == before + 1000);
}

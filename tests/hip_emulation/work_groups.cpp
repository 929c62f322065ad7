// Work-groups run one after another, and each of their threads is a fiber. A wavefront runs until all its
// lanes are at a barrier, and then the next one does. Odd groups take their wavefronts backwards, so that
// a missing barrier shows whichever way the data flows.
#include "work_groups.h"

#include <hip/emulated_wavefront.h>

#include <array>
#include <bit>
#include <utility>
#include <vector>

emulation::Coordinates threadIdx, blockIdx, blockDim, gridDim;

// Fibers switch straight to each other and end in a return, which the CPU then predicts. Libraries also
// save the floating-point mode or the signal mask, and are several times slower.
extern "C" void par_switch_stacks(void** save, void* resume);
asm(R"(
    .text
    .hidden par_switch_stacks
    .type par_switch_stacks, @function
par_switch_stacks:
    .irp register, rbx, rbp, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp register, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    ret
)");

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): rocPRIM declares it
extern "C" void __builtin_amdgcn_s_sleep(int /*cycles*/) {}

namespace emulation {
namespace {

constexpr size_t kSavedRegisters = 6;
// An odd number of cache lines, so that the stacks' tops spread over the cache.
constexpr size_t kStackWords = (32 * 1024 + 5 * 64) / sizeof(void*);

struct Group {
    const std::function<void()>* kernel;
    unsigned wavefront_size;
    unsigned wavefronts;
    unsigned turn;          // of the running wavefront
    unsigned first_thread;  // of the running wavefront
    uint64_t ready;         // its lanes that have yet to run
    Meeting* gathering;
    Meeting* met;
    std::array<Meeting, 2> meetings;
    std::array<uint64_t, kMostThreads / 32> at_barrier;  // for each wavefront
    std::array<void*, kMostThreads> fibers;
    void* launcher;
};

Group group;

// False once all have ended.
bool find_ready_lanes() {
    if (group.gathering->present != 0) {
        std::swap(group.gathering, group.met);
        group.gathering->present = group.gathering->votes = 0;
        group.ready = group.met->present;
        return true;
    }
    for (unsigned tried = 0; tried < group.wavefronts; ++tried) {
        group.turn = group.turn + 1 < group.wavefronts ? group.turn + 1 : 0;
        const unsigned wavefront = blockIdx.x % 2 == 0 ? group.turn : group.wavefronts - 1 - group.turn;
        group.first_thread = wavefront * group.wavefront_size;
        group.ready = std::exchange(group.at_barrier[wavefront], 0);
        if (group.ready != 0) return true;
    }
    return false;
}

inline void yield(void** save) {
    if (group.ready == 0 && !find_ready_lanes()) return par_switch_stacks(save, group.launcher);
    const unsigned next = group.first_thread + std::countr_zero(group.ready);
    group.ready &= group.ready - 1;
    threadIdx.x = next;
    if (save != &group.fibers[next]) par_switch_stacks(save, group.fibers[next]);
}

void run_thread() {
    (*group.kernel)();
    void* ended = nullptr;
    yield(&ended);
}

uint64_t own_lane() { return uint64_t{1} << (threadIdx.x - group.first_thread); }

void run_group(unsigned threads) {
    static auto& stacks = *new std::vector<void*>(kMostThreads * kStackWords);
    for (unsigned thread = 0; thread < threads; ++thread) {
        // As if run_thread had just been called, on a stack that is aligned to 16 bytes.
        void** top = &stacks[thread * kStackWords] + kStackWords - 2;
        *top = reinterpret_cast<void*>(run_thread);
        group.fibers[thread] = static_cast<void*>(top - kSavedRegisters);
        group.at_barrier[thread / group.wavefront_size] |= uint64_t{1} << thread % group.wavefront_size;
    }
    group.turn = group.wavefronts - 1;
    yield(&group.launcher);
}

}  // namespace

void wait_for_group() {
    group.at_barrier[group.first_thread >> std::countr_zero(group.wavefront_size)] |= own_lane();
    yield(&group.fibers[threadIdx.x]);
}

const Meeting& meet_wavefront(int value) {
    Meeting& meeting = *group.gathering;
    meeting.values[threadIdx.x - group.first_thread] = value;
    meeting.present |= own_lane();
    meeting.votes |= value != 0 ? own_lane() : 0;
    yield(&group.fibers[threadIdx.x]);
    return meeting;
}

void run_kernel(unsigned groups, unsigned threads, unsigned wavefront_size,
                const std::function<void()>& kernel) {
    group.kernel = &kernel;
    group.wavefront_size = wavefront_size;
    group.wavefronts = (threads + wavefront_size - 1) / wavefront_size;
    group.meetings = {};
    group.gathering = group.meetings.data();
    group.met = group.gathering + 1;
    gridDim = {groups, 1, 1};
    blockDim = {threads, 1, 1};
    for (blockIdx.x = 0; blockIdx.x < groups; ++blockIdx.x) run_group(threads);
}

}  // namespace emulation

// Each thread of a work-group is a fiber. A wavefront runs until all its lanes are asleep or at a barrier,
// and then the next one does. Odd groups take their wavefronts backwards, so that a missing barrier shows
// whichever way the data flows.
#include "work_groups.h"

#include <hip/emulated_wavefront.h>

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <memory>
#include <span>
#include <utility>

#include "control.h"
#include "traffic.h"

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

namespace emulation {
namespace {

constexpr size_t kSavedRegisters = 6;
// Unoptimised, the longest expression takes over 100 KiB. It is an odd number of cache lines, so that the
// stacks' tops spread over the cache.
constexpr size_t kStackWords = (192 * 1024 + 5 * 64) / sizeof(void*);
// rocPRIM spins without sleeping. A thread that polls this often in a row is put to sleep all the same.
constexpr unsigned kPollsOfSpin = 128;

struct Wavefront {
    uint64_t runnable;  // the lanes that run in its next turn
    uint64_t at_barrier;
    // Lanes gather in one meeting while others still read the one before.
    std::array<Meeting, 2> meetings;
    unsigned open_meeting;

    Meeting& gathering() { return meetings[open_meeting]; }
};

struct Group {
    unsigned index;
    unsigned turns_taken;   // in this round of the wavefronts
    Wavefront* wavefront;   // the running one
    unsigned first_thread;  // of the running wavefront
    uint64_t ready;         // its lanes that have yet to run
    unsigned polls;         // by the running thread, in a row
    std::span<Wavefront> wavefronts;
    std::array<Wavefront, kMostThreads / 32> wavefront_storage;
    std::array<void*, kMostThreads> fibers;
    void* launcher;
    TouchedLines lines;
    std::unique_ptr<void*[]> stacks = std::make_unique_for_overwrite<void*[]>(kMostThreads * kStackWords);
};

const Launch* launch;
Scheduler* scheduler;
Group* group;  // the running one

void enter(Group& next) {
    group = &next;
    blockIdx.x = next.index;
    record_accesses_in(launch->counts_traffic ? &next.lines : nullptr);
}

// Other groups may run meanwhile. After a hang it does not return, and the group's fibers are dropped.
void offer_switch(void (Scheduler::*event)()) {
    Group& own = *group;
    const unsigned thread = threadIdx.x;
    (scheduler->*event)();
    enter(own);
    threadIdx.x = thread;
    void* dropped = nullptr;
    if (scheduler->has_hung()) par_switch_stacks(&dropped, own.launcher);
}

// Sleeping lanes hold a meeting up, as lanes that diverge on a GPU wait for each other.
bool close_meeting() {
    Wavefront& wavefront = *group->wavefront;
    if (wavefront.runnable != 0 || wavefront.gathering().present == 0) return false;
    group->ready = wavefront.gathering().present;
    wavefront.open_meeting ^= 1;
    wavefront.gathering().present = wavefront.gathering().votes = 0;
    return true;
}

bool start_next_wavefront() {
    const auto count = static_cast<unsigned>(group->wavefronts.size());
    while (group->ready == 0 && group->turns_taken < count) {
        const unsigned turn = group->turns_taken++;
        const unsigned position = group->index % 2 == 0 ? turn : count - 1 - turn;
        group->wavefront = &group->wavefronts[position];
        group->first_thread = position * launch->wavefront_size;
        group->ready = std::exchange(group->wavefront->runnable, 0);
    }
    return group->ready != 0;
}

// A barrier opens only when no thread is asleep. It returns false once all threads have ended.
bool start_next_round() {
    group->turns_taken = 0;
    if (std::ranges::any_of(group->wavefronts, &Wavefront::runnable)) {
        offer_switch(&Scheduler::at_sleep);
    } else if (std::ranges::any_of(group->wavefronts, &Wavefront::at_barrier)) {
        for (Wavefront& wavefront : group->wavefronts)
            wavefront.runnable = std::exchange(wavefront.at_barrier, 0);
        offer_switch(&Scheduler::at_barrier);
    }
    return start_next_wavefront();
}

bool find_ready_lanes() { return close_meeting() || start_next_wavefront() || start_next_round(); }

inline void yield(void** save) {
    if (group->ready == 0 && !find_ready_lanes()) return par_switch_stacks(save, group->launcher);
    const unsigned next = group->first_thread + std::countr_zero(group->ready);
    group->ready &= group->ready - 1;
    group->polls = 0;
    threadIdx.x = next;
    if (save != &group->fibers[next]) par_switch_stacks(save, group->fibers[next]);
}

void run_thread() {
    launch->kernel();
    scheduler->note_progress();
    void* ended = nullptr;
    yield(&ended);
}

uint64_t own_lane() { return uint64_t{1} << (threadIdx.x - group->first_thread); }

void sleep_until_next_round() {
    group->wavefront->runnable |= own_lane();
    yield(&group->fibers[threadIdx.x]);
}

void reset(Group& next, unsigned index) {
    const unsigned lanes = launch->wavefront_size;
    next.index = index;
    next.turns_taken = 0;
    next.ready = 0;
    next.wavefronts = std::span(next.wavefront_storage).first((launch->threads + lanes - 1) / lanes);
    next.wavefront = next.wavefronts.data();
    for (Wavefront& wavefront : next.wavefronts)
        wavefront.runnable = wavefront.at_barrier = wavefront.gathering().present =
            wavefront.gathering().votes = 0;
    for (unsigned thread = 0; thread < launch->threads; ++thread) {
        // As if run_thread had just been called, on a stack that is aligned to 16 bytes.
        void** top = &next.stacks[thread * kStackWords] + kStackWords - 2;
        *top = reinterpret_cast<void*>(run_thread);
        next.fibers[thread] = static_cast<void*>(top - kSavedRegisters);
        next.wavefronts[thread / lanes].runnable |= uint64_t{1} << thread % lanes;
    }
}

void run_group(Group& next, unsigned index) {
    // A GPU may dispatch a group, and yet run a later one first.
    scheduler->at_barrier();
    if (scheduler->has_hung()) return;
    reset(next, index);
    enter(next);
    yield(&next.launcher);
    if (launch->counts_traffic) control().traffic_bytes += std::exchange(next.lines, {}).bytes();
}

}  // namespace

void wait_for_group() {
    group->wavefront->at_barrier |= own_lane();
    yield(&group->fibers[threadIdx.x]);
}

const Meeting& meet_wavefront(int value) {
    Meeting& meeting = group->wavefront->gathering();
    meeting.values[threadIdx.x - group->first_thread] = value;
    meeting.present |= own_lane();
    meeting.votes |= value != 0 ? own_lane() : 0;
    yield(&group->fibers[threadIdx.x]);
    return meeting;
}

void after_atomic_change() {
    group->polls = 0;
    scheduler->note_progress();
    offer_switch(&Scheduler::at_atomic);
}

void after_poll() {
    if (++group->polls == kPollsOfSpin) return sleep_until_next_round();
    offer_switch(&Scheduler::at_atomic);
}

bool run_kernel(const Launch& next) {
    // They are kept between launches, since their stacks are slow to fault in.
    static auto& residents = *new std::deque<Group>;
    Scheduler own_scheduler(next.schedule, next.groups);
    while (residents.size() < own_scheduler.slots()) residents.emplace_back();
    launch = &next;
    scheduler = &own_scheduler;
    gridDim = {next.groups, 1, 1};
    blockDim = {next.threads, 1, 1};
    own_scheduler.run([](unsigned slot, unsigned index) { run_group(residents[slot], index); });
    launch = nullptr;
    scheduler = nullptr;
    return !own_scheduler.has_hung();
}

}  // namespace emulation

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): HIP's name
extern "C" void __builtin_amdgcn_s_sleep(int /*cycles*/) {
    ++emulation::control().sleeps;
    emulation::sleep_until_next_round();
}

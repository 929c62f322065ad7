#include "gpu/large_stack.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <exception>
#include <new>

namespace gpu {
namespace {

// Clang asks for 8 MiB. Only the pages that are touched cost memory.
constexpr size_t kStackBytes = size_t{16} << 20;
constexpr size_t kGuardBytes = size_t{1} << 20;

struct Call {
    const std::function<void()>& work;
    std::exception_ptr failure{};
};

// makecontext passes only ints.
constinit thread_local Call* starting_call = nullptr;

void start() {
    Call& call = *starting_call;
    try {
        call.work();
    } catch (...) {
        call.failure = std::current_exception();
    }
}

}  // namespace

void run_on_large_stack(const std::function<void()>& work) {
    void* const stack = mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
    mprotect(stack, kGuardBytes, PROT_NONE);

    Call call{work};
    ucontext_t caller{};
    ucontext_t callee{};
    getcontext(&callee);
    callee.uc_stack.ss_sp = static_cast<char*>(stack) + kGuardBytes;
    callee.uc_stack.ss_size = kStackBytes;
    callee.uc_link = &caller;
    makecontext(&callee, start, 0);
    starting_call = &call;
    swapcontext(&caller, &callee);
    starting_call = nullptr;

    munmap(stack, kGuardBytes + kStackBytes);
    if (call.failure) std::rethrow_exception(call.failure);
}

}  // namespace gpu

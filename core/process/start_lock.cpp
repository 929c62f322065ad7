#include "process/start_lock.h"

#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <atomic>
#include <span>

#include "process/fork.h"
#include "process/locks.h"

namespace libpar {
namespace {

constinit std::atomic<bool> holder_is_slow = false;

uintptr_t linkers_base() {
#if defined(__GLIBC__)
    return _r_debug.r_ldbase;  // AT_BASE is 0 if the program was started as the linker's argument
#else
    return getauxval(AT_BASE);
#endif
}

// This avoids dladdr, which would wait for the dynamic linker's lock.
bool is_linkers_code(uintptr_t address) {
    const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* wanted) {
        if (object->dlpi_addr == 0 || object->dlpi_addr != linkers_base()) return 0;
        const uintptr_t offset = *static_cast<uintptr_t*>(wanted) - object->dlpi_addr;
        for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
            if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz) return 1;
        }
        return 0;
    };
    return dl_iterate_phdr(visit, &address) != 0;
}

bool is_called_by_linker() {
    const LinkerScope linker;  // a child would inherit the lock that dl_iterate_phdr takes
    bool found = false;
    const auto visit = [](_Unwind_Context* frame, void* result) {
        if (!is_linkers_code(_Unwind_GetIP(frame))) return _URC_NO_REASON;
        *static_cast<bool*>(result) = true;
        return _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, &found);
    return found;
}

}  // namespace

std::unique_lock<std::mutex> hold_start_lock() {
    auto lock = try_to_hold(Lock::kPlugins);
    // A library's constructor holds the dynamic linker's lock, which the starting plugin may be waiting for.
    if (!lock && !is_called_by_linker()) lock = hold(Lock::kPlugins);
    if (!lock && !holder_is_slow) lock = wait_briefly_for(Lock::kPlugins);
    holder_is_slow = !lock;
    if (!lock)
        throw StartIsBlocked(
            "a library's constructor cannot wait for the backend that another thread is starting");
    return lock;
}

}  // namespace libpar

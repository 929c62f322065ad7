#include "loader/start_lock.h"

#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <chrono>
#include <span>
#include <thread>

#include "support/fork.h"

namespace libpar {
namespace {

// Longer than a host backend takes to start when nothing is in its way.
constexpr int kPatienceInMilliseconds = 200;

// dladdr would wait for the linker's lock.
bool is_linkers_code(uintptr_t address) {
    const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* wanted) {
        if (object->dlpi_addr == 0 || object->dlpi_addr != getauxval(AT_BASE)) return 0;
        const uintptr_t offset = *static_cast<uintptr_t*>(wanted) - object->dlpi_addr;
        for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
            if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz) return 1;
        }
        return 0;
    };
    return dl_iterate_phdr(visit, &address) != 0;
}

bool is_called_by_linker() {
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
    for (int waited = 0; waited < kPatienceInMilliseconds; ++waited) {
        if (auto lock = try_to_hold(Lock::kPlugins)) return lock;
        if (waited == 0 && !is_called_by_linker()) return hold(Lock::kPlugins);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    throw StartIsBlocked();
}

}  // namespace libpar

#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace libpar {

// To requeue no waiters, the kernel only reads the futex word. Unlike process_vm_readv, no sandbox forbids
// that.
inline bool is_readable(const void* address) {
    const uintptr_t word = reinterpret_cast<uintptr_t>(address) & ~uintptr_t{sizeof(uint32_t) - 1};
    return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, 0) != -1 || errno != EFAULT;
}

}  // namespace libpar

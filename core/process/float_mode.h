// Scope guards for a thread's floating-point environment: rounding, denormals and traps.
#pragma once

#include <cfenv>
#include <cstdint>
#include <optional>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace libpar {

// Restores the environment at the end of a scope.
class KeptFloatMode {
public:
    KeptFloatMode() { std::fegetenv(&before_); }
    KeptFloatMode(const KeptFloatMode&) = delete;
    KeptFloatMode& operator=(const KeptFloatMode&) = delete;
    ~KeptFloatMode() { std::fesetenv(&before_); }

private:
    std::fenv_t before_{};
};

// While it lives, this thread rounds to nearest, keeps denormals and traps on nothing.
class StandardFloatMode {
public:
    StandardFloatMode() {
        if (is_standard()) return;
        kept_.emplace();
        std::fesetenv(FE_DFL_ENV);
    }

private:
    // This is checked first, since saving and setting the environment costs as much as a small call.
    static bool is_standard() {
#if defined(__x86_64__)
        return (_mm_getcsr() & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK;
#elif defined(__aarch64__)
        uint64_t mode = 0;
        asm volatile("mrs %0, fpcr" : "=r"(mode));
        return mode == 0;
#else
        return false;
#endif
    }

    std::optional<KeptFloatMode> kept_;
};

}  // namespace libpar

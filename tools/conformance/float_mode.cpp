#include "conformance/float_mode.h"

#include <cfenv>
#include <cstdint>
#include <memory>
#include <stdexcept>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace conformance {
namespace {

#if defined(__x86_64__)
constexpr uint64_t kFlushDenormals = 0x8040;
uint64_t control_bits() { return _mm_getcsr(); }
void set_control_bits(uint64_t bits) { _mm_setcsr(bits); }
#elif defined(__aarch64__)
constexpr uint64_t kFlushDenormals = 1 << 24;
uint64_t control_bits() {
    uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
}
void set_control_bits(uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#else
constexpr uint64_t kFlushDenormals = 0;
uint64_t control_bits() { return 0; }
void set_control_bits(uint64_t /*bits*/) {}
#endif

}  // namespace

void run_in_another_float_mode(const std::function<void()>& work) {
    std::fenv_t before{};
    std::fegetenv(&before);
    const std::unique_ptr<std::fenv_t, int (*)(const std::fenv_t*)> restore(&before, std::fesetenv);
    std::fesetround(FE_TOWARDZERO);
    set_control_bits(control_bits() | kFlushDenormals);
    work();
    if (std::fegetround() != FE_TOWARDZERO || (control_bits() & kFlushDenormals) != kFlushDenormals)
        throw std::runtime_error("the caller's floating-point mode was changed");
}

}  // namespace conformance

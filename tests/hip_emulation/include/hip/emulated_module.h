// What the emulated hiprtc puts before a program.
#pragma once

#include "emulated_kernel.h"
#include "emulated_traffic.h"

// Declared here, since <math.h> would double the time that a kernel takes to compile.
#define PAR_EMULATED_MATH(name)           \
    template <class... T>                 \
    double name(T... x) {                 \
        return __builtin_##name(x...);    \
    }                                     \
    template <class... T>                 \
    float name##f(T... x) {               \
        return __builtin_##name##f(x...); \
    }
PAR_EMULATED_MATH(ceil)
PAR_EMULATED_MATH(fabs)
PAR_EMULATED_MATH(floor)
PAR_EMULATED_MATH(fma)
PAR_EMULATED_MATH(round)
PAR_EMULATED_MATH(sqrt)
PAR_EMULATED_MATH(trunc)

#define memcpy __builtin_memcpy
#define memset __builtin_memset

namespace emulation {

template <class T>
T take_argument(const unsigned long long*& words) {
    T value;
    __builtin_memcpy(&value, words++, sizeof value);
    return value;
}

// Braces fix the order in which the arguments are taken.
template <class... Parameters>
struct Call {
    Call(void (*kernel)(Parameters...), Parameters... arguments) { kernel(arguments...); }
};

template <auto kKernel, class... Parameters>
ModuleKernel describe(void (* /*kernel*/)(Parameters...)) {
    static constexpr unsigned kBytes[] = {sizeof(Parameters)...};
    return {sizeof...(Parameters), kBytes,
            [](const unsigned long long* words) {
                Call<Parameters...>{kKernel, take_argument<Parameters>(words)...};
            },
            PAR_EMULATED_INSTRUMENTATION};
}

}  // namespace emulation

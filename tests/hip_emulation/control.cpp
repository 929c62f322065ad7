// The control's first values, some of which the environment sets for programs that cannot reach it.
#include "control.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace emulation {
namespace {

template <class Number>
Number from_environment(const char* variable, Number fallback) {
    const char* text = std::getenv(variable);
    if (text == nullptr || *text == '\0') return fallback;
    Number number{};
    const char* end = text + std::strlen(text);
    const auto [stop, error] = std::from_chars(text, end, number);
    if (error == std::errc{} && stop == end) return number;
    // A test that went on would pass without the schedule that it asked for.
    std::fprintf(stderr, "HIP emulation: %s must be a whole number, not \"%s\"\n", variable, text);
    std::abort();
}

}  // namespace

Control& control() {
    static Control& state = *[] {
        auto* first = new Control;
        first->resident_groups = from_environment("PAR_EMULATED_RESIDENT_GROUPS", first->resident_groups);
        first->seed = from_environment("PAR_EMULATED_SEED", first->seed);
        first->shuffles_groups = from_environment("PAR_EMULATED_SHUFFLE", 0U) != 0;
        return first;
    }();
    return state;
}

}  // namespace emulation

#include "host/simd/even_bins.h"

#include "host/runtime/tuning.h"
#include "host/simd/dispatch.h"
#include "support/types.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/even_bins.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

// An integer's distance from the first edge is exact, where the integer itself might not fit in a double.
template <class T>
double distance(T from, T to) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(uint64_t)) {
        return static_cast<double>(static_cast<uint64_t>(to) - static_cast<uint64_t>(from));
    } else {
        return static_cast<double>(to) - static_cast<double>(from);
    }
}

template <class T>
void count_bins(const std::byte* in, size_t count, const EvenBins& bins, uint64_t* table) {
    const auto* const numbers = reinterpret_cast<const T*>(in);
    const auto* const edges = reinterpret_cast<const T*>(bins.edges);
    const T bottom = edges[0];
    const T top = edges[bins.count];
    const double low = bins.low;
    const double width = bins.width;
    const double scale = 1 / width;
    const auto start = static_cast<double>((static_cast<long double>(bottom) - low) * scale + 0.5);
    const auto last = static_cast<double>(bins.count - 1);
    const auto outside = static_cast<int32_t>(bins.count + 1);
    std::array<int32_t, kBatchElements> nearest;
#pragma omp simd
    for (size_t j = 0; j < count; ++j) {
        const T x = numbers[j];
        const double place = distance(bottom, x) * scale + start;
        const double capped = place < last ? place : last;
        auto edge = static_cast<int32_t>(capped > 0 ? capped : 0);
        // Working a float's edge out again is quicker than looking it up.
        if constexpr (std::is_floating_point_v<T>) edge -= x < static_cast<T>(edge * width + low) ? 1 : 0;
        const int32_t unless_low = x >= bottom ? edge : outside;
        nearest[j] = x <= top ? unless_low : outside;
    }
#pragma GCC unroll 4
    for (size_t j = 0; j < count; ++j) {
        const auto edge = static_cast<size_t>(static_cast<uint32_t>(nearest[j]));
        ++table[edge - (std::is_integral_v<T> && numbers[j] < edges[edge] ? 1 : 0)];
    }
}

struct Row {
    template <class T>
    static constexpr BinKernel entry() {
        return &count_bins<T>;
    }
};

constexpr auto kBinKernels = per_type<Row>();

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

BinKernel even_bin_kernel(InstructionSet instruction_set, par_type type) {
    static constexpr auto kTables = LIBPAR_PER_INSTRUCTION_SET(kBinKernels);
    return (*kTables[instruction_set])[type];
}

}  // namespace libpar::host
#endif

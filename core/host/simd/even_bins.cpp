#include "host/simd/even_bins.h"

#include "host/simd/dispatch.h"
#include "support/types.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/even_bins.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

// Multiplying by a reciprocal would put some integers that lie on an edge into the bin below.
template <class T>
void find_bins(const std::byte* in, size_t count, EvenBins bins, double* out) {
    const double width = bins.high - bins.low;
    const double last = bins.count - 1;
#pragma omp simd
    for (size_t j = 0; j < count; ++j) {
        const auto x = static_cast<double>(reinterpret_cast<const T*>(in)[j]);
        const double bin = (x - bins.low) * bins.count / width;
        const double capped = bin < last ? bin : last;
        const double unless_low = x >= bins.low ? capped : bins.count;
        out[j] = x <= bins.high ? unless_low : bins.count;
    }
}

struct Row {
    template <class T>
    static constexpr BinKernel entry() {
        return &find_bins<T>;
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

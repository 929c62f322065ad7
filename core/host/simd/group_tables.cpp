#include "host/simd/group_tables.h"

#include "host/simd/dispatch.h"
#include "request/binned_sum.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/group_tables.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

uint32_t spread(const uint32_t* slots, size_t count, uint32_t row, uint32_t* out) {
    uint32_t highest = 0;
    const auto end = static_cast<int32_t>(count);
#pragma omp simd reduction(max : highest)
    for (int32_t j = 0; j < end; ++j) {
        highest = slots[j] > highest ? slots[j] : highest;
        out[j] = slots[j] + static_cast<uint32_t>(j) % kTableCopies * row;
    }
    return highest;
}

// Gives the term in units of the top bin, once that holds it.
HWY_NOINLINE double make_room(BinnedSum& sum, double term) {
    if (std::isfinite(term)) {
        sum.raise_to(BinnedSum::unit_for(term));
        return term * sum.scale;
    }
    sum.non_finite += term;
    return 0;
}

// A vector's lanes are the slices of one term.
void add_binned(const std::byte* values, const uint32_t* slots, size_t count, std::byte* table) {
    constexpr double kRadix = BinnedSum::kRadix;
    // Added to a small integer, this leaves that in the low bits.
    constexpr double kToInteger = 0x1.8p52;
    static constexpr std::array kShifts{1 / kRadix, 1.0, kRadix, kRadix * kRadix};
    const hn::CappedTag<double, BinnedSum::kSlices> d;
    const hn::RebindToSigned<decltype(d)> integers;
    for (size_t j = 0; j < count; ++j) {
        BinnedSum& sum = reinterpret_cast<BinnedSum*>(table)[slots[j]];
        const double term = reinterpret_cast<const double*>(values)[j];
        double units = term * sum.scale;
        if (!(std::fabs(units) < kRadix)) [[unlikely]]
            units = make_room(sum, term);
        for (size_t k = 0; k < BinnedSum::kSlices; k += hn::Lanes(d)) {
            const auto shifted = hn::Mul(hn::Set(d, units), hn::LoadU(d, &kShifts[k]));
            const auto slice = hn::Trunc(hn::Mul(hn::Sub(shifted, hn::Trunc(shifted)), hn::Set(d, kRadix)));
            const auto bits = hn::Sub(hn::BitCast(integers, hn::Add(slice, hn::Set(d, kToInteger))),
                                      hn::BitCast(integers, hn::Set(d, kToInteger)));
            hn::StoreU(hn::Add(hn::LoadU(integers, &sum.slices[k]), bits), integers, &sum.slices[k]);
        }
    }
}

constexpr GroupKernels kGroupKernels{&spread, &add_binned};

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

const GroupKernels& group_kernels(InstructionSet instruction_set) {
    static constexpr auto kTables = LIBPAR_PER_INSTRUCTION_SET(kGroupKernels);
    return *kTables[instruction_set];
}

}  // namespace libpar::host
#endif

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

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
// The columns share each comparison, and all their sums fit in registers.
template <class T, size_t kColumns, size_t kGroups>
void add_masked_tile(const MaskedColumn* columns, const uint32_t* slots, size_t count) {
    const hn::ScalableTag<T> d;
    const hn::RebindToUnsigned<decltype(d)> words;
    const auto values_of = [&](size_t k) { return reinterpret_cast<const T*>(columns[k].values); };
    const auto table_of = [&](size_t k) { return reinterpret_cast<T*>(columns[k].table); };
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array would be compiled for the baseline
    hn::Vec<decltype(d)> sums[kGroups][kColumns]{};
    size_t j = 0;
    for (; j + hn::Lanes(d) <= count; j += hn::Lanes(d)) {
        const auto own = hn::PromoteTo(words, hn::LoadU(hn::Rebind<uint32_t, decltype(d)>(), slots + j));
#pragma GCC unroll 8
        for (size_t group = 0; group < kGroups; ++group) {
            const auto is_in = hn::RebindMask(d, hn::Eq(own, hn::Set(words, group)));
#pragma GCC unroll 3
            for (size_t k = 0; k < kColumns; ++k) {
                auto& sum = sums[group][k];
                sum = hn::IfThenElse(is_in, hn::Add(sum, hn::LoadU(d, values_of(k) + j)), sum);
            }
        }
    }
#pragma GCC unroll 24
    for (size_t each = 0; each < kGroups * kColumns; ++each)
        table_of(each % kColumns)[each / kColumns] +=
            hn::GetLane(hn::SumOfLanes(d, sums[each / kColumns][each % kColumns]));
    for (; j < count; ++j) {
        for (size_t k = 0; slots[j] < kGroups && k < kColumns; ++k) table_of(k)[slots[j]] += values_of(k)[j];
    }
}

template <class T, size_t kColumns>
constexpr std::array kMaskedTiles{&add_masked_tile<T, kColumns, 2>, &add_masked_tile<T, kColumns, 4>,
                                  &add_masked_tile<T, kColumns, 6>, &add_masked_tile<T, kColumns, 8>};

void add_masked(std::span<const MaskedColumn> columns, bool are_floats, const uint32_t* slots, size_t count,
                size_t groups) {
    static constexpr std::array kTiles{std::array{kMaskedTiles<uint64_t, 2>, kMaskedTiles<uint64_t, 3>},
                                       std::array{kMaskedTiles<double, 2>, kMaskedTiles<double, 3>}};
    while (!columns.empty()) {
        const size_t width = columns.size() % 3 == 0 ? 3 : 2;
        kTiles[are_floats ? 1 : 0][width - 2][(groups - 1) / 2](columns.data(), slots, count);
        columns = columns.subspan(width);
    }
}

constexpr GroupKernels kGroupKernels{&spread, &add_binned, &add_masked};
#else
constexpr GroupKernels kGroupKernels{&spread, &add_binned, nullptr};
#endif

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

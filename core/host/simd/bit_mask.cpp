#include "host/simd/bit_mask.h"

#include "host/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/bit_mask.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

size_t pack(const int32_t* flags, size_t words, uint64_t* marks) {
    const hn::CappedTag<int32_t, 8> d;
    constexpr size_t kLanes = hn::MaxLanes(d);
    size_t marked = 0;
    for (size_t word = 0; word < words; ++word, flags += kMarksPerWord) {
        uint64_t unmarked = 0;
#pragma GCC unroll 8
        for (size_t j = 0; j < kMarksPerWord; j += kLanes) {
            uint64_t bits = 0;
            hn::StoreMaskBits(d, hn::Eq(hn::LoadU(d, flags + j), hn::Zero(d)),
                              reinterpret_cast<uint8_t*>(&bits));
            unmarked |= bits << j;
        }
        marks[word] = ~unmarked;
        marked += hwy::PopCount(~unmarked);
    }
    return marked;
}

template <class T>
size_t compress(const std::byte* in_bytes, const uint64_t* marks, size_t words, std::byte* out_bytes) {
    const auto* in = reinterpret_cast<const T*>(in_bytes);
    auto* out = reinterpret_cast<T*>(out_bytes);
    const hn::ScalableTag<T> d;
    constexpr size_t kLanes = hn::MaxLanes(d);
    size_t count = 0;
    for (size_t word = 0; word < words; ++word, in += kMarksPerWord) {
        const uint64_t all = marks[word];
        if (all == 0) continue;
#pragma GCC unroll 8
        for (size_t j = 0; j < kMarksPerWord; j += kLanes) {
            const uint64_t bits = all >> j & ((uint64_t{1} << kLanes) - 1);
#if HWY_TARGET == HWY_SCALAR
            out[count] = in[j];
            count += bits;
#else
            count += hn::CompressBitsStore(hn::LoadU(d, in + j), reinterpret_cast<const uint8_t*>(&bits), d,
                                           out + count);
#endif
        }
    }
    return count;
}

constexpr MaskKernels kMaskKernels{&pack, &compress<uint32_t>, &compress<uint64_t>};

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

const MaskKernels& mask_kernels(InstructionSet instruction_set) {
    static constexpr auto kTables = LIBPAR_PER_INSTRUCTION_SET(kMaskKernels);
    return *kTables[instruction_set];
}

}  // namespace libpar::host
#endif

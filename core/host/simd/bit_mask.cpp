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

struct SetBits {
    std::array<uint8_t, 8> positions;
    uint8_t count;
};

constexpr auto kSetBits = [] {
    std::array<SetBits, 256> table{};
    for (size_t byte = 0; byte < table.size(); ++byte) {
        for (uint8_t bit = 0; bit < 8; ++bit) {
            if ((byte >> bit & 1) != 0) table[byte].positions[table[byte].count++] = bit;
        }
    }
    return table;
}();

size_t positions(const uint64_t* marks, size_t words, uint64_t first, uint64_t* out) {
    size_t count = 0;
    for (size_t word = 0; word < words; ++word, first += kMarksPerWord) {
        const uint64_t all = marks[word];
        if (all == 0) continue;
#pragma GCC unroll 8
        for (size_t j = 0; j < kMarksPerWord; j += 8) {
            const SetBits& bits = kSetBits[all >> j & 0xff];
#if HWY_TARGET == HWY_SCALAR
            for (size_t k = 0; k < 8; ++k) out[count + k] = first + j + bits.positions[k];
#else
            const hn::CappedTag<uint64_t, 8> d;
            const hn::Rebind<uint32_t, decltype(d)> words32;
            for (size_t k = 0; k < 8; k += hn::Lanes(d)) {
                const auto own =
                    hn::PromoteTo(words32, hn::LoadU(hn::Rebind<uint8_t, decltype(d)>(), &bits.positions[k]));
                hn::StoreU(hn::Add(hn::PromoteTo(d, own), hn::Set(d, first + j)), d, out + count + k);
            }
#endif
            count += bits.count;
        }
    }
    return count;
}

constexpr MaskKernels kMaskKernels{&pack, &compress<uint32_t>, &compress<uint64_t>, &positions};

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

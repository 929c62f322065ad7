#include "host/simd/pairs.h"

#include "host/simd/dispatch.h"
#include "support/types.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/pairs.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void split(const std::byte* in_bytes, size_t count, std::byte* even_bytes, std::byte* odd_bytes) {
    const auto* in = reinterpret_cast<const T*>(in_bytes);
    auto* evens = reinterpret_cast<T*>(even_bytes);
    auto* odds = reinterpret_cast<T*>(odd_bytes);
    const hn::ScalableTag<T> d;
    size_t j = 0;
    for (; j + 2 * hn::Lanes(d) <= count; j += 2 * hn::Lanes(d)) {
        auto even = hn::Zero(d);
        auto odd = hn::Zero(d);
        hn::LoadInterleaved2(d, in + j, even, odd);
        hn::StoreU(even, d, evens + j / 2);
        hn::StoreU(odd, d, odds + j / 2);
    }
    for (; j < count; ++j) (j % 2 == 0 ? evens : odds)[j / 2] = in[j];
}

template <class T>
void join(const std::byte* even_bytes, const std::byte* odd_bytes, size_t count, std::byte* out_bytes) {
    const auto* evens = reinterpret_cast<const T*>(even_bytes);
    const auto* odds = reinterpret_cast<const T*>(odd_bytes);
    auto* out = reinterpret_cast<T*>(out_bytes);
    const hn::ScalableTag<T> d;
    size_t j = 0;
    for (; j + 2 * hn::Lanes(d) <= count; j += 2 * hn::Lanes(d)) {
        hn::StoreInterleaved2(hn::LoadU(d, evens + j / 2), hn::LoadU(d, odds + j / 2), d, out + j);
    }
    for (; j < count; ++j) out[j] = (j % 2 == 0 ? evens : odds)[j / 2];
}

struct Row {
    template <class T>
    static constexpr PairKernels entry() {
        return {&split<BitsOf<T>>, &join<BitsOf<T>>};
    }
};

constexpr auto kPairs = per_type<Row>();

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

const PairKernels& pair_kernels(InstructionSet instruction_set, par_type type) {
    static constexpr auto kTables = LIBPAR_PER_INSTRUCTION_SET(kPairs);
    return (*kTables[instruction_set])[type];
}

}  // namespace libpar::host
#endif

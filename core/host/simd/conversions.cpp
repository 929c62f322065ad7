#include "expr/semantics.h"
#include "host/runtime/tuning.h"
#include "host/simd/dispatch.h"
#include "host/simd/elementwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/conversions.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

template <class From, class To>
void convert(Operands operands, std::byte* out_bytes, size_t groups) {
    const auto* in = reinterpret_cast<const From*>(operands[0].data);
    const size_t step = operands[0].group_bytes / sizeof(From);
    for (auto* out = reinterpret_cast<To*>(out_bytes); groups-- > 0; out += kGroupElements, in += step) {
#pragma omp simd
        for (size_t j = 0; j < kGroupElements; ++j) out[j] = expr::convert<To>(in[j]);
    }
}

template <class From>
struct ConversionsFrom {
    // Conversions that move the same bits share a kernel.
    template <class To>
    static constexpr Kernel entry() {
        constexpr bool kIntegers = std::is_integral_v<From> && std::is_integral_v<To>;
        if constexpr (std::is_same_v<From, To> || (kIntegers && sizeof(To) <= sizeof(From))) {
            return &convert<BitsOf<From>, BitsOf<To>>;
        } else {
            return &convert<From, std::conditional_t<kIntegers, BitsOf<To>, To>>;
        }
    }
};

struct Rows {
    template <class From>
    static constexpr auto entry() {
        return per_type<ConversionsFrom<From>>();
    }
};

constexpr auto kConversions = per_type<Rows>();

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

PerInstructionSet<Kernel> conversion_kernel(par_type from, par_type to) {
    return pick_kernel(LIBPAR_PER_INSTRUCTION_SET(kConversions), from, to);
}

}  // namespace libpar::host
#endif

#include "host/simd/chain.h"

#include "host/runtime/prefetcher.h"
#include "host/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/chain.cpp"
#include <hwy/foreach_target.h>

#include "host/simd/vector_ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_SCALAR

// kVectors vectors of elements, held in registers. T is a float or unsigned.
template <class T, size_t kVectors>
class Strip {
    using D = hn::CappedTag<T, kGroupElements>;
    static constexpr size_t kLanes = hn::MaxLanes(D());
    enum class Order : uint8_t { kStripFirst, kValueFirst };

public:
    static constexpr size_t kLength = kVectors * kLanes;

    static HWY_INLINE void run(std::span<const Link> links, const Operand* values, size_t first) {
        Strip strip;
        strip.load_uniform(hn::Zero(D()));
        for (const Link link : links)
            strip.follow(link.action, reinterpret_cast<const T*>(values[link.value].data), first);
    }

private:
    // An implicit constructor would lack the target attributes, and on NEON could not make a vector.
    HWY_INLINE Strip() {}  // NOLINT(modernize-use-equals-default)

    HWY_INLINE void follow(Link::Action action, const T* uniform, size_t first) {
        // The address is computed as an integer, since it would be out of bounds for a uniform value.
        auto address = reinterpret_cast<uintptr_t>(uniform) + first * sizeof(T);
        // Otherwise g++ keeps an offset for each vector, and runs out of registers.
        asm("" : "+r"(address));
        const auto* array = reinterpret_cast<const T*>(address);  // NOLINT(performance-no-int-to-ptr)
        using enum Link::Action;
        switch (action) {
            // The cast is safe: a step's result goes to a buffer or to the output.
            case kStore: return store(const_cast<T*>(array));
            case kPrefetch: return prefetch(array, 0);
            case kPrefetchAhead: return prefetch(array, kPrefetchedBytes);
            case kLoad: return load(array);
            case kLoadUniform: return load_uniform(hn::Set(D(), *uniform));
            case kAdd: return with_array<Op::kAdd>(array);
            case kAddUniform: return with_uniform<Op::kAdd>(*uniform);
            case kSubtract: return with_array<Op::kSubtract>(array);
            case kSubtractUniform: return with_uniform<Op::kSubtract>(*uniform);
            case kSubtractFrom: return with_array<Op::kSubtract, Order::kValueFirst>(array);
            case kSubtractFromUniform: return with_uniform<Op::kSubtract, Order::kValueFirst>(*uniform);
            case kMultiply: return with_array<Op::kMultiply>(array);
            case kMultiplyUniform: return with_uniform<Op::kMultiply>(*uniform);
            case kDivide: return with_array<Op::kDivide>(array);
            case kDivideUniform: return with_uniform<Op::kDivide>(*uniform);
            case kDivideInto: return with_array<Op::kDivide, Order::kValueFirst>(array);
            case kDivideIntoUniform: return with_uniform<Op::kDivide, Order::kValueFirst>(*uniform);
            case kAnd: return with_array<Op::kBitAnd>(array);
            case kAndUniform: return with_uniform<Op::kBitAnd>(*uniform);
            case kOr: return with_array<Op::kBitOr>(array);
            case kOrUniform: return with_uniform<Op::kBitOr>(*uniform);
            case kXor: return with_array<Op::kBitXor>(array);
            case kXorUniform: return with_uniform<Op::kBitXor>(*uniform);
            case kShiftLeftUniform: return shift<Op::kShiftLeft, D>(*uniform);
            case kShiftRightUniform: return shift<Op::kShiftRight, D>(*uniform);
            case kShiftRightSignedUniform: return shift<Op::kShiftRight, hn::RebindToSigned<D>>(*uniform);
        }
        __builtin_unreachable();
    }

    HWY_INLINE void store(T* array) const {
#pragma GCC unroll 16
        for (size_t k = 0; k < kVectors; ++k) hn::StoreU(vectors_[k], D(), array + k * kLanes);
    }

    static HWY_INLINE void prefetch(const T* array, size_t ahead) {
        prefetch_to_l1(reinterpret_cast<const std::byte*>(array) + ahead, kLength * sizeof(T));
    }

    HWY_INLINE void load(const T* array) {
#pragma GCC unroll 16
        for (size_t k = 0; k < kVectors; ++k) vectors_[k] = hn::LoadU(D(), array + k * kLanes);
    }

    HWY_INLINE void load_uniform(hn::Vec<D> value) {
#pragma GCC unroll 16
        for (size_t k = 0; k < kVectors; ++k) vectors_[k] = value;
    }

    template <Op kOp, Order kOrder>
    HWY_INLINE void apply(size_t k, [[maybe_unused]] hn::Vec<D> value) {
        if constexpr (has_vector_form<kOp, T>()) {
            vectors_[k] = kOrder == Order::kStripFirst ? apply_to_vectors<kOp>(vectors_[k], value)
                                                       : apply_to_vectors<kOp>(value, vectors_[k]);
        }
    }

    template <Op kOp, Order kOrder = Order::kStripFirst>
    HWY_INLINE void with_array(const T* array) {
#pragma GCC unroll 16
        for (size_t k = 0; k < kVectors; ++k) apply<kOp, kOrder>(k, hn::LoadU(D(), array + k * kLanes));
    }

    template <Op kOp, Order kOrder = Order::kStripFirst>
    HWY_INLINE void with_uniform(T value) {
#pragma GCC unroll 16
        for (size_t k = 0; k < kVectors; ++k) apply<kOp, kOrder>(k, hn::Set(D(), value));
    }

    template <Op kOp, class As>
    HWY_INLINE void shift([[maybe_unused]] T count) {
        if constexpr (std::is_integral_v<T>) {
            const auto bits = static_cast<int>(count % (8 * sizeof(T)));
#pragma GCC unroll 16
            for (size_t k = 0; k < kVectors; ++k) {
                const auto lanes = hn::BitCast(As(), vectors_[k]);
#if HWY_TARGET <= HWY_AVX2
                // The per-lane shift is the faster instruction here.
                const auto counts = hn::Set(As(), bits);
                const auto shifted = kOp == Op::kShiftLeft ? hn::Shl(lanes, counts) : hn::Shr(lanes, counts);
#else
                const auto shifted =
                    kOp == Op::kShiftLeft ? hn::ShiftLeftSame(lanes, bits) : hn::ShiftRightSame(lanes, bits);
#endif
                vectors_[k] = hn::BitCast(D(), shifted);
            }
        }
    }

    hn::Vec<D> vectors_[kVectors];  // NOLINT(modernize-avoid-c-arrays): std::array would be compiled for the
                                    // baseline
};

template <class T>
void run_chain(std::span<const Link> links, const Operand* values, size_t groups) {
    // A long strip fills half of x86's vector registers. A short one takes the remainder: it divides a group.
    using Long = Strip<T, HWY_TARGET <= HWY_AVX3 ? 16 : 8>;
    using Short = Strip<T, 2>;
    const size_t count = groups * kGroupElements;
    size_t first = 0;
    for (; first + Long::kLength <= count; first += Long::kLength) Long::run(links, values, first);
    for (; first < count; first += Short::kLength) Short::run(links, values, first);
}

#endif

struct Row {
    template <class T>
    static constexpr ChainKernel entry() {
#if HWY_TARGET != HWY_SCALAR
        if constexpr (sizeof(T) >= 4) return &run_chain<KernelType<Op::kAdd, T>>;
#endif
        return nullptr;
    }
};

constexpr auto kChains = per_type<Row>();

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

PerInstructionSet<ChainKernel> chain_kernel(par_type type) {
    return look_up(LIBPAR_PER_INSTRUCTION_SET(kChains), [&](const auto& table) { return table[type]; });
}

}  // namespace libpar::host
#endif

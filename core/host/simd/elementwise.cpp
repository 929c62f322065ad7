#include "host/simd/elementwise.h"

#include "expr/semantics.h"
#include "host/runtime/tuning.h"
#include "host/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "host/simd/vector_ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

template <class T>
struct Cursor {
    explicit HWY_INLINE Cursor(const Operand& operand)
        : group(reinterpret_cast<const T*>(operand.data)), step(operand.group_bytes / sizeof(T)) {}

    const T* group;
    size_t step;
};

template <Op kOp, class T>
void on_vectors(Operands operands, std::byte* out_bytes, size_t groups) {
    const hn::CappedTag<T, kGroupElements> d;

    Cursor<T> a(operands[0]);
    Cursor<T> b(operands[1]);
    for (auto* out = reinterpret_cast<T*>(out_bytes); groups-- > 0;
         out += kGroupElements, a.group += a.step, b.group += b.step) {
        for (size_t j = 0; j < kGroupElements; j += hn::Lanes(d)) {
            hn::StoreU(apply_to_vectors<kOp>(hn::LoadU(d, a.group + j), hn::LoadU(d, b.group + j)), d,
                       out + j);
        }
    }
}

// Highway cannot do operations that change width or whose edge cases it defines differently. For those, the
// compiler auto-vectorises the scalar definition.
template <Op kOp, class... Ts>
HWY_INLINE void loop_over_lanes(std::byte* out_bytes, size_t groups, Cursor<Ts>... in) {
    auto* out = reinterpret_cast<decltype(expr::apply<kOp>(Ts{}...))*>(out_bytes);
    for (; groups-- > 0; out += kGroupElements, ((in.group += in.step), ...)) {
#pragma omp simd
        for (size_t j = 0; j < kGroupElements; ++j) out[j] = expr::apply<kOp>(in.group[j]...);
    }
}

template <Op kOp, class T>
void on_lanes(Operands in, std::byte* out, size_t groups) {
    if constexpr (expr::operand_count(kOp) == 3) {
        using First = std::conditional_t<kOp == Op::kSelect, int32_t, T>;
        loop_over_lanes<kOp>(out, groups, Cursor<First>(in[0]), Cursor<T>(in[1]), Cursor<T>(in[2]));
    } else if constexpr (expr::operand_count(kOp) == 2) {
        loop_over_lanes<kOp>(out, groups, Cursor<T>(in[0]), Cursor<T>(in[1]));
    } else {
        loop_over_lanes<kOp>(out, groups, Cursor<T>(in[0]));
    }
}

#if HWY_TARGET != HWY_SCALAR
// A lane holds two of Philox's words. Compilers do not find the 32-bit multiplications in the scalar
// definition.
void philox(Operands operands, std::byte* out_bytes, size_t groups) {
    using Philox = par::detail::Philox;
    const hn::CappedTag<uint64_t, kGroupElements / 2> d;
    const hn::Repartition<uint32_t, decltype(d)> words;
    const size_t lanes = hn::Lanes(d);
    const auto swapped_product = [&](auto pair, uint32_t multiplier) HWY_ATTR {
        const auto product = hn::MulEven(hn::BitCast(words, pair), hn::Set(words, multiplier));
        return hn::BitCast(d, hn::Shuffle2301(hn::BitCast(words, product)));
    };
    const auto next_key = [&](auto key, uint64_t step) HWY_ATTR {
        return hn::BitCast(d, hn::Add(hn::BitCast(words, key), hn::BitCast(words, hn::Set(d, step))));
    };
    Cursor<uint64_t> key(operands[0]);
    Cursor<uint64_t> low(operands[1]);
    Cursor<uint64_t> high(operands[2]);
    for (auto* out = reinterpret_cast<uint64_t*>(out_bytes); groups-- > 0;
         out += kGroupElements, key.group += key.step, low.group += low.step, high.group += high.step) {
        for (size_t j = 0; j < kGroupElements; j += lanes) {
            auto first_key = hn::And(hn::LoadU(d, key.group + j), hn::Set(d, uint64_t{UINT32_MAX}));
            auto second_key = hn::ShiftRight<32>(hn::LoadU(d, key.group + j));
            auto a = hn::LoadU(d, low.group + j);
            auto b = hn::LoadU(d, high.group + j);
#pragma GCC unroll 10
            for (int round = 0; round < Philox::kRounds; ++round) {
                const auto from_a = swapped_product(a, Philox::kMultipliers[0]);
                a = hn::Xor(swapped_product(b, Philox::kMultipliers[1]),
                            hn::Xor(hn::ShiftRight<32>(a), first_key));
                b = hn::Xor(from_a, hn::Xor(hn::ShiftRight<32>(b), second_key));
                first_key = next_key(first_key, Philox::kKeySteps[0]);
                second_key = next_key(second_key, Philox::kKeySteps[1]);
            }
            hn::StoreU(a, d, out + j);
        }
    }
}
#else
constexpr Kernel philox = &on_lanes<Op::kPhilox, uint64_t>;  // NOLINT(readability-identifier-naming)
#endif

template <Op kOp>
struct Row {
    template <class T>
    static constexpr Kernel entry() {
        if constexpr (!expr::occurs<T>(kOp)) {
            return nullptr;
        } else if constexpr (kOp == Op::kPhilox) {
            return philox;
        } else if constexpr (has_vector_form<kOp, T>()) {
            return &on_vectors<kOp, KernelType<kOp, T>>;
        } else {
            return &on_lanes<kOp, KernelType<kOp, T>>;
        }
    }
};

template <size_t... kOps>
constexpr auto all_rows(std::index_sequence<kOps...> /*ops*/) {
    return std::array{per_type<Row<static_cast<Op>(kOps)>>()...};
}

constexpr auto kOperations = all_rows(std::make_index_sequence<expr::kPrimitiveOpCount>());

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

struct ConversionRows {
    template <class From>
    static constexpr auto entry() {
        return per_type<ConversionsFrom<From>>();
    }
};

constexpr auto kConversions = per_type<ConversionRows>();

void indices(std::byte* out, uint64_t first, size_t count) {
    const hn::CappedTag<uint64_t, kGroupElements> d;
    auto next = hn::Add(hn::Iota(d, 0), hn::Set(d, first));
    for (size_t j = 0; j < count; j += hn::Lanes(d)) {
        hn::StoreU(next, d, reinterpret_cast<uint64_t*>(out) + j);
        next = hn::Add(next, hn::Set(d, hn::Lanes(d)));
    }
}

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

PerInstructionSet<Kernel> operation_kernel(expr::Op op, par_type operand) {
    return look_up(LIBPAR_PER_INSTRUCTION_SET(kOperations),
                   [&](const auto& table) { return table[static_cast<size_t>(op)][operand]; });
}

PerInstructionSet<Kernel> conversion_kernel(par_type from, par_type to) {
    return look_up(LIBPAR_PER_INSTRUCTION_SET(kConversions),
                   [&](const auto& table) { return table[from][to]; });
}

void fill_with_indices(InstructionSet instruction_set, std::byte* out, uint64_t first, size_t count) {
    static constexpr auto kIndices = LIBPAR_PER_INSTRUCTION_SET(indices);
    kIndices[instruction_set](out, first, count);
}

}  // namespace libpar::host
#endif

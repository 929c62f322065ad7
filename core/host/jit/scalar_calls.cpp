#include "host/jit/scalar_calls.h"

#include "expr/semantics.h"

namespace libpar::host::jit {
namespace {

using expr::Op;

template <class T>
T from_word(uint64_t word) {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(word));
}

template <class T>
uint64_t to_word(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::bit_cast<BitsOf<T>>(value);
    } else {
        return expr::convert<uint64_t>(value);
    }
}

template <Op kOp, class T, size_t... kOperands>
uint64_t apply_to_words(const uint64_t* operands) noexcept {
    return to_word(expr::apply<kOp>(from_word<T>(operands[kOperands])...));
}

template <Op kOp, bool kOnFloats, size_t... kOperands>
ScalarCall call_for(par_type type) {
    static constexpr auto kCalls = per_type([]<class T>(T /*zero*/) -> ScalarCall {
        if constexpr (std::is_floating_point_v<T> == kOnFloats) return &apply_to_words<kOp, T, kOperands...>;
        return nullptr;
    });
    return kCalls[type];
}

constexpr auto kConversions = per_type([]<class From>(From /*zero*/) {
    return per_type([]<class To>(To /*zero*/) -> ScalarCall {
        return [](const uint64_t* operands) noexcept {
            return to_word(expr::convert<To>(from_word<From>(operands[0])));
        };
    });
});

}  // namespace

ScalarCall scalar_call(const expr::Node& node, par_type operand) {
    switch (node.op) {
        case Op::kConvert: return kConversions[operand][node.type];
        case Op::kDivide: return call_for<Op::kDivide, false, 0, 1>(operand);
        case Op::kRemainder: return call_for<Op::kRemainder, false, 0, 1>(operand);
        case Op::kPopcount: return call_for<Op::kPopcount, false, 0>(operand);
        case Op::kClz: return call_for<Op::kClz, false, 0>(operand);
        case Op::kPhilox: return &apply_to_words<Op::kPhilox, uint64_t, 0, 1, 2>;
        case Op::kRound: return call_for<Op::kRound, true, 0>(operand);
        case Op::kExp: return call_for<Op::kExp, true, 0>(operand);
        case Op::kLog: return call_for<Op::kLog, true, 0>(operand);
        case Op::kLog2: return call_for<Op::kLog2, true, 0>(operand);
        case Op::kSin: return call_for<Op::kSin, true, 0>(operand);
        case Op::kCos: return call_for<Op::kCos, true, 0>(operand);
        case Op::kTan: return call_for<Op::kTan, true, 0>(operand);
        case Op::kTanh: return call_for<Op::kTanh, true, 0>(operand);
        case Op::kPow: return call_for<Op::kPow, true, 0, 1>(operand);
        case Op::kAtan2: return call_for<Op::kAtan2, true, 0, 1>(operand);
        default: fail(PAR_ERROR_INTERNAL, "an operation has neither instructions nor a function");
    }
}

}  // namespace libpar::host::jit

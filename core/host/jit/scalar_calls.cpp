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

template <Op kOp, class T>
uint64_t apply_to_words(const uint64_t* words) noexcept {
    using First = std::conditional_t<kOp == Op::kSelect, int32_t, T>;
    const auto first = from_word<First>(words[0]);
    if constexpr (expr::operand_count(kOp) == 3) {
        return to_word(expr::apply<kOp>(first, from_word<T>(words[1]), from_word<T>(words[2])));
    } else if constexpr (expr::operand_count(kOp) == 2) {
        return to_word(expr::apply<kOp>(first, from_word<T>(words[1])));
    } else {
        return to_word(expr::apply<kOp>(first));
    }
}

template <Op kOp>
struct CallsOf {
    template <class T>
    static constexpr ScalarCall entry() {
        if constexpr (expr::occurs<T>(kOp)) return &apply_to_words<kOp, T>;
        return nullptr;
    }
};

template <size_t... kOps>
constexpr auto all_calls(std::index_sequence<kOps...> /*ops*/) {
    return std::array{per_type<CallsOf<static_cast<Op>(kOps)>>()...};
}

constexpr auto kCalls = all_calls(std::make_index_sequence<expr::kPrimitiveOpCount>());

constexpr auto kConversions = per_type([]<class From>(From /*zero*/) {
    return per_type([]<class To>(To /*zero*/) -> ScalarCall {
        return [](const uint64_t* operands) noexcept {
            return to_word(expr::convert<To>(from_word<From>(operands[0])));
        };
    });
});

}  // namespace

ScalarCall scalar_call(const expr::Node& node, par_type operand) {
    if (node.op == Op::kReinterpret) return kConversions[node.type][node.type];
    return node.op == Op::kConvert ? kConversions[operand][node.type]
                                   : kCalls[static_cast<size_t>(node.op)][operand];
}

}  // namespace libpar::host::jit

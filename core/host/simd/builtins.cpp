#include "host/simd/builtins.h"

#include "expr/semantics.h"
#include "host/simd/dispatch.h"
#include "support/arrays.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/builtins.cpp"
#include <hwy/foreach_target.h>

#include "host/simd/reduce_block-inl.h"
#include "host/simd/scan_block-inl.h"
#include "host/simd/tree_block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

template <Op kOp, class T>
void combine(const std::byte* left, const std::byte* right, std::byte* result) {
    const T value = expr::apply<kOp>(load<T>(left), load<T>(right));
    std::memcpy(result, &value, sizeof value);
}

enum class Order : uint8_t { kRows, kTree };

template <Op kOp, Order kOrder, class In>
HWY_INLINE void reduce(In in, size_t count, std::byte* total, size_t ahead) {
    if constexpr (kOrder == Order::kTree) {
        store(total, total_in_tree<kOp>(in, count, ahead));
    } else {
        store(total, total_in_rows<kOp>(in, count, ahead));
    }
}

template <Op kOp, Order kOrder, class T>
void reduce_elements(const std::byte* in, size_t count, std::byte* total, size_t ahead) {
    reduce<kOp, kOrder>(reinterpret_cast<const T*>(in), count, total, ahead);
}

template <Order kOrder, class T>
void sum_products(const std::byte* x, const std::byte* y, size_t count, std::byte* total, size_t ahead) {
    reduce<Op::kAdd, kOrder>(Products<T>{reinterpret_cast<const T*>(x), reinterpret_cast<const T*>(y)}, count,
                             total, ahead);
}

template <Op kOp, Order kOrder, class T>
constexpr Reducers reducers() {
    Reducers all{&reduce_elements<kOp, kOrder, T>};
    if constexpr (kOp == Op::kAdd && std::is_floating_point_v<T>) all.of_products = &sum_products<kOrder, T>;
    return all;
}

template <Op kOp>
struct Row {
    template <class T>
    static constexpr BuiltinKernels entry() {
        if constexpr (kIsBitwiseOnFloats<kOp, T>) {
            return {};
        } else {
            using Word = KernelType<kOp, T>;
            BuiltinKernels kernels{reducers<kOp, Order::kRows, Word>(), &scan_block<kOp, Word>,
                                   &combine<kOp, Word>};
            if constexpr (std::is_floating_point_v<T> && (kOp == Op::kAdd || kOp == Op::kMultiply)) {
                kernels.in_tree = reducers<kOp, Order::kTree, T>();
                kernels.build_tree = &build_tree<kOp, T>;
                kernels.scan_tree = &scan_tree<kOp, T>;
                kernels.tree_bytes = &tree_bytes<T>;
            }
            return kernels;
        }
    }
};

constexpr auto kBuiltins = per_builtin<Row>();

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

const BuiltinKernels& builtin_kernels(InstructionSet instruction_set, int32_t which, par_type type) {
    static constexpr auto kTables = LIBPAR_PER_INSTRUCTION_SET(kBuiltins);
    return (*kTables[instruction_set])[which - PAR_OP_SUM][type];
}

}  // namespace libpar::host
#endif
